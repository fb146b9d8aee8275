"""Examples for denoising and for flash deblurring."""

from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from .. import corpus
from ..corpus import Bytes, as_bytes, as_unit
from ..pictures import Picture, floats, read_picture
from ..shapes import crop, log_uniform, outline, smooth_field
from .lessons import Lesson, Lessons
from .models import LAYOUTS

_TO_GREY = np.tile([0.299, 0.587, 0.114], (3, 1))


def photo_lesson(
    source: Picture, guide: Picture, target: Picture, worth: float = 1, settings: tuple[float, ...] = ()
) -> Lesson:
    cells = [size // LAYOUTS["photo"].cell for size in source.shape[:2]]
    return Lesson(source, guide, source[..., :0], np.full((*cells, len(settings)), settings, np.float32), target, worth)


def _at_two_sizes(pictures: list[Bytes], factor: float) -> list[Bytes]:
    return pictures + [corpus.reduced(p, factor) for p in pictures]


def _noise(random: Generator, shape: tuple[int, ...], grey: bool) -> Picture:
    return random.standard_normal((*shape[:2], 1 if grey else 3), np.float32)


class DenoiseLessons(Lessons):
    task = "photo"
    unit = "dB"

    def __init__(self, data: Path, sharper: bool = False) -> None:
        training, self.validation = corpus.hold_out(corpus.photos(data), 30)
        if sharper:
            training += [corpus.reduced(photo, 0.75) for photo in training]
        self.photos = _at_two_sizes(training, 0.6)  # the smaller is sharper, and has lost its JPEG artefacts

    def draw(self, random: Generator, side: int) -> Lesson:
        grey = random.random() < 0.55
        photo = self.photos[random.integers(len(self.photos))]
        picture = max((crop(random, side, photo)[0] for _ in range(2)), key=lambda part: part[::4, ::4, 1].std())
        mixing = _TO_GREY if grey or random.random() < 0.03 else np.eye(3)
        clean = as_unit(cv2.transform(picture, mixing * random.uniform(0.7, 1.15)))
        sigma = (
            0.0
            if random.random() < 0.06
            else random.triangular(0, 22, 62)
            if random.random() < 0.8
            else random.uniform(0, 55)
        )
        noise = _noise(random, clean.shape, grey) * np.float32(sigma / 255)
        if random.random() < 0.08:  # a sensor's grows with the light
            noise = noise * np.sqrt(0.2 + clean)
        noisy = (clean + noise).clip(0, 1) if random.random() < 0.65 else clean + noise
        return photo_lesson(noisy, noisy, clean, (25 / (sigma + 5)) ** 0.5)

    def held_out(self) -> list[Lesson]:
        random, lessons = np.random.default_rng(0), []
        for photo in self.validation:
            clean = as_unit(cv2.transform(crop(random, 320, photo)[0], _TO_GREY))
            noisy = clean + _noise(random, clean.shape, True) * np.float32(25 / 255)
            lessons.append(photo_lesson(noisy, noisy, clean))
        return lessons


def _shake(random: Generator) -> Picture:
    """The blur of a hand's path, up to 27 pixels across, with its centre of mass near the middle."""
    side, points = 33, 256
    speed = smooth_field(random, (points, 1), log_uniform(random, 30, 200), 2)[:, 0] + random.normal(0, 0.4, 2)
    path = np.cumsum(speed, 0)
    dwell = np.exp(smooth_field(random, (points, 1), 40)[:, 0, 0] * random.uniform(0, 0.9))
    path = (path - np.average(path, 0, dwell)) * random.triangular(1, 17, 27) / np.ptp(path, 0).max()
    x, y = (path + random.normal(0, 1.3, 2) + side / 2).T
    fine, _, _ = np.histogram2d(y, x, 3 * side, [[0, side]] * 2, weights=dwell)
    kernel = cv2.resize(
        cv2.GaussianBlur(fine, (0, 0), random.uniform(1, 2.2)), (side, side), interpolation=cv2.INTER_AREA
    )
    return np.asarray(kernel / kernel.sum(), np.float32)


def _under_flash(random: Generator, ambient: Picture) -> Picture:
    """The same scene under other light: different shading, colour and tone, and a shadow in one of the two."""
    shading = np.exp(smooth_field(random, ambient.shape, log_uniform(random, 25, 150)) * random.uniform(0.05, 0.4))
    if random.random() < 0.5:
        shadow = cv2.GaussianBlur(outline(random, len(ambient)), (0, 0), log_uniform(random, 0.6, 5))
        shading = shading * np.exp(shadow[..., None] * random.normal(0, 0.5))
    gains = np.exp(random.normal(0, 0.15, 3) + random.normal(0, 0.25)).astype(np.float32)
    return np.asarray((ambient ** random.uniform(0.7, 1.3) * shading * gains).clip(0, 1), np.float32)


class FlashLessons(Lessons):
    task = "flash"
    unit = "dB"
    RIM = 16  # of a crop, which the blur spoils

    def __init__(self, data: Path) -> None:
        paths = corpus.pairs(data / "flash/train", "_ambient", "_flash")
        pairs = [np.dstack([as_bytes(read_picture(path)) for path in pair]) for pair in paths]
        training, self.validation = corpus.hold_out(pairs, 8)
        halves = (_at_two_sizes([np.ascontiguousarray(p[..., at : at + 3]) for p in training], 0.65) for at in (0, 3))
        self.pairs, self.photos = list(zip(*halves, strict=True)), corpus.photos(data)

    def _shaken(self, random: Generator, ambient: Picture, flash: Picture, noise: float, grey: bool = False) -> Lesson:
        inside = np.s_[self.RIM : -self.RIM, self.RIM : -self.RIM]
        blurred = (ambient if random.random() < 0.05 else cv2.filter2D(ambient, -1, _shake(random)))[inside]
        source = (blurred + _noise(random, blurred.shape, grey) * np.float32(noise)).clip(0, 1)
        return photo_lesson(source, flash[inside], ambient[inside])

    def draw(self, random: Generator, side: int) -> Lesson:
        grey = random.random() < 0.05
        order = _TO_GREY if grey else np.eye(3)[random.permutation(3) if random.random() < 0.5 else [0, 1, 2]]
        if random.random() < 0.65:
            pair = crop(random, side + 2 * self.RIM, *self.pairs[random.integers(len(self.pairs))])
            ambient, flash = (
                as_unit(cv2.transform(picture, order * log_uniform(random, 0.7, 1.4)))
                for picture in (pair if random.random() < 0.8 else pair[::-1])
            )
        else:
            ambient = as_unit(crop(random, side + 2 * self.RIM, self.photos[random.integers(len(self.photos))])[0])
            ambient, flash = (
                floats(cv2.transform(picture, order)) for picture in (ambient, _under_flash(random, ambient))
            )
        return self._shaken(random, ambient, flash, log_uniform(random, 0.003, 0.035), grey)

    def held_out(self) -> list[Lesson]:
        random = np.random.default_rng(0)
        squares = (as_unit(pair[:512, :512]) for pair in self.validation for _ in range(2))
        return [self._shaken(random, square[..., :3], square[..., 3:], 0.01) for square in squares]
