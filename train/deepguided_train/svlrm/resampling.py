"""Enlarging a depth map and filling its holes as the library does, and the ways in which one may have been reduced."""

from functools import cache

import cv2
import numpy as np

from ..pictures import Picture

REDUCTIONS = ("bicubic", "area", "point", "earlier point", "linear")


def _keys(distance: Picture) -> Picture:
    """The cubic with a = -0.5."""
    d = np.abs(distance)
    return np.where(d < 1, (1.5 * d - 2.5) * d * d + 1, np.where(d < 2, ((2.5 - 0.5 * d) * d - 4) * d + 2, 0))


def centres(count: int, other: int) -> Picture:
    """Where the centres of `count` samples lie among `other` samples that cover the same length."""
    return ((np.arange(count) + 0.5) * other / count - 0.5).astype(np.float32)


@cache
def _enlargement(small: int, large: int) -> Picture:
    taps = np.arange(-2, small + 2)
    weights = _keys(centres(large, small)[:, None] - taps.astype(np.float32))
    return (weights @ np.eye(small)[taps.clip(0, small - 1)]).astype(np.float32)


@cache
def _reduction(large: int, small: int, kind: str) -> Picture:
    ratio, distance = large / small, np.arange(large, dtype=np.float32) - centres(small, large)[:, None]
    weights = {
        "bicubic": _keys(distance / ratio),  # stretched, as Pillow's is
        "area": (ratio / 2 + 0.5 - np.abs(distance)).clip(0, 1),
        "point": (distance > -0.499) & (distance <= 0.501),
        "earlier point": (distance >= -0.501) & (distance < 0.499),  # an even block has two middle pixels
        "linear": (1 - np.abs(distance)).clip(0, 1),
    }[kind]
    return (weights / weights.sum(1, keepdims=True)).astype(np.float32)


def enlarge(plane: Picture, shape: tuple[int, ...]) -> Picture:
    """Bicubic, with centres aligned and the edge repeated."""
    return _enlargement(plane.shape[0], shape[0]) @ plane @ _enlargement(plane.shape[1], shape[1]).T


def reduce(plane: Picture, shape: tuple[int, ...], kind: str) -> Picture:
    return _reduction(plane.shape[0], shape[0], kind) @ plane @ _reduction(plane.shape[1], shape[1], kind).T


def fill_holes(depth: Picture, weight: Picture) -> Picture:
    """Push-pull: each sample is blended, by its weight from 0 to 1, with the same done at half the size."""
    height, width = depth.shape
    if max(height, width) == 1 or weight.min() == 1:
        return depth
    both = np.pad(np.stack([depth * weight, weight]), ((0, 0), (0, height % 2), (0, width % 2)))
    rows = both[:, ::2] + both[:, 1::2]
    total, count = rows[..., ::2] + rows[..., 1::2]
    coarse = fill_holes(total / np.maximum(count, 1e-30), np.minimum(count, 1))
    around = cv2.resize(coarse, None, fx=2, fy=2, interpolation=cv2.INTER_LINEAR)[:height, :width]
    return np.asarray(around + weight * (depth - around), np.float32)
