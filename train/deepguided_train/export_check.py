"""Checks that the C++ library gives what PyTorch gives."""

import math
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import torch

from .examples import Operator
from .pictures import InputError, Picture, read_picture, write_picture

LEAST_AGREEMENT = 50  # dB; rounding to 8 bits alone gives 54 to 59


def find_program(name: str, folder: Path | None) -> Path:
    """One of the project's programs: in the given folder, or else in this checkout's build or on the PATH."""
    if folder is not None:
        found = shutil.which(name, path=folder)
    else:
        found = shutil.which(name, path=Path(__file__).parents[2] / "build/release/bin") or shutil.which(name)
    if found is None:
        raise InputError(f"cannot find the program `{name}`; run `make build`, or give its folder with --programs")
    return Path(found).absolute()


def run_program(program: Path, model_path: Path, *arguments: str | Path) -> None:
    command = [program, *arguments, "--model", model_path.absolute()]
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"the library cannot run {model_path}: {done.stderr.strip()}")


def agreement_in_db(model_path: Path, library: Picture, expected: Picture) -> float:
    agreement = -10 * math.log10(max(float(np.mean((library - expected) ** 2)), 1e-10))
    if agreement < LEAST_AGREEMENT:
        raise RuntimeError(f"the library's result with {model_path} is only {agreement:.1f} dB from PyTorch's")
    return agreement


def run_in_library(program: Path, model_path: Path, picture: Picture) -> Picture:
    with tempfile.TemporaryDirectory() as folder:
        before, after = Path(folder, "before.png"), Path(folder, "after.png")
        write_picture(before, picture)
        run_program(program, model_path, "enhance", before, "-o", after)
        return read_picture(after)


@torch.no_grad()
def run_in_torch(model: Operator, picture: Picture) -> Picture:
    return model.cpu().run(picture)[0].permute(1, 2, 0).clamp(0, 1).numpy()


def check_export(program: Path, model_path: Path, model: Operator, picture: Picture) -> float:
    """The PSNR between the two on a crop of the picture."""
    picture = np.ascontiguousarray(np.rint(picture[:1024, :1536] * 255) / 255, np.float32)
    return agreement_in_db(model_path, run_in_library(program, model_path, picture), run_in_torch(model, picture))
