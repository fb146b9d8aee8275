"""Reads the tensors of somebody else's PyTorch checkpoint without running any code that it names."""

import pickle
import zipfile
from collections import OrderedDict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import torch
from torch import Tensor

from .pictures import InputError

_MAGIC = 0x1950A86A20F9469CFC6C


@dataclass(frozen=True)
class _View:
    storage: str
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class _TensorUnpickler(pickle.Unpickler):
    """Knows only the names that a dictionary of float tensors needs, and maps them to plain data."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        if module == "torch._utils" and name in ("_rebuild_tensor", "_rebuild_tensor_v2"):
            return lambda *fields: _View(*fields[:4])
        if module in ("torch", "torch.cuda") and name == "FloatStorage":
            return name
        raise pickle.UnpicklingError(f"it refers to {module}.{name}, and only float tensors are loaded")

    def persistent_load(self, pid: Any) -> str:
        return str(pid[2])


def _read_legacy(file: BinaryIO) -> dict[str, Tensor]:
    """The container from before PyTorch 1.6, which torch.load now opens only by trusting it."""
    if _TensorUnpickler(file).load() != _MAGIC:
        raise ValueError("it is not a PyTorch file")
    _version, _system, views, keys = (_TensorUnpickler(file).load() for _ in range(4))
    storages = {}
    for key in keys:
        count = int.from_bytes(file.read(8), "little")
        storages[key] = torch.tensor(np.frombuffer(file.read(4 * count), "<f4", count))
    return {name: storages[v.storage].as_strided(v.shape, v.strides, v.offset).clone() for name, v in views.items()}


def read_checkpoint(path: Path) -> dict[str, Tensor]:
    try:
        if zipfile.is_zipfile(path):
            return {name: value.float() for name, value in torch.load(path, "cpu", weights_only=True).items()}
        with path.open("rb") as file:
            return _read_legacy(file)
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise InputError(f"{path}: cannot be read as a dictionary of tensors: {error}") from error
