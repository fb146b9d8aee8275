"""Examples for the two depth models: a scene's depth, reduced, holed and made noisy."""

from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from ..corpus import as_unit
from ..depth_scenes import DepthScenes
from ..pictures import Picture
from ..shapes import bent, log_uniform, smooth_field
from .lessons import Lesson, Lessons
from .models import ALIGNMENT, LAYOUTS
from .resampling import REDUCTIONS, centres, enlarge, fill_holes, reduce


def _grid(small: tuple[int, ...], shape: tuple[int, ...]) -> Picture:
    """Per cell, its place between the depth's samples across and down, and the ratio."""
    cell = LAYOUTS["depth"].cell
    y, x = (2 * np.pi * centres(shape[axis] // cell, small[axis]) for axis in range(2))
    ratio = np.log(shape[0] * shape[1] / (small[0] * small[1])) / 2 - 1.5
    planes = np.broadcast_arrays(np.cos(x) / 2, np.sin(x) / 2, np.cos(y)[:, None] / 2, np.sin(y)[:, None] / 2, ratio)
    return np.stack(planes, 2).astype(np.float32)


def depth_lesson(guide: Picture, small: Picture, weight: Picture | None, target: Picture, worth: float = 1) -> Lesson:
    """What the library makes of a depth map before the net's features."""
    if weight is None:
        trust = np.ones_like(target)
    else:
        small = fill_holes(small, weight)
        rows, columns = (np.floor(centres(target.shape[a], small.shape[a]) + 0.501).astype(int) for a in range(2))
        trust = weight[rows][:, columns]
    return Lesson(enlarge(small, target.shape), guide, trust, _grid(small.shape, target.shape), target, worth)


def _holes(random: Generator, small: Picture, ratio: float) -> Picture:
    """Weights with the dropouts of real sensors: shadows beside edges, patches and specks."""
    hole = np.zeros(small.shape, bool)
    if random.random() < 0.5:
        step = np.abs(small - np.roll(small, 1, random.integers(2))) > log_uniform(random, 0.03, 0.2)
        width = max(1, int(log_uniform(random, 1, 12) / ratio))
        hole |= cv2.dilate(step.astype(np.uint8), np.ones((random.integers(1, 3), width)), anchor=(0, 0)) > 0
    if random.random() < 0.7:
        wavelength = max(1.0, log_uniform(random, 3, 40) / ratio)
        hole |= smooth_field(random, small.shape, wavelength)[..., 0] > random.uniform(0.5, 1.8)
    if random.random() < 0.4:
        hole |= random.random(small.shape) < log_uniform(random, 0.01, 0.95)
    hole.flat[random.integers(hole.size)] = False
    weight = np.float32(1) - hole
    if random.random() < 0.2:
        weight *= (smooth_field(random, small.shape, log_uniform(random, 1, 10))[..., 0] * 0.4 + 0.8).clip(0.05, 1)
    return weight / weight.max()


class DepthLessons(Lessons):
    task = "depth"
    unit = "RMSE"

    def __init__(self, data: Path, steps: int, noisy: bool, misaligned: bool = False) -> None:
        """With `misaligned` most guides are a few pixels off, as a real sensor's are."""
        self.scenes = DepthScenes(data, min(2500, steps // (18 if misaligned else 8) + 1), tidy=misaligned)
        self.noisy, self.misaligned = noisy, misaligned

    def _ratio(self, random: Generator) -> float:
        usual, shares = ([1, 2, 4, 8], [0.55, 0.08, 0.12, 0.07]) if self.noisy else ([4, 8, 16], [0.34, 0.22, 0.17])
        if self.misaligned:
            usual, shares = [1, 2, 4, 8, 16], [0.03, 0.04, 0.4, 0.26, 0.13]
        return float(random.choice([*usual, log_uniform(random, 1, 16.5)], p=[*shares, 1 - sum(shares)]))

    def draw(self, random: Generator, side: int) -> Lesson:
        guide, target = self.scenes.draw(random, side)
        if self.misaligned and random.random() < 0.65:
            guide = bent(random, guide, log_uniform(random, 0.4, 3), log_uniform(random, 20, 200))
        if random.random() < 0.02:  # a bare wall behind a busy picture
            target = target * 0
        elif random.random() < 0.01:
            guide = guide * 0 + random.random()
        ratio = self._ratio(random)
        stretch = log_uniform(random, 0.7, 1.4) if random.random() < 0.03 else 1
        shape = min(side, round(side / ratio)), min(side, round(side / ratio * stretch))
        kind = random.choice(REDUCTIONS, p=[0.58, 0.14, 0.19, 0.05, 0.04])
        small = reduce(target, shape, kind)
        noise = 0.0
        if random.random() < (0.88 if self.noisy else 0.05):
            noise = random.uniform(0, 0.13) if self.noisy and random.random() < 0.7 else log_uniform(random, 1e-3, 0.01)
            grain = random.standard_normal(shape, np.float32)
            if random.random() < 0.2:  # a stereo camera's errors are blotches
                grain = smooth_field(random, shape, random.uniform(1.2, 3))[..., 0] * 0.4
            small += grain * noise
        if random.random() < 0.3:
            level = np.float32(log_uniform(random, 1 / 255, 1 / 120))
            small = np.rint(small / level) * level
        weight = _holes(random, small, ratio) if random.random() < (0.45 if self.noisy else 0.14) else None
        # Hard examples have large errors whatever the net does, and would drown the rest.
        worth = (max(ratio, 3) / 4) ** -0.75 * (1 if kind in ("bicubic", "area") else 0.55) / (1 + 8 * noise)
        return depth_lesson(guide, small, weight, target, worth * (1 if weight is None else 0.6))

    def held_out(self) -> list[Lesson]:
        random, lessons = np.random.default_rng(0), []
        for picture, depth in self.scenes.held_stereo[1:] + self.scenes.held_kinect[:1]:
            height, width = (size // ALIGNMENT * ALIGNMENT for size in depth.shape)
            guide, target = as_unit(picture[:height, :width]), depth[:height, :width]
            for ratio in (1, 4) if self.noisy else (4, 8, 16):
                small = reduce(target, (height // ratio, width // ratio), "bicubic")
                small += random.standard_normal(small.shape, np.float32) * (0.08 * self.noisy)
                lessons.append(depth_lesson(guide, small, None, target))
        return lessons
