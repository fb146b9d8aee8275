"""Checks that the C++ library gives what PyTorch gives, on a generated scene."""

import tempfile
from pathlib import Path

import cv2
import numpy as np
import torch

from ..export_check import agreement_in_db, run_program
from ..shapes import outline, smooth_field
from .depth_lessons import depth_lesson
from .lessons import as_batch
from .models import LinearModel
from .photo_lessons import photo_lesson
from .resampling import reduce

SIDE = 160


@torch.no_grad()
def check_export(program: Path, model_path: Path, model: LinearModel) -> float:
    """The PSNR between the two."""
    random = np.random.default_rng(0)
    shape = outline(random, SIDE, thin=False)
    guide = (0.3 + 0.4 * shape[..., None] + smooth_field(random, shape.shape, 4, 3) * 0.08).clip(0, 1)
    source = (cv2.blur(guide, (3, 3)) + random.normal(0, 0.03, guide.shape)).clip(0, 1).astype(np.float32)
    least, greatest = 0.0, 1.0
    if model.task in ("depth", "prediction"):
        # The range is 1 as the library measures it, which makes its units the trainer's.
        source = reduce(shape + smooth_field(random, shape.shape, 40)[..., 0] * 0.1, (30, 30), "area")
        source = (source - source.min()) / np.ptp(reduce(source, (15, 15), "area") if model.task == "depth" else source)
        source += 0.5
        weight = np.ones_like(source)
        if model.task == "depth":
            weight[20:22, 1:3] = 0
        least, greatest = (0.25, np.inf) if model.task == "depth" else (source.min(), source.max())
        lesson, source = depth_lesson(guide, source, weight, shape), source * weight
    else:
        guide = guide if model.task == "flash" else source
        lesson = photo_lesson(source, guide, source, settings=(0,) if model.task == "texture" else ())
    expected = model.cpu().eval().result(as_batch([lesson]))[0].permute(1, 2, 0).numpy().clip(least, greatest)

    with tempfile.TemporaryDirectory() as folder:
        guide_path, source_path, result_path = (Path(folder, f"{name}.pfm") for name in ("guide", "source", "result"))
        for path, picture in (guide_path, guide), (source_path, source):
            cv2.imwrite(str(path), np.atleast_3d(picture)[..., ::-1])
        if model.task == "prediction":
            inputs: list[str | Path] = ["refine", guide_path, "--prediction", source_path, "--write", "depth"]
        else:
            inputs = ["restore", source_path, "--guide", guide_path]
        run_program(program, model_path, *inputs, "-o", result_path)
        result = np.atleast_3d(np.asarray(cv2.imread(str(result_path), cv2.IMREAD_UNCHANGED)))[..., ::-1]
    return agreement_in_db(model_path, result, expected)
