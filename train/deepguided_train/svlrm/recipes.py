"""How each shipped SVLRM model and refiner is trained."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch

from ..corpus import hash_datasets
from ..pictures import InputError
from ..training import Process, checkpoint_path, fit
from .depth_lessons import DepthLessons
from .lessons import Lessons, LinearCourse
from .models import CellModel, LinearModel, PaperModel
from .photo_lessons import DenoiseLessons, FlashLessons
from .prediction_lessons import CoarseDepthLessons, MaskLessons
from .texture_lessons import TextureLessons
from .unet import Level

ARCHITECTURES = ["cells", "direct", "paper"]


@dataclass(frozen=True)
class Recipe:
    description: str
    lessons: Callable[[Path, int], Lessons]  # from the data folder and the number of steps
    levels: list[Level]
    head: tuple[int, ...]
    steps: int
    batch: int
    sides: tuple[int, ...]
    # Lessons for a second run, which goes on from the first for so many more steps.
    sequel: tuple[Callable[[Path, int], Lessons], int] | None = None


_DEPTH_NET = [Level(64, 1, 1), Level(64, 1, 1), Level(64, 2, 0)], (128, 64)
_WIDE_VIEW_NET = [Level(32, 0, 1), Level(48, 1, 1), Level(64, 1, 1), Level(96, 2, 0)], (48,)
_SMALL_NET = [Level(32, 0, 1), Level(48, 1, 1), Level(64, 1, 0)], (64,)
RECIPES = {
    "depth_upsample": Recipe(
        "Enlarges a depth map 1 to 16 times under a picture, and fills small holes",
        lambda data, steps: DepthLessons(data, steps, noisy=False),
        *_DEPTH_NET,
        steps=56000,
        batch=8,
        sides=(96, 112, 128, 144),
        sequel=(lambda data, steps: DepthLessons(data, steps, noisy=False, misaligned=True), 36000),
    ),
    "depth_restore": Recipe(
        "Removes noise and small holes from a depth map of any size under a picture",
        lambda data, steps: DepthLessons(data, steps, noisy=True),
        *_DEPTH_NET,
        steps=11000,
        batch=8,
        sides=(96, 128),
    ),
    "denoise": Recipe(
        "Removes noise of unknown strength from a grey or colour picture",
        lambda data, _: DenoiseLessons(data),
        [Level(32, 1, 1), Level(64, 1, 1), Level(96, 2, 0)],
        (),
        steps=22000,
        batch=12,
        sides=(80,),
        sequel=(lambda data, _: DenoiseLessons(data, sharper=True), 15000),
    ),
    "scale_aware": Recipe(
        "Removes texture finer than a scale, and keeps structure",
        TextureLessons,
        *_WIDE_VIEW_NET,
        steps=7000,
        batch=6,
        sides=(128,),
    ),
    "flash_deblur": Recipe(
        "Deblurs a shaken picture under a sharp flash picture, and keeps its colours",
        lambda data, _: FlashLessons(data),
        *_WIDE_VIEW_NET,
        steps=11000,
        batch=6,
        sides=(128,),
    ),
    "refine_depth": Recipe(
        "Snaps a network's depth or disparity to the picture's edges",
        CoarseDepthLessons,
        *_SMALL_NET,
        steps=6000,
        batch=8,
        sides=(96,),
    ),
    "refine_saliency": Recipe(
        "Snaps a network's mask or saliency map to the picture's edges",
        lambda data, steps: MaskLessons(data, steps, classes=False),
        *_SMALL_NET,
        steps=10000,
        batch=8,
        sides=(96, 128),
    ),
    "refine_segmentation": Recipe(
        "Snaps a network's classes, whatever they are, to the picture's edges",
        lambda data, steps: MaskLessons(data, steps, classes=True),
        *_SMALL_NET,
        steps=8000,
        batch=8,
        sides=(96, 128),
    ),
}


def train(name: str, architecture: str, data: Path, steps: int | None, work: Path, process: Process) -> LinearModel:
    recipe = RECIPES[name]
    steps = steps or recipe.steps
    lessons = recipe.lessons(data, steps)
    torch.manual_seed(0)  # every process starts from the same weights
    if architecture == "paper" and lessons.task == "prediction":
        raise InputError(f"{name} has no paper architecture; GuidedRefinement trains the paper's layer")
    if architecture == "paper":
        model: LinearModel = PaperModel(lessons.task)
        course = LinearCourse(model, lessons, 20, (64,))
        course.learning_rate /= 5  # with no skip connection it dies at the usual rate
    else:
        model = CellModel(lessons.task, recipe.levels, recipe.head, architecture == "direct")
        course = LinearCourse(model, lessons, recipe.batch, recipe.sides)
    for layer in model.modules():
        if isinstance(layer, torch.nn.Conv2d):
            layer.weight.data = layer.weight.data.contiguous(memory_format=torch.channels_last)
    run = name, architecture, steps, hash_datasets(data)
    score = fit(model, course, steps, checkpoint_path(work, *run), process)
    if recipe.sequel and steps == recipe.steps:
        make_lessons, more = recipe.sequel
        rate = course.learning_rate
        course = LinearCourse(model, make_lessons(data, more), course.batch, course.sides)
        course.learning_rate = rate / 2
        score = fit(model, course, more, checkpoint_path(work, *run, "sequel"), process)
    if process.rank == 0:
        print(f"Validation: {score:.3f} {course.unit}")
    return model.eval()
