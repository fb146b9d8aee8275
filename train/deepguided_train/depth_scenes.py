"""Pictures with depth: real ones, photos with a cut-out object, and generated piles of shapes."""

from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from tqdm import trange

from . import corpus
from .corpus import Bytes, as_bytes, as_unit
from .pictures import Picture, floats
from .shapes import crop, log_uniform, outline, place, ramp, smooth_field

Scene = tuple[Bytes, Picture]  # the depth spans about 1
SIDE = 320


def _relief(random: Generator, shape: tuple[int, ...]) -> Picture:
    """A sloped surface, at times curved or creased."""
    surface = ramp(random, shape) * log_uniform(random, 2e-5, 1.5e-3)
    if random.random() < 0.25:
        surface += np.abs(ramp(random, shape)) * random.normal(0, 6e-4)
    if random.random() < 0.4:
        wavelength = log_uniform(random, 8, 120)
        surface += smooth_field(random, shape, wavelength)[..., 0] * wavelength * log_uniform(random, 2e-5, 4e-4)
    return surface


def _surface(random: Generator, side: int, photos: list[Bytes], real: list[Scene]) -> tuple[Picture, Picture]:
    """Colour and relief of one object."""
    if random.random() < 0.15:
        picture, depth = crop(random, side, *real[random.integers(len(real))])
        return as_unit(picture), (depth - depth.mean()) * random.uniform(0.2, 0.8)
    texture = as_unit(crop(random, side, photos[random.integers(len(photos))])[0])
    contrast = min(1, log_uniform(random, 0.08, 2.5))
    mean = texture[::8, ::8].mean((0, 1)) * (1 - contrast)
    return texture * contrast + mean, _relief(random, (side, side))


def _pile(random: Generator, photos: list[Bytes], real: list[Scene], masks: list[Picture], raggedness: float) -> Scene:
    """Objects painted from far to near. As in measured depth, edges are hard and often a little off the picture's."""
    picture, depth = _surface(random, SIDE, photos, real)
    count, slip = int(log_uniform(random, 10, 55)), random.choice([0, 0.3, 0.6, 1.0])
    for level in np.sort(random.random(count) ** 1.5) * 0.9:
        size = int(log_uniform(random, 30, 330))
        if random.random() < 0.15:
            cover = cv2.resize(masks[random.integers(len(masks))], (size, size), interpolation=cv2.INTER_AREA)
        else:
            cover = outline(random, size)
        colour, relief = _surface(random, size, photos, real)
        if random.random() < 0.4:  # rounded towards its rim, and shaded there
            rim = (2 - 2 * cv2.blur(cover, (int(log_uniform(random, 4, 30)) | 1,) * 2)).clip(0, 1) ** 2
            relief -= rim * log_uniform(random, 0.003, 0.05)
            colour *= 1 - rim[..., None] * random.uniform(-0.1, 0.5)
        area, part = place(random, SIDE, size)
        if random.random() < 0.35:
            shadow = cv2.blur(np.roll(cover, random.integers(-6, 7, 2), (0, 1)), (int(random.integers(2, 20)),) * 2)
            picture[area] *= 1 - shadow[part][..., None] * random.uniform(0.1, 0.6)
        picture[area] += (colour[part] - picture[area]) * cover[part][..., None]

        wobble = smooth_field(random, cover.shape, log_uniform(random, 2, 20))[..., 0] * raggedness + random.normal(
            0.05, 0.15
        )
        solid = (cv2.GaussianBlur(cover, (5, 5), 0.5 + slip * 0.6) > (0.5 - wobble * slip).clip(0.05, 0.95))[part]
        # An object stands in front of what it hides, but may touch it.
        behind = depth[area][solid].mean() if solid.any() else 0
        surface = relief[part] + (level if random.random() < 0.6 else behind + log_uniform(random, 0.005, 0.15))
        depth[area] = np.where(solid, surface, depth[area])
    picture = floats(cv2.GaussianBlur(picture, (5, 5), random.uniform(0.3, 0.9)))
    picture += random.standard_normal(picture.shape, np.float32) * log_uniform(random, 0.002, 0.015)
    return as_bytes(picture), depth / max(float(np.ptp(depth)), 0.7)


def _cut_out(random: Generator, photo: Bytes, mask: Picture) -> Scene:
    near = _relief(random, mask.shape) + log_uniform(random, 0.05, 0.6)
    return photo, np.where(mask > 0.5, near, _relief(random, mask.shape))


def _reduced(scene: Scene, factor: float) -> Scene:
    picture, depth = scene
    return corpus.reduced(picture, factor), corpus.reduced(depth, factor, cv2.INTER_NEAREST_EXACT)


class DepthScenes:
    def __init__(self, data: Path, piles: int, tidy: bool = False) -> None:
        """`tidy` scenes have fewer ragged outlines, which nothing can predict."""
        random = np.random.default_rng(0)
        stereo, self.held_stereo = corpus.stereo_scenes(data)
        kinect, self.held_kinect = corpus.hold_out(corpus.kinect_scenes(data), 14)
        objects = corpus.salient_objects(data)
        photos = corpus.photos(data) + [photo for photo, _ in objects]
        masks = [mask for _, mask in objects]
        self.shares = [0.13, 0.15, 0.06, 0.66] if tidy else [0.22, 0.12, 0.06, 0.6]
        self.groups = [
            [_reduced(scene, factor) for scene in stereo for factor in (1, 1, 0.83, 0.67, 0.5)],
            kinect + [_reduced(scene, 0.6) for scene in kinect],
            [_cut_out(random, *item) for item in objects],
            [
                _pile(random, photos, stereo, masks, 0.2 * (not tidy or i % 5 == 0))
                for i in trange(piles, desc="Generating scenes")
            ],
        ]

    def draw(self, random: Generator, side: int) -> tuple[Picture, Picture]:
        """A square of a scene, with its colours, and the direction and strength of its depth, changed."""
        group = self.groups[random.choice(4, p=self.shares)]
        scene = group[random.integers(len(group))]
        # Of two squares the one with more edges teaches more.
        picture, depth = max((crop(random, side, *scene) for _ in range(2)), key=lambda c: np.ptp(c[1][::8, ::8]))
        saturation = 0 if random.random() < 0.06 else random.uniform(0.5, 1.4)
        mixing = np.eye(3)[random.permutation(3)] * saturation + (1 - saturation) / 3
        gain = random.uniform(0.6, 1.25, (3, 1) if saturation else 1) * (1 if random.random() < 0.9 else 0.3)
        guide = as_unit(cv2.transform(picture, mixing * gain))
        strength = log_uniform(random, 0.5, 1.2) if random.random() < 0.9 else log_uniform(random, 0.05, 2)
        # Disparity grows towards the camera, and distance away from it.
        return guide, depth * np.float32(strength * random.choice([1, -1], p=[0.65, 0.35]))
