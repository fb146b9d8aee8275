"""Times the paper's DGF (hr_ad) on a 4K frame: run whole in ONNX Runtime, and imported into deepguided."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
import torch
from deepguided_train.model_file import write_model
from deepguided_train.paper_import import import_paper_model
from deepguided_train.paper_model import VARIANTS, PaperModel, shrink
from torch import Tensor, nn


class Whole(nn.Module):
    """The whole graph in single precision. Making the small picture and converting from 8 bits are left out."""

    def __init__(self, model: PaperModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, small: Tensor, picture: Tensor) -> Tensor:
        return self.model.upsample(small, picture)


def time_onnx_runtime(model: PaperModel, folder: Path) -> float:
    picture = torch.rand(1, 3, 2160, 3840)
    inputs = {"small": shrink(picture), "picture": picture}
    path = folder / "whole.onnx"
    torch.onnx.export(Whole(model).eval(), tuple(inputs.values()), path, input_names=list(inputs), verbose=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))
    session = onnxruntime.InferenceSession(path, options)
    arrays = {name: np.ascontiguousarray(tensor) for name, tensor in inputs.items()}
    times = []
    for _ in range(9):
        start = time.perf_counter()
        session.run(None, arrays)
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[2:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of deepguided_bench")
    parser.add_argument("checkpoint", type=Path, nargs="?", help="by default untrained weights, which take as long")
    options = parser.parse_args()
    model = import_paper_model(options.checkpoint)[0] if options.checkpoint else PaperModel(VARIANTS["hr_ad"])
    with tempfile.TemporaryDirectory() as folder:
        write_model(Path(folder, "hr_ad.dgm"), model, "The paper's DGF")
        theirs = time_onnx_runtime(model, Path(folder))
        command = [options.programs.absolute() / "deepguided_bench", "operators", "--model", "hr_ad.dgm"]
        table = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    ours = float(next(row for row in table.splitlines() if "3840x2160 | CV_8UC3" in row).split("|")[4])
    print(table)
    print(f"3840x2160: ONNX Runtime {theirs:.0f} ms, deepguided {ours:.1f} ms, {theirs / ours:.1f}x faster")


if __name__ == "__main__":
    main()
