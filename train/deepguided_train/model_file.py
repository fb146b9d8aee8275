"""Writes the container that doc/model-format.md describes."""

import json
import struct
import zlib
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from torch import nn

from .onnx_export import export_onnx
from .pictures import write_whole

MAGIC = b"\x89DGM\r\n\x1a\n"
FORMAT_VERSION = 1


def encode_model(manifest: dict[str, Any], net: bytes) -> bytes:
    text = json.dumps(manifest, ensure_ascii=False, allow_nan=False, indent=0).encode()
    return MAGIC + struct.pack("<4I", FORMAT_VERSION, len(text), len(net), zlib.crc32(text + net)) + text + net


class Exportable(nn.Module, ABC):
    """What a model file is written from."""

    kind: str

    @abstractmethod
    def small_net(self) -> nn.Module:
        """The part that cv::dnn runs."""

    @abstractmethod
    def small_shape(self) -> tuple[int, int, int]:
        """Channels, height and width of a typical input of that part."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """The manifest's entries for everything outside that part; doc/model-format.md has their meaning."""


def write_model(path: Path, model: Exportable, description: str) -> None:
    model.cpu()
    manifest = {"kind": model.kind, "description": " ".join(description.split()), **model.describe()}
    write_whole(path, encode_model(manifest, export_onnx(model.small_net(), model.small_shape())))
