"""Real networks' coarse outputs, on which the refiners are scored: small heads on a frozen ImageNet ResNet-18.

For each task one head is trained alone and one through a GuidedRefinement, for as many steps. Each test picture's
prediction is written as a float TIFF with its channels one under another.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm, trange

from . import corpus
from .corpus import Bytes, as_bytes, as_unit
from .examples import as_planes
from .pictures import read_picture, write_whole
from .refinement import PAPER_RADII, GuidedRefinement

DATASETS = ("masks/ecssd", "masks/sod", "masks/voc", "depth/nyu_train", "depth/nyu_test")
STRIDE = 8
CROP = 24  # cells on a side of what a step's loss covers


class _ResNet:
    def __init__(self) -> None:
        self.weights = load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))

    def _layer(self, planes: Tensor, conv: str, norm: str, stride: int = 1) -> Tensor:
        kernel = self.weights[f"{conv}.weight"]
        statistics = (self.weights[f"{norm}.{part}"] for part in ("running_mean", "running_var", "weight", "bias"))
        mean, variance, gain, bias = statistics
        planes = functional.conv2d(planes, kernel, None, stride, kernel.shape[2] // 2)
        return functional.batch_norm(planes, mean, variance, gain, bias)

    @torch.no_grad()
    def features(self, picture: Tensor) -> list[Tensor]:
        """At strides 8, 16 and 32."""
        mean, deviation = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
        planes = ((picture - mean) / deviation).contiguous(memory_format=torch.channels_last)
        # Strided layers centre each cell on its first pixel; a shift puts that near the cell's middle.
        planes = functional.pad(planes, [-STRIDE // 2, STRIDE // 2] * 2, mode="replicate")
        planes = functional.max_pool2d(self._layer(planes, "conv1", "bn1", 2).relu(), 3, 2, 1)
        levels = []
        for level in range(1, 5):
            for index in range(2):
                name, stride = f"layer{level}.{index}", 2 if level > 1 and index == 0 else 1
                inner = self._layer(planes, f"{name}.conv1", f"{name}.bn1", stride).relu()
                if stride > 1:
                    planes = self._layer(planes, f"{name}.downsample.0", f"{name}.downsample.1", stride)
                planes = (planes + self._layer(inner, f"{name}.conv2", f"{name}.bn2")).relu()
            levels.append(planes)
        return levels[1:]


class _Head(nn.Module):
    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.narrow = nn.ModuleList(nn.Conv2d(width, 48, 1) for width in (128, 256, 512))
        self.height = nn.Conv2d(1, 48, 1)
        self.mix = nn.Sequential(nn.ReLU(), nn.Conv2d(48, 48, 3, padding=1), nn.ReLU(), nn.Conv2d(48, outputs, 1))

    def forward(self, levels: list[Tensor]) -> Tensor:
        size = levels[0].shape[2:]
        total = self.height(torch.linspace(-2, 2, size[0]).view(1, 1, -1, 1))
        for narrow, level in zip(self.narrow, levels, strict=True):
            narrowed = narrow(functional.dropout2d(level, 0.2, self.training))
            total = total + functional.interpolate(narrowed, size, mode="bilinear")
        return self.mix(total)


@dataclass(frozen=True)
class _Task:
    outputs: int
    training: list[tuple[Bytes, np.ndarray]]
    test_photos: list[Path]
    loss: Callable[[Tensor, Tensor], Tensor]


def _tasks(data: Path) -> dict[str, _Task]:
    def photos(folder: str, second: str) -> list[Path]:
        return [photo for photo, _ in corpus.pairs(data / folder, "_rgb", second)]

    def class_loss(scores: Tensor, labels: Tensor) -> Tensor:
        weights = torch.tensor([0.3, *[1] * 14, 0.5, *[1] * 5])  # background and people fill most of these photos
        return functional.cross_entropy(scores, labels[:, 0].long(), weights, ignore_index=corpus.VOID).nan_to_num()

    kinect = [(photo, (depth - depth.mean()) / depth.std()) for photo, depth in corpus.kinect_scenes(data)]
    return {
        "saliency": _Task(
            1, corpus.salient_objects(data), photos("masks/sod", "_mask"), functional.binary_cross_entropy_with_logits
        ),
        "segmentation": _Task(21, corpus.labelled_photos(data), photos("masks/voc", "_mask")[2::3], class_loss),
        "depth": _Task(1, kinect, photos("depth/nyu_test", "_depth"), functional.mse_loss),
    }


def _in_whole_cells(array: np.ndarray, interpolation: int) -> Tensor:
    size = [max(round(length / STRIDE), CROP) * STRIDE for length in array.shape[1::-1]]
    return as_planes(np.atleast_3d(cv2.resize(array, size, interpolation=interpolation)))


_Example = tuple[list[Tensor], Tensor, Tensor]  # features, picture, target


def _train(head: _Head, layer: GuidedRefinement | None, task: _Task, examples: list[_Example], steps: int) -> None:
    random = np.random.default_rng(steps)
    optimiser = torch.optim.AdamW([*head.parameters(), *(layer.parameters() if layer else [])], weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1.5e-3, steps, pct_start=0.1)
    for _ in trange(steps, desc="Training a head"):
        levels, picture, target = examples[random.integers(len(examples))]
        coarse = head.train()(levels)
        top, left = random.integers([size - CROP + 1 for size in coarse.shape[2:]])
        pixels = np.s_[..., top * STRIDE : (top + CROP) * STRIDE, left * STRIDE : (left + CROP) * STRIDE]
        part = coarse[..., top : top + CROP, left : left + CROP]
        fine = layer(picture[pixels], part) if layer else functional.interpolate(part, None, STRIDE, "bilinear")
        whole = task.loss(coarse, target[..., STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE])
        (task.loss(fine, target[pixels]) + whole).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()


def write_predictions(data: Path, output: Path, steps: int) -> None:
    """Fills OUTPUT/TASK/alone, OUTPUT/TASK/joint and OUTPUT/TASK/joint.dgm.

    A task is skipped if OUTPUT/TASK/run.txt, which is written last, records the same data and `steps`.
    """
    torch.manual_seed(0)
    run = f"{steps} {corpus.hash_datasets(data, DATASETS)}".encode()
    backbone = _ResNet()
    for name, task in _tasks(data).items():
        run_path = output / name / "run.txt"
        if run_path.exists() and run_path.read_bytes() == run:
            continue
        run_path.unlink(missing_ok=True)
        examples = []
        for photo, truth in tqdm(task.training, f"Features for {name}"):
            picture = _in_whole_cells(as_unit(photo), cv2.INTER_LINEAR)
            examples.append((backbone.features(picture), picture, _in_whole_cells(truth, cv2.INTER_NEAREST_EXACT)))
        alone = _Head(task.outputs)
        _train(alone, None, task, examples, steps)
        joint, layer = copy.deepcopy(alone), GuidedRefinement(task.outputs, PAPER_RADII[name])
        _train(alone, None, task, examples, steps // 2)
        _train(joint, layer, task, examples, steps // 2)
        for path in tqdm(task.test_photos, "Predicting"):
            levels = backbone.features(_in_whole_cells(as_unit(as_bytes(read_picture(path))), cv2.INTER_LINEAR))
            for kind, head in ("alone", alone), ("joint", joint):
                with torch.no_grad():
                    _, tiff = cv2.imencode(".tiff", head.eval()(levels)[0].flatten(0, 1).numpy())
                write_whole(output / name / kind / f"{path.stem}.tiff", tiff.tobytes())
        layer.export(output / name / "joint.dgm", f"Trained with a ResNet-18 head for {name}")
        write_whole(run_path, run)
