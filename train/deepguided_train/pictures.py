"""Picture files as arrays: height x width x 3, float32 in 0..1, RGB."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Picture = NDArray[np.float32]

SUFFIXES = {".bmp", ".jpeg", ".jpg", ".png", ".pgm", ".ppm", ".tif", ".tiff", ".webp"}


class InputError(Exception):
    """A fault in the user's files or options, shown without a traceback."""


def floats(values: ArrayLike) -> Picture:
    return np.asarray(values, np.float32)


def find_images(directory: Path) -> list[Path]:
    """Every image under `directory`, sorted. Hidden files, such as macOS's `._photo.jpg`, are skipped."""
    return sorted(
        path
        for path in directory.rglob("*")
        if path.suffix.lower() in SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(directory).parts)
    )


def list_pictures(folder: Path) -> list[Path]:
    """As find_images, but a missing or empty directory is an error."""
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder")
    paths = find_images(folder)
    if not paths:
        raise InputError(f"{folder}: holds no picture ({', '.join(sorted(SUFFIXES))})")
    return paths


def read_picture(path: Path) -> Picture:
    # Unlike imread, imdecode refuses a cut-off JPEG.
    data = np.fromfile(path, np.uint8)
    pixels = cv2.imdecode(data, cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH) if data.size else None
    if pixels is None:
        raise InputError(f"{path}: not a readable picture")
    if pixels.dtype not in (np.uint8, np.uint16):
        raise InputError(f"{path}: has {pixels.dtype} samples; expected 8 or 16 bits")
    return pixels[..., ::-1].astype(np.float32) / np.float32(255 if pixels.dtype == np.uint8 else 65535)


def write_picture(path: Path, picture: Picture) -> None:
    """Writes an 8-bit file, whole or not at all."""
    _, data = cv2.imencode(path.suffix, np.rint(picture[..., ::-1].clip(0, 1) * 255).astype(np.uint8))
    write_whole(path, data.tobytes())


def write_whole(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}")
    partial.write_bytes(data)
    partial.replace(path)
