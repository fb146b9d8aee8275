"""Many training pictures from few finished photos: other framings, and the faults of an unfinished photo."""

from collections.abc import Callable

import cv2
import numpy as np

from .pictures import Picture

LUMA = np.array([0.2126, 0.7152, 0.0722], np.float32)


def draw_framing(photo: Picture, side: int, random: np.random.Generator) -> Callable[[Picture], Picture]:
    """A way to frame the photo with a short side of `side`: a shape, a zoom, a position, and perhaps a mirror image.

    A small photo is enlarged only part of the way and continued by reflection, so that its texture stays fine.
    """
    height, width = photo.shape[:2]
    long = round(side * random.choice([1, 4 / 3, 3 / 2], p=[0.15, 0.2, 0.65]))
    frame = np.array([side, long] if random.random() < (0.15 if width >= height else 0.7) else [long, side])
    fit = side / min(height, width)
    zoom = fit * (random.uniform(0.6, 1.2) if fit > 1.5 else random.uniform(1, 1.4))
    size = np.rint(np.array([width, height]) * zoom).astype(int)
    shift = np.rint((frame - size) * random.random(2))
    mirror = [[-1, 0, frame[0] - 1 - shift[0]]] if random.random() < 0.5 else [[1, 0, shift[0]]]
    placement = np.array([*mirror, [0, 1, shift[1]]], np.float64)

    def framed(picture: Picture) -> Picture:
        scaled = cv2.resize(picture, size.tolist(), interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LANCZOS4)
        placed = cv2.warpAffine(scaled, placement, frame.tolist(), None, cv2.INTER_NEAREST, cv2.BORDER_REFLECT)
        return np.asarray(placed, np.float32)

    return framed


def spoil(photo: Picture, random: np.random.Generator) -> Picture:
    """The photo as a plain raw conversion might give it: flat, dull, tinted and wrongly exposed."""
    # Undo the finishing: an S-shaped tone curve, lifted shadows and added saturation.
    flattened = (0.5 - np.sin(np.arcsin(1 - 2 * photo) / 3)).astype(np.float32)  # the inverse of smoothstep
    photo = photo + np.float32(random.uniform(0, 0.9)) * (flattened - photo)
    grey = (photo @ LUMA)[..., None]
    photo = grey + np.float32(random.uniform(0.55, 1.0)) * (photo - grey)
    light = photo ** np.float32(2.2 * random.uniform(0.95, 1.25))

    warmth, tint = random.normal(0, 0.2), random.normal(0, 0.04)
    light = light * np.exp(np.array([warmth, tint, -1.3 * warmth], np.float32))
    light = light + np.float32(random.uniform(0, 0.1) ** 2)  # flare
    if random.random() < 0.5:  # automatic exposure: the brightest hundredth clips
        light = light / np.float32(np.quantile(light[::4, ::4], 0.99, axis=(0, 1)).max() + 1e-3)
    else:
        light = light * np.float32(2 ** random.uniform(-1.6, 0.4))
    light = light.clip(0, 1)
    if random.random() < 0.5:  # BT.709's curve, which raw converters default to, has darker shadows than sRGB's
        return np.where(light < 0.018, 4.5 * light, 1.099 * light**0.45 - 0.099).astype(np.float32)
    return (light ** np.float32(1 / 2.2)).astype(np.float32)


def add_haze(photo: Picture, random: np.random.Generator) -> Picture:
    """The photo through air that is thicker towards the top and where the scene is already pale."""
    height, width = photo.shape[:2]
    paleness = cv2.GaussianBlur(photo.min(2), (0, 0), 0.01 * height)
    patches = cv2.resize(random.random((4, 4), np.float32), (width, height), interpolation=cv2.INTER_CUBIC)
    upwards = np.linspace(1, 0, height)[:, None] ** random.uniform(0.7, 2.5)
    shares = random.dirichlet([1, 2, 1.5, 0.7])
    distance = shares[0] + shares[1] * upwards + shares[2] * paleness + shares[3] * patches
    transmission = np.exp(-random.uniform(0.3, 2.2) * distance)[..., None]
    airlight = random.uniform(0.65, 0.95) * (1 + random.normal(0.04, 0.05) * np.array([-1, 0, 1]))
    return np.asarray((airlight + transmission * (photo - airlight)).clip(0, 1), np.float32)


def add_grain(photo: Picture, random: np.random.Generator) -> Picture:
    """Up to two levels of sensor noise, which finished photos have lost."""
    grain = random.standard_normal((*photo.shape[:2], 1), np.float32) * np.float32(random.uniform(0, 0.09) ** 2)
    return photo + grain


def compress(photo: Picture, random: np.random.Generator) -> Picture:
    """Two times in three, the photo after saving it as a JPEG of an everyday quality."""
    if random.random() < 1 / 3:
        return photo
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(70, 96))]
    _, data = cv2.imencode(".jpg", np.rint(photo[..., ::-1] * 255).astype(np.uint8), quality)
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR), np.float32)[..., ::-1] / np.float32(255)
