"""Examples for the refiners: true masks and depth, and what a coarse network might have made of them."""

from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from .. import corpus
from ..corpus import Bytes, as_unit
from ..depth_scenes import DepthScenes
from ..pictures import Picture, floats
from ..shapes import bent, crop, log_uniform, smooth_field
from .depth_lessons import depth_lesson
from .lessons import Lesson, Lessons
from .models import WORKING_PIXELS
from .resampling import reduce


def _lesson(random: Generator, guide: Picture, guess: Picture, target: Picture, ratio: float, kind: str) -> Lesson:
    side = max(2, round(len(target) / ratio))
    sign = np.float32(random.choice([1, -1], p=[0.85, 0.15]))  # a background is a class too
    return depth_lesson(guide, reduce(guess * sign, (side, side), kind), None, target * sign)


class _PredictionLessons(Lessons):
    task = "prediction"
    unit = "RMSE"


class MaskLessons(_PredictionLessons):
    def __init__(self, data: Path, steps: int, classes: bool) -> None:
        """With `classes` more of the masks are a segmentation's, and more of the guesses are hard labels."""
        salient, held_salient = corpus.hold_out(corpus.salient_objects(data), 14)
        labelled, held_labelled = corpus.hold_out(corpus.labelled_photos(data), 9)

        def by_class(items: list[tuple[Bytes, Bytes]]) -> list[tuple[Bytes, Picture]]:
            filled = ((photo, corpus.without_void(labels)) for photo, labels in items)
            return [(p, (labels == c).astype(np.float32)) for p, labels in filled for c in np.unique(labels) if c]

        self.groups = [self._at_working_sizes(masks) for masks in (salient, by_class(labelled))]
        self.validation = self._at_working_sizes(by_class(held_labelled) if classes else held_salient)[::4]
        self.scenes, self.classes = DepthScenes(data, min(400, steps // 8 + 1)), classes

    @staticmethod
    def _at_working_sizes(items: list[tuple[Bytes, Picture]]) -> list[tuple[Bytes, Picture]]:
        resized = []
        for photo, mask in items:
            for zoom in (1, 0.85, 1.15, 1.6):
                factor = min(1, zoom * (WORKING_PIXELS / mask.size) ** 0.5)
                resized.append((corpus.reduced(photo, factor), corpus.reduced(mask, factor)))
        return resized

    def _guessed(self, random: Generator, guide: Picture, mask: Picture) -> Lesson:
        """A network rounds corners off, loses thin parts, misplaces the rest, and is not always sure."""
        error, guess = 0.0 if random.random() < 0.08 else log_uniform(random, 0.8, 9), mask
        if error:
            moved = bent(random, mask, error * 0.6, error * log_uniform(random, 5, 20))
            logits = (
                2 * cv2.GaussianBlur(moved, (0, 0), error * random.uniform(0.7, 1.6)) - 1 + random.normal(0.08, 0.12)
            )
            doubt = random.uniform(0.05, 0.25) * error**0.5  # a poorer network is also noisier
            for wavelength in log_uniform(random, 4, 16), log_uniform(random, 16, 60):
                logits += smooth_field(random, mask.shape, wavelength)[..., 0] * doubt * random.uniform(0.3, 1)
            guess = (1 + np.tanh(logits * log_uniform(random, 2, 7) / error**0.3)) / 2
        ratio = 1 if random.random() < 0.2 else log_uniform(random, 1.5, 14)
        if random.random() < (0.2 if self.classes else 0.05):
            return _lesson(random, guide, (guess > 0.5).astype(np.float32), mask, ratio, "point")
        if random.random() < 0.3:
            sureness = (smooth_field(random, mask.shape, 70)[..., 0] * 0.25 + 0.85).clip(0.3, 1)
            guess, mask = guess * sureness, mask * sureness
        return _lesson(random, guide, guess.astype(np.float32), mask, ratio, random.choice(["area", "area", "linear"]))

    def draw(self, random: Generator, side: int) -> Lesson:
        which = random.choice(3, p=[0.42, 0.38, 0.2] if self.classes else [0.65, 0.17, 0.18])
        if which == 2:
            picture, depth = crop(random, side, *self.scenes.groups[3][random.integers(len(self.scenes.groups[3]))])
            mask = (cv2.medianBlur(depth, 3) > np.quantile(depth[::4, ::4], random.uniform(0.4, 0.9))).astype(
                np.float32
            )
            # A level that cuts through a smooth surface is no outline.
            cuts = np.abs(np.diff(depth))[np.diff(mask) != 0]
            if cuts.size and np.mean(cuts > 0.01) > 0.85:
                return self._guessed(random, as_unit(picture), mask)
            which = 0
        item = self.groups[which][random.integers(len(self.groups[which]))]
        picture, mask = max((crop(random, side, *item) for _ in range(2)), key=lambda part: part[1][::8, ::8].std())
        saturation = 0 if random.random() < 0.05 else random.uniform(0.6, 1.3)
        mixing = (np.eye(3)[random.permutation(3)] * saturation + (1 - saturation) / 3) * random.uniform(0.65, 1.2)
        return self._guessed(random, as_unit(cv2.transform(picture, mixing)), mask)

    def held_out(self) -> list[Lesson]:
        random = np.random.default_rng(0)
        parts = (crop(random, 176, *item) for item in self.validation for _ in range(2))
        return [self._guessed(random, as_unit(picture), mask) for picture, mask in parts if mask.std() > 0.1]


class CoarseDepthLessons(_PredictionLessons):
    def __init__(self, data: Path, steps: int) -> None:
        self.scenes = DepthScenes(data, min(800, steps // 8 + 1))

    def _guessed(self, random: Generator, guide: Picture, depth: Picture, side: int) -> Lesson:
        guide, depth = (floats(cv2.resize(p, (side, side), interpolation=cv2.INTER_AREA)) for p in (guide, depth))
        error = 0.0 if random.random() < 0.12 else log_uniform(random, 0.6, 8)
        guess = cv2.GaussianBlur(
            bent(random, depth, error * 0.6, log_uniform(random, 10, 60)),
            (0, 0),
            error * random.uniform(0.5, 1.5) + 0.01,
        )
        if random.random() < 0.65:  # a network takes some of the picture's own pattern for relief
            wavelength = log_uniform(random, 3, 24)
            guess = guess + smooth_field(random, depth.shape, wavelength)[..., 0] * log_uniform(random, 0.004, 0.03) * (
                0.3 + error / 2
            )
        return _lesson(
            random, guide, floats(guess), depth, log_uniform(random, 1, 12), random.choice(["area", "linear"])
        )

    def draw(self, random: Generator, side: int) -> Lesson:
        return self._guessed(random, *self.scenes.draw(random, int(side * random.uniform(1, 2.4))), side)

    def held_out(self) -> list[Lesson]:
        random = np.random.default_rng(0)
        parts = (crop(random, 448, *s) for s in self.scenes.held_stereo + self.scenes.held_kinect for _ in range(2))
        return [self._guessed(random, as_unit(picture), depth, 192) for picture, depth in parts]
