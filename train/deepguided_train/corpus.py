"""The training sets of the data folder (doc/training.md), as 8-bit RGB pictures with what belongs to them."""

from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .fingerprints import hash_images
from .pictures import InputError, Picture, find_images, floats, list_pictures, read_picture

Bytes = NDArray[np.uint8]
Item = TypeVar("Item")
VOID = 255  # the label of a pixel that has none
TRAINING_SETS = ("photos", "depth/middlebury2014", "depth/nyu_train", "flash/train", "masks/ecssd", "masks/voc")


def hash_datasets(data: Path, names: tuple[str, ...] = TRAINING_SETS) -> str:
    """Hashes the named datasets under `data`. A recipe reads only some of them, so a missing one is no error here."""
    return hash_images(data, [path for name in names for path in find_images(data / name)])


def as_bytes(picture: Picture) -> Bytes:
    return np.ascontiguousarray(np.rint(picture.clip(0, 1) * 255), np.uint8)


def as_unit(picture: ArrayLike) -> Picture:
    return np.multiply(picture, np.float32(1 / 255))


def reduced(picture: NDArray[Any], factor: float, interpolation: int = cv2.INTER_AREA) -> NDArray[Any]:
    size = round(picture.shape[1] * factor), round(picture.shape[0] * factor)
    return cv2.resize(picture, size, interpolation=interpolation)


def hold_out(items: list[Item], every: int) -> tuple[list[Item], list[Item]]:
    """(training, validation)."""
    if len(items) < 2:
        raise InputError(f"a training set holds {len(items)} pictures; expected at least 2")
    return [item for index, item in enumerate(items) if index % every], items[::every]


def photos(data: Path) -> list[Bytes]:
    return [as_bytes(read_picture(path)) for path in list_pictures(data / "photos")]


def pairs(folder: Path, first: str, second: str) -> list[tuple[Path, Path]]:
    """The files NAME_first and NAME_second, for every NAME."""
    paths = {path.stem: path for path in list_pictures(folder)}
    names = [stem.removesuffix(first) for stem in paths if stem.endswith(first)]
    missing = [name + second for name in names if name + second not in paths]
    if missing or not names:
        raise InputError(f"{folder}: has no picture {', '.join(missing) or '*' + first}")
    return [(paths[name + first], paths[name + second]) for name in names]


def read_map(path: Path) -> Picture:
    """One plane, in the file's own units."""
    plane = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH)
    if plane is None:
        raise InputError(f"{path}: not a readable picture")
    return plane.astype(np.float32)


def salient_objects(data: Path) -> list[tuple[Bytes, Picture]]:
    """Photos, each with a mask from 0 to 1."""
    return [
        (as_bytes(read_picture(photo)), floats(read_map(mask) / 255))
        for photo, mask in pairs(data / "masks/ecssd", "_rgb", "_mask")
    ]


def _voc_colour(label: int) -> int:
    """As 0xBBGGRR: the label's bits, three at a time, fill the channels from the top."""
    return sum((label >> bit & 1) << (8 * (bit % 3) + 7 - bit // 3) for bit in range(8))


def labelled_photos(data: Path) -> list[tuple[Bytes, Bytes]]:
    """The training part of PASCAL VOC, which is all but every third, with maps of 21 classes."""
    items = []
    for index, (photo, mask) in enumerate(pairs(data / "masks/voc", "_rgb", "_mask")):
        if index % 3 != 2:
            colours = as_bytes(read_picture(mask)) @ np.array([1, 1 << 8, 1 << 16])
            labels = np.full(colours.shape, VOID, np.uint8)
            for label in range(21):
                labels[colours == _voc_colour(label)] = label
            items.append((as_bytes(read_picture(photo)), labels))
    return items


def without_void(labels: Bytes) -> Bytes:
    """Each pixel that has no label takes the nearest."""
    void = (labels == VOID).astype(np.uint8)
    _, nearest = cv2.distanceTransformWithLabels(void, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    return np.asarray(labels[void == 0][nearest.astype(int) - 1])


def _fill_occlusions(disparity: Picture) -> Picture:
    """What only one camera saw is background, so a hole takes the farther of its two neighbours in the row."""
    valid, columns = disparity > 0, np.arange(disparity.shape[1])
    left = np.maximum.accumulate(np.where(valid, columns, 0), 1)
    right = np.minimum.accumulate(np.where(valid, columns, columns[-1])[:, ::-1], 1)[:, ::-1]
    sides = np.stack([np.take_along_axis(disparity, index, 1) for index in (left, right)])
    filled = np.where(sides.min(0) > 0, sides.min(0), sides.max(0))
    return np.where(valid, disparity, cv2.medianBlur(filled, 5))


def _spanning_one(depth: Picture) -> Picture:
    least, greatest = np.percentile(depth, [0.1, 99.9])
    return np.asarray((depth - least) / (greatest - least), np.float32)


def stereo_scenes(data: Path) -> tuple[list[tuple[Bytes, Picture]], list[tuple[Bytes, Picture]]]:
    """Middlebury 2014, as (training, validation). Two scenes are held out, with their relit versions."""
    parts: tuple[list[tuple[Bytes, Picture]], ...] = [], []
    for photo, depth in pairs(data / "depth/middlebury2014", "_rgb", "_depth"):
        scene = as_bytes(read_picture(photo)), _spanning_one(_fill_occlusions(read_map(depth)))
        parts[photo.name.startswith(("motorcycle", "recycle"))].append(scene)
    return parts[0], parts[1]


def kinect_scenes(data: Path) -> list[tuple[Bytes, Picture]]:
    inside = np.s_[10:-10, 10:-10]  # the photos have a white border
    return [
        (as_bytes(read_picture(photo)[inside]), floats(read_map(depth)[inside] / 255))
        for photo, depth in pairs(data / "depth/nyu_train", "_rgb", "_depth")
    ]
