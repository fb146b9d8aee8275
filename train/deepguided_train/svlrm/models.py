"""The two architectures. Both give the result as alpha * luma of the guide + beta; doc/model-format.md defines them."""

from abc import abstractmethod
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..model_file import Exportable
from ..optimiser import has_bfloat16
from .unet import Level, UNet

BLOCK = 8  # pixels to a side of the blocks whose means give the local statistics
ALIGNMENT = 16  # the sides of a net's input are multiples of this
WORKING_PIXELS = 288 * 192  # of the reduced picture on which a refiner's net runs, at least
DEPTH_FLOOR = 0.005  # of the local deviation, as a share of the range
MAX_DEPTH_CONTRAST = 2.7  # of the feature log(deviation / DEPTH_FLOOR) / 2; a deviation of 1.1 ranges reaches it
_OPPONENT = torch.tensor([[0.299, 0.587, 0.114], [-0.299, -0.587, 0.886], [0.701, -0.587, -0.114]])  # Y, B-Y, R-Y


class Batch(NamedTuple):
    """N x C x H x W, all at the guide's size. Colours are RGB in 0..1, and depth is in units of its range."""

    source: Tensor  # depth with its holes filled, then enlarged; or a colour picture
    guide: Tensor  # a colour picture; for the self-guided tasks the source again
    weight: Tensor  # of a depth's nearest sample; otherwise no planes
    settings: Tensor  # at the size of the cells: a depth's sampling grid, the scale, or no planes
    target: Tensor

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(tensor.to(device) for tensor in self))


def _mixed(matrix: Tensor, planes: Tensor) -> Tensor:
    return (matrix.to(planes.device) @ planes.flatten(2)).unflatten(2, planes.shape[2:])


def luma(picture: Tensor) -> Tensor:
    return _mixed(_OPPONENT[:1], picture)


class LinearModel(Exportable):
    """`forward` gives (the share that the guide's detail brings, the rest); the result is the source plus both."""

    def __init__(self, task: str, net: nn.Module) -> None:
        super().__init__()
        self.task, self.net = task, net
        self.kind = "refiner" if task == "prediction" else "svlrm"

    def small_net(self) -> nn.Module:
        return self.net

    @abstractmethod
    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]: ...

    def result(self, batch: Batch) -> Tensor:
        guided, rest = self(batch)
        return batch.source + guided + rest


class PaperModel(LinearModel):
    """Pan et al.'s twelve layers, on one plane at a time."""

    def __init__(self, task: str, zero_is_depth: bool = False) -> None:
        self.zero_is_depth = zero_is_depth
        layers: list[nn.Module] = []
        for inputs in [2] + [64] * 10:
            layers += [nn.Conv2d(inputs, 64, 3, padding=1), nn.LeakyReLU(0.1)]
        super().__init__(task, nn.Sequential(*layers, nn.Conv2d(64, 2, 3, padding=1)))
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d) and layer.bias is not None:
                nn.init.normal_(layer.weight, std=(2 / 9 / 64) ** 0.5)
                nn.init.zeros_(layer.bias)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        guide = luma(batch.guide).expand_as(batch.source)
        maps = self.net(torch.stack([batch.source, guide], 2).flatten(0, 1)).unflatten(0, batch.source.shape[:2])
        return maps[:, :, 0] * guide, maps[:, :, 1] - batch.source

    def small_shape(self) -> tuple[int, int, int]:
        return 2, 64, 64

    def describe(self) -> dict[str, Any]:
        return {"architecture": "paper", "task": self.task, "margin": 12} | (
            {"zero_is_hole": 0} if self.zero_is_depth else {}
        )


def _around(planes: Tensor) -> Tensor:
    """Block means under a 5x5 binomial."""
    taps = planes.new_tensor([1, 4, 6, 4, 1]) / 16
    blocks = functional.pad(functional.avg_pool2d(planes, BLOCK), [2] * 4, mode="replicate")
    return blocks.unfold(2, 5, 1).matmul(taps).unfold(3, 5, 1).matmul(taps)


def _enlarged(blocks: Tensor, factor: int = BLOCK) -> Tensor:
    return functional.interpolate(blocks, scale_factor=factor, mode="bilinear")


def _depth_features(batch: Batch) -> tuple[list[Tensor], list[Tensor], Tensor, Tensor]:
    """(planes per pixel, planes per block, the guide's detail, the unit of the result).

    Detail is divided by its local deviation, so that a step of a centimetre and one of a metre look alike to the net.
    """
    pixels, blocks, units = [], [], []
    for planes, floor in (batch.source, DEPTH_FLOOR), (_mixed(_OPPONENT, batch.guide), 0.03):
        mean = _around(planes)
        detail = planes - _enlarged(mean)
        deviation = (_around(detail.square().sum(1, keepdim=True)) + floor**2).sqrt()
        units.append(_enlarged(deviation))
        pixels.append(detail / units[-1])
        blocks.append((deviation / floor).log() / 2)
    blocks[0] = blocks[0].clamp(max=MAX_DEPTH_CONTRAST)
    return [*pixels, 1 - batch.weight], [*blocks, 2 * mean[:, :1] - 1], pixels[1][:, :1], units[0]


def _photo_features(pictures: list[Tensor]) -> tuple[list[Tensor], list[Tensor], Tensor, Tensor]:
    """The same for photos, whose unit is fixed: noise is as strong beside an edge as anywhere."""
    unit = pictures[0].new_tensor(0.1)
    planes = [_mixed(_OPPONENT, picture) for picture in pictures]
    means = [_around(picture) for picture in planes]
    pixels = [(picture - _enlarged(mean)) / unit for picture, mean in zip(planes, means, strict=True)]
    return pixels, [2 * mean[:, :1] - 1 for mean in means], pixels[-1][:, :1], unit


class Layout(NamedTuple):
    cell: int  # pixels to a side of the cells whose pixels become channels
    inputs: int
    outputs: int


LAYOUTS = {
    "depth": Layout(4, 88, 32),
    "prediction": Layout(4, 88, 32),
    "photo": Layout(2, 13, 24),
    "texture": Layout(2, 14, 24),
    "flash": Layout(2, 26, 24),
}


class CellModel(LinearModel):
    """A U-Net on cells of pixels, which sees and gives only detail about a local mean."""

    def __init__(self, task: str, levels: list[Level], head: tuple[int, ...] = (), direct: bool = False) -> None:
        """A `direct` model's alpha is zero, which makes it a plain regressor."""
        super().__init__(task, UNet(LAYOUTS[task].inputs, LAYOUTS[task].outputs, levels, head))
        self.direct = direct

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        cell, is_depth = LAYOUTS[self.task].cell, self.task in ("depth", "prediction")
        pictures = [batch.source, batch.guide] if self.task == "flash" else [batch.source]
        pixels, blocks, guide, unit = _depth_features(batch) if is_depth else _photo_features(pictures)
        if self.task == "prediction":  # flat parts are kept exactly
            unit = unit - DEPTH_FLOOR
        cells = functional.pixel_unshuffle(torch.cat(pixels, 1), cell)
        features = torch.cat([cells, _enlarged(torch.cat(blocks, 1), BLOCK // cell), batch.settings], 1)

        with torch.autocast(features.device.type, torch.bfloat16, self.training and has_bfloat16(features.device)):
            maps = self.net(features.contiguous(memory_format=torch.channels_last))
        slope, offset = functional.pixel_shuffle(maps.float().contiguous(), cell).chunk(2, 1)
        guided, rest = slope * (unit * guide * (not self.direct)), offset * unit
        if is_depth:
            return guided, rest
        return _mixed(_OPPONENT.inverse(), guided), _mixed(_OPPONENT.inverse(), rest)

    def small_shape(self) -> tuple[int, int, int]:
        return LAYOUTS[self.task].inputs, 32, 32

    def describe(self) -> dict[str, Any]:
        if self.task == "prediction":
            layer = {"working_pixels": WORKING_PIXELS, "radius": 1, "eps": 1e-3}
            return {"architecture": "cells", "margin": 96, **layer}
        return {"architecture": "cells", "task": self.task, "margin": 128 if self.task == "depth" else 96}
