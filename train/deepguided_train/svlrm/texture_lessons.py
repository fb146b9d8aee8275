"""Examples for texture removal: generated structure under generated texture."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from tqdm import trange

from .. import corpus
from ..corpus import Bytes, as_bytes, as_unit
from ..pictures import Picture, floats
from ..shapes import crop, log_uniform, outline, place, ramp, smooth_field
from .lessons import Lesson, Lessons
from .photo_lessons import photo_lesson

SIDE = 192
USUAL_SCALE = 10  # the net is told the logarithm of the scale over this


def _cells(random: Generator, side: int, period: float) -> tuple[NDArray[np.int32], Picture]:
    """Tiles of a mosaic: for each pixel the flat index of its tile's seed, and how much of it is grout."""
    grid = np.stack(np.meshgrid(*[np.arange(0, side, period)] * 2)).reshape(2, -1)
    seeds = np.ones((side, side), np.uint8)
    seeds[
        tuple((grid + random.normal(0, period * random.uniform(0.03, 0.3), grid.shape)).clip(0, side - 1).astype(int))
    ] = 0
    _, labels = cv2.distanceTransformWithLabels(seeds, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    grout = (labels != np.roll(labels, 1, 0)) | (labels != np.roll(labels, 1, 1))
    return np.flatnonzero(seeds == 0)[labels.astype(int) - 1].astype(np.int32), grout.astype(np.float32)


def _pattern(random: Generator, side: int, period: float, photos: list[Bytes]) -> Picture:
    """One plane of mean 0 and deviation 1 that holds nothing much coarser than the period."""
    shape, kind = (side, side), random.random()
    if kind < 0.3:  # one or two gratings, straight or wavy
        bend = smooth_field(random, shape, period * 4)[..., 0] * random.choice([0, 0.5, 1.5])
        phase = ramp(random, shape) * (2 * np.pi / period) + bend
        across = phase.T[::-1] if random.random() < 0.6 else ramp(random, shape) * (2 * np.pi / period)
        one, other = np.sin(phase), np.sin(across)
        plane = [one, one + other, one * other, np.maximum(one, other)][random.integers(4)]
        plane = np.tanh((plane + random.normal(0, 0.4)) * log_uniform(random, 0.5, 5))
    elif kind < 0.5:  # grain, at times drawn out into fibres
        stretch = random.choice([1, 1, 3, 8])
        grain = smooth_field(random, (2 * side, int(2 * side / stretch)), max(1, period / 2.5))
        turn = cv2.getRotationMatrix2D((side, side), random.uniform(0, 180), 1) - [[0, 0, side / 2]] * 2
        plane = cv2.warpAffine(cv2.resize(grain, (2 * side, 2 * side)), turn, shape)
    elif kind < 0.62:  # specks or cracks
        plane = smooth_field(random, shape, max(1, period / 2))[..., 0]
        plane = np.tanh(4 * (plane - 1) if random.random() < 0.5 else 6 * np.abs(plane))
    elif kind < 0.78:
        seeds, grout = _cells(random, side, max(period, 3))
        plane = random.standard_normal(side * side, np.float32)[seeds] * random.uniform(0, 0.5) - grout
    else:
        photo = crop(random, 2 * side, photos[random.integers(len(photos))])[0]
        plane = cv2.resize(photo[..., 1].astype(np.float32), shape, interpolation=cv2.INTER_AREA)
        plane = floats(plane - cv2.GaussianBlur(plane, (0, 0), period / 4))
        plane = floats(plane / (cv2.GaussianBlur(np.abs(plane), (0, 0), period) + 1))
    plane = plane.astype(np.float32)
    plane -= cv2.GaussianBlur(plane, (0, 0), period)
    return np.asarray(plane / (plane.std() + 1e-3) * random.choice([-1, 1]), np.float32)


def _fill(random: Generator, scale: float, photos: list[Bytes]) -> Picture:
    """What an object looks like without its texture."""
    kind, small = random.random(), max(4, int(SIDE / scale * 1.2))
    picture = as_unit(crop(random, small, photos[random.integers(len(photos))])[0])
    if kind < 0.2:
        return np.asarray(cv2.resize(picture, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC), np.float32)
    colour = picture[0, 0] if random.random() < 0.7 else random.random(3, np.float32)
    if kind < 0.3:  # a pattern too coarse to be texture
        stripes = np.sin(ramp(random, (SIDE, SIDE)) * (2 * np.pi / scale / random.uniform(2.5, 5)))
        return np.asarray(colour + np.tanh(stripes * scale)[..., None] * random.normal(0, 0.15), np.float32)
    return colour + smooth_field(random, (SIDE, SIDE), scale * log_uniform(random, 3, 20)) * random.uniform(0, 0.08)


class _Scene(NamedTuple):
    structure: Bytes
    textured: Bytes
    scale: float


def _scene(random: Generator, photos: list[Bytes]) -> _Scene:
    scale = log_uniform(random, 3, 32) if random.random() < 0.6 else log_uniform(random, 7, 14)

    def texture() -> Picture:
        tint = 1 + random.normal(0, random.choice([0, 0.1, 0.5]), 3)
        amount = 0 if random.random() < 0.1 else log_uniform(random, 0.02, 0.18)
        period = max(2.2, scale * min(1, random.uniform(0.2, 1.15)))
        return _pattern(random, SIDE, period, photos)[..., None] * (tint * amount).astype(np.float32)

    structure, fine, one_texture = _fill(random, scale, photos), texture(), random.random() < 0.45
    for _ in range(int(random.uniform(3, 12) * (USUAL_SCALE / scale) ** 0.7)):
        size = int(min(SIDE, scale * log_uniform(random, 4, 20)))
        area, part = place(random, SIDE, size)
        cover = outline(random, size, thin=scale < 6 or random.random() < 0.3)
        cover = floats(cv2.GaussianBlur(cover, (0, 0), random.uniform(0.3, 0.9)))[part][..., None]
        structure[area] += (_fill(random, scale, photos)[area] - structure[area]) * cover
        if not one_texture and random.random() < 0.6:
            fine[area] += (texture()[area] - fine[area]) * cover
    structure = structure.clip(0, 1)
    shown = structure
    if one_texture and random.random() < 0.3:  # a mosaic's or a stitch's outline follows the tiles
        seeds, grout = _cells(random, SIDE, max(3, scale * random.uniform(0.4, 0.9)))
        shown = structure.reshape(-1, 3)[seeds] * (1 + random.normal(0, 0.08, (SIDE * SIDE, 1))[seeds]).astype(
            np.float32
        )
        shown, fine = shown * (1 - (grout - grout.mean())[..., None] * random.uniform(0, 0.7)), fine * 0.3
    if random.random() < 0.5:  # texture that shades, and does not add light
        fine = fine * (0.2 + 1.6 * structure)
    return _Scene(as_bytes(structure), as_bytes(shown + fine), scale)


class TextureLessons(Lessons):
    task = "texture"
    unit = "dB"

    def __init__(self, data: Path, steps: int) -> None:
        random, photos = np.random.default_rng(0), corpus.photos(data)
        scenes = [_scene(random, photos) for _ in trange(min(2500, steps // 4 + 2), desc="Generating scenes")]
        self.scenes, self.validation = corpus.hold_out(scenes, 80)

    def _lesson(self, random: Generator, scene: _Scene, side: int) -> Lesson:
        saturation = 0 if random.random() < 0.15 else random.uniform(0.4, 1.1)
        mixing = (np.eye(3)[random.permutation(3)] * saturation + (1 - saturation) / 3) * random.uniform(0.6, 1.05)
        target, source = (as_unit(cv2.transform(part, mixing)) for part in crop(random, side, *scene[:2]))
        source = target + (source - target) * min(1, random.uniform(0.3, 2))
        return photo_lesson(source, source, target, settings=(np.log(scene.scale / USUAL_SCALE),))

    def draw(self, random: Generator, side: int) -> Lesson:
        return self._lesson(random, self.scenes[random.integers(len(self.scenes))], side)

    def held_out(self) -> list[Lesson]:
        random = np.random.default_rng(0)
        return [self._lesson(random, scene, SIDE) for scene in self.validation]
