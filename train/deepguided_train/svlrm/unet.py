"""The net of the cell architecture. Most of it is full 3x3 convolutions, which cv::dnn runs best."""

from itertools import pairwise
from typing import NamedTuple

from torch import Tensor, nn


class Level(NamedTuple):
    width: int
    blocks_down: int
    blocks_up: int


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = nn.Conv2d(width, width, 3, padding=1), nn.Conv2d(width, width, 3, padding=1)
        self.bend = nn.ReLU(inplace=True)
        self.first.weight.data *= 2

    def forward(self, planes: Tensor) -> Tensor:
        return self.second(self.bend(self.first(planes))) + planes


class _Stage(nn.Module):
    """One level and everything coarser."""

    def __init__(self, levels: list[Level]) -> None:
        super().__init__()
        level, *coarser = levels
        self.down = nn.Sequential(*(_Block(level.width) for _ in range(level.blocks_down)))
        self.up = nn.Sequential(*(_Block(level.width) for _ in range(level.blocks_up)))
        self.coarser = None
        if coarser:
            shrink, narrow = nn.Conv2d(level.width, coarser[0].width, 2, 2), nn.Conv2d(coarser[0].width, level.width, 1)
            self.coarser = nn.Sequential(shrink, _Stage(coarser), narrow, nn.Upsample(scale_factor=2.0))

    def forward(self, planes: Tensor) -> Tensor:
        planes = self.down(planes)
        return self.up(planes if self.coarser is None else self.coarser(planes) + planes)


class UNet(nn.Module):
    def __init__(self, inputs: int, outputs: int, levels: list[Level], head: tuple[int, ...]) -> None:
        """`head` is the widths of the last hidden layers. They let a cell's pixels fall on two sides of an edge."""
        super().__init__()
        self.stem = nn.Conv2d(inputs, levels[0].width, 1)
        self.body = _Stage(levels)
        widths = [levels[0].width, *head]
        self.head = nn.Sequential()
        for before, after in pairwise(widths):
            layer = nn.Conv2d(before, after, 1)
            layer.weight.data *= 1.5
            self.head.extend([layer, nn.ReLU(inplace=True)])
        self.head.append(nn.Conv2d(widths[-1], outputs, 1))
        for parameter in self.head[-1].parameters():  # the untrained model changes nothing
            nn.init.zeros_(parameter)

    def forward(self, features: Tensor) -> Tensor:
        return self.head(self.body(self.stem(features)))
