"""Random outlines and fields, from which scenes are generated."""

import cv2
import numpy as np
from numpy.random import Generator

from .pictures import Picture, floats

_FINE = 3  # outlines are drawn this many times too large, and reduced to their coverage


def log_uniform(random: Generator, least: float, greatest: float) -> float:
    return float(np.exp(random.uniform(np.log(least), np.log(greatest))))


def smooth_field(random: Generator, shape: tuple[int, ...], wavelength: float, channels: int = 1) -> Picture:
    """Noise of about unit deviation that changes over `wavelength` pixels; H x W x channels."""
    grid = random.standard_normal((int(shape[0] / wavelength) + 2, int(shape[1] / wavelength) + 2, channels), "float32")
    return np.atleast_3d(cv2.resize(grid, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC))


def bent(random: Generator, picture: Picture, pixels: float, wavelength: float) -> Picture:
    """Moved about by a smooth field of that deviation."""
    y, x = np.indices(picture.shape[:2], np.float32)
    shift = smooth_field(random, picture.shape, wavelength, 2) * pixels
    moved = cv2.remap(picture, x + shift[..., 0], y + shift[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
    return np.asarray(moved, np.float32)


def ramp(random: Generator, shape: tuple[int, ...]) -> Picture:
    """A plane through zero at the middle that rises by 1 per pixel in a random direction."""
    angle = random.uniform(0, 2 * np.pi)
    y, x = (np.arange(size, dtype=np.float32) - size / 2 for size in shape[:2])
    return y[:, None] * np.float32(np.sin(angle)) + x * np.float32(np.cos(angle))


def outline(random: Generator, side: int, thin: bool = True) -> Picture:
    """How much of each pixel of a square a shape covers: a box, polygon or blob; with `thin` also sticks or a net."""
    size = side * _FINE
    canvas = np.zeros((size, size), np.uint8)
    kind = random.random() * (1 if thin else 0.72)
    if kind < 0.2:
        upright = random.random() < 0.6
        angle = random.normal(0, 4) if upright else random.uniform(0, 180)
        box = cv2.boxPoints(((size / 2, size / 2), tuple(random.uniform(0.12, 0.7, 2) * size), angle))
        cv2.fillPoly(canvas, [(box + random.normal(0, size / 80, (4, 2))).astype(np.int32)], 255)
    elif kind < 0.38:
        angles = np.sort(random.uniform(0, 2 * np.pi, random.integers(3, 9)))
        corners = np.stack([np.cos(angles), np.sin(angles)], 1) * random.uniform(0.3, 1, (len(angles), 1))
        cv2.fillPoly(canvas, [((corners + 1) * size / 2).astype(np.int32)], 255)
    elif kind < 0.72:
        angles, orders = np.linspace(0, 2 * np.pi, 200), np.arange(1, 24)[:, None]
        weights = random.normal(0, random.uniform(0, 0.5), orders.shape) / orders ** random.uniform(0.9, 2)
        radius = np.exp((weights * np.cos(orders * angles + random.uniform(0, 7, orders.shape))).sum(0))
        points = np.stack([np.cos(angles), np.sin(angles) * random.uniform(0.3, 1)], 1) * radius[:, None]
        turned = points @ cv2.getRotationMatrix2D((0, 0), random.uniform(0, 180), 1 / radius.max())[:, :2]
        cv2.fillPoly(canvas, [((turned + 1) * size / 2).astype(np.int32)], 255)
    elif kind < 0.94:
        along = np.linspace(0, 1, 30)[:, None]
        for _ in range(random.integers(1, 4)):
            start, end, bend = random.uniform(0.05, 0.95, (3, 2)) * size
            bend = bend if random.random() < 0.4 else (start + end) / 2
            points = (1 - along) ** 2 * start + 2 * along * (1 - along) * bend + along**2 * end
            cv2.polylines(canvas, [points.astype(np.int32)], False, 255, int(log_uniform(random, 2.5, 14) * _FINE))
    else:
        holes = smooth_field(random, (size, size), _FINE * log_uniform(random, 8, 30))[..., 0] > random.uniform(0, 1)
        cv2.circle(canvas, (size // 2, size // 2), size // 2 - 1, 255, -1)
        canvas[holes] = 0
    return floats(floats(cv2.resize(canvas, (side, side), interpolation=cv2.INTER_AREA)) / 255)


def place(random: Generator, side: int, size: int) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
    """Puts a square of `size` anywhere over one of `side`, and gives their overlap in the latter and in the former."""
    starts = random.integers(-(size // 2), side - size // 2, 2)
    rows, columns = (slice(max(start, 0), min(start + size, side)) for start in starts)
    inner = [slice(part.start - start, part.stop - start) for part, start in zip((rows, columns), starts, strict=True)]
    return (rows, columns), (inner[0], inner[1])


def crop(random: Generator, side: int, *pictures: np.ndarray) -> list[np.ndarray]:
    """The same square of each, in one of the eight orientations. Pictures that are too small are mirrored."""
    height, width = pictures[0].shape[:2]
    if min(height, width) < side:
        more = 0, max(side - height, 0), 0, max(side - width, 0)
        return crop(random, side, *(cv2.copyMakeBorder(picture, *more, cv2.BORDER_REFLECT) for picture in pictures))
    top, left, turn = random.integers([height - side + 1, width - side + 1, 8])
    parts = [picture[top : top + side, left : left + side] for picture in pictures]
    parts = [cv2.transpose(part) if turn & 4 else part for part in parts]
    return [cv2.flip(part, int(turn & 3) - 1) if turn & 3 < 3 else part for part in parts]
