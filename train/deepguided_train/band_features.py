"""What the band architecture reads from a picture. halide/band_*.cpp compute the same at run time.

"Moments" are four planes of local means: R, G, B, and the luma of their squares.
"""

import math

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .examples import as_planes
from .pictures import Picture

GRID_SIDE = 64  # cells on the short side
GRID_STEP = 8  # the net halves the grid three times
CELL = 4  # thumbnail pixels on a cell's side
RANK_BINS = 64
FEATURES = 24

# Detail bands as (radius, eps): what a guided filter would take out of the picture. A huge eps makes it a plain blur.
THUMBNAIL_BANDS = ((0, 1e3), (0, 3e-4), (0, 3e-3), (1, 1e3), (1, 4e-4), (1, 4e-3), (3, 2e-3))
GRID_BANDS = ((1, 3e-3), (4, 2e-2))


def luma(rgb: Tensor) -> Tensor:
    """Channels are on axis 1, which is kept."""
    return 0.299 * rgb[:, 0:1] + 0.587 * rgb[:, 1:2] + 0.114 * rgb[:, 2:3]


def grid_size(height: int, width: int) -> tuple[int, int]:
    """Cells down and across. Past 4:1 their number stops growing, which bounds time and memory."""
    aspect = max(height, width) / min(height, width)
    short = GRID_SIDE * math.sqrt(min(1, 4 / aspect))
    sides = [min(max(int(side / GRID_STEP + 0.5), 2), 128) * GRID_STEP for side in (short, short * aspect)]
    return (sides[0], sides[1]) if height <= width else (sides[1], sides[0])


def thumbnail_moments(picture: Picture) -> Tensor:
    planes, grid = as_planes(picture), grid_size(picture.shape[0], picture.shape[1])
    pixels = torch.cat([planes, luma(planes**2)], 1)[0].permute(1, 2, 0).contiguous().numpy()
    for size in ((picture.shape[1], grid[0] * CELL), (grid[1] * CELL, grid[0] * CELL)):
        # One axis at a time: cv2 gives true area weights only if both axes shrink or both grow.
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    return as_planes(pixels)


def _variance(moments: Tensor) -> Tensor:
    return (moments[:, 3:] - luma(moments**2)).clamp(min=0)


def _blur(planes: Tensor, radius: int) -> Tensor:
    side = 2 * radius + 1
    pixels = planes[0].permute(1, 2, 0).contiguous().numpy()
    return as_planes(cv2.blur(pixels, (side, side), borderType=cv2.BORDER_REPLICATE))


def detail_band(moments: Tensor, radius: int, eps: float) -> Tensor:
    """Planes (base R, G, B, gain). At a pixel of colour I the band is gain * I - base."""
    mean = _blur(moments, radius)
    gain = eps / (_variance(mean) + eps)
    return _blur(torch.cat([gain * mean[:, :3], gain], 1), radius)


def _compand(contrast: Tensor) -> Tensor:
    """One 8-bit level and a full step both land within about -1..1."""
    return 0.4 * torch.log(contrast + 0.004) + 1.2


def _rank(value: Tensor, population: Tensor) -> Tensor:
    """The share of the population under each value, blurred over a bin so that it is continuous."""
    knots = torch.arange(RANK_BINS + 1) - 0.5
    below = (knots[:, None] + 0.5 - population.flatten() * (RANK_BINS - 1)).clamp(0, 1).mean(1)
    return torch.from_numpy(np.interp(value.numpy() * (RANK_BINS - 1), knots.numpy(), below.numpy())).float()


def cell_planes(moments: Tensor) -> Tensor:
    """The net's FEATURES inputs, then four planes for each grid band and for the band about the mean colour,
    and last the picture's variety: 0 if it is blank, and 1 from a contrast of a few levels up.

    No feature has a direction, so mirroring the picture just mirrors the planes.
    """

    def cells(planes: Tensor) -> Tensor:
        return planes.unfold(2, CELL, CELL).unfold(3, CELL, CELL)

    within, whole = (4, 5), (2, 3)
    coarse = functional.avg_pool2d(moments, CELL)
    mean_colour, mean = coarse[:, :3], luma(coarse)
    colour, grey, grain = cells(moments[:, :3]), cells(luma(moments)), cells((_variance(moments) + 1e-6).sqrt())
    low, high = grey.amin(within), grey.amax(within)
    contrasts = [
        high - mean,
        mean - low,
        (grey - mean[..., None, None]).abs().mean(within),
        (colour - grey - (mean_colour - mean)[..., None, None]).abs().mean(within).mean(1, keepdim=True),
        torch.cat([grey.diff(dim=4).flatten(4), grey.diff(dim=5).flatten(4)], 4).abs().amax(4),
        grain.mean(within),
        grain.amax(within),
        grain.amin(within),
    ]
    bands = [detail_band(coarse, *band) for band in GRID_BANDS]
    details = [band[:, 3:] * mean - luma(band) for band in bands]
    average = mean_colour.mean(whole, keepdim=True).expand_as(mean_colour)
    darkest, brightest = mean_colour.amin(whole, keepdim=True), mean_colour.amax(whole, keepdim=True)
    features = [
        2 * mean_colour - 1,
        _compand(mean.clamp(min=0)),
        2 * colour.amin(within).amin(1, keepdim=True) - 1,
        *(2 * _rank(value, mean) - 1 for value in (low, mean, high)),
        *(_compand(contrast) for contrast in contrasts),
        *(2 * detail / (0.03 + detail.abs()) for detail in details),
        3 * (mean_colour - average),
        2 * (mean_colour - darkest) / (brightest - darkest + 0.05) - 1,
    ]
    contrast = high.amax(whole, keepdim=True) - low.amin(whole, keepdim=True) + (brightest - darkest).sum(1, True)
    variety = (100 * contrast).clamp(max=1).expand_as(mean)
    return torch.cat([*features, *bands, average, torch.ones_like(mean), variety], 1)
