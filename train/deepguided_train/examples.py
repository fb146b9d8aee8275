"""What an architecture keeps of a training pair, and what the trainer asks of an architecture."""

from abc import abstractmethod
from typing import Any, NamedTuple

import torch
from numpy.typing import NDArray
from torch import Tensor

from .model_file import Exportable
from .pictures import Picture


def as_planes(pixels: NDArray[Any]) -> Tensor:
    """H x W x C as 1 x C x H x W."""
    return torch.from_numpy(pixels).permute(2, 0, 1)[None]


class Example(NamedTuple):
    """One pair, as a batch of one."""

    planes: Tensor  # N x C x H x W; mirroring the picture mirrors these
    positions: Tensor  # N x samples x (x, y) in -1..1, where the architecture is trained on some pixels only
    samples: Tensor  # N x values x samples

    def to(self, device: torch.device) -> "Example":
        return Example(*(tensor.to(device).float() for tensor in self))

    def subset(self, first: int, count: int) -> "Example":
        return Example(self.planes, self.positions[:, first : first + count], self.samples[..., first : first + count])

    def turned(self, turn: int) -> "Example":
        """One of the eight mirror images and quarter turns."""
        planes, positions = self.planes, self.positions.clone()
        for axis in range(2):
            if turn >> axis & 1:
                planes = planes.flip(3 - axis)
                positions[..., axis] *= -1
        if turn & 4:
            planes, positions = planes.transpose(2, 3), positions.flip(2)
        return Example(planes, positions, self.samples)


class Operator(Exportable):
    """A trainable photo operator. `forward` takes an Example and gives (result, target), the result unclamped."""

    kind = "operator"
    learning_rate: float

    @abstractmethod
    def example(self, picture: Picture, target: Picture) -> Example:
        """What training needs of the pair."""

    @abstractmethod
    def run(self, picture: Picture) -> Tensor:
        """The unclamped result, 1 x 3 x H x W, computed as the library computes it."""
