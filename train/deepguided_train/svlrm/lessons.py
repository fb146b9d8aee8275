"""What a task supplies, and how a model is trained on it."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from ..pictures import Picture
from ..training import Course
from .models import Batch, LinearModel


class Lesson(NamedTuple):
    """One example: a Batch's entries as H x W (x C) arrays."""

    source: Picture
    guide: Picture
    weight: Picture
    settings: Picture
    target: Picture
    worth: float = 1  # its weight in the loss


def as_batch(lessons: list[Lesson]) -> Batch:
    fields = list(zip(*lessons, strict=True))[:-1]
    return Batch(*(torch.from_numpy(np.stack([np.atleast_3d(a).transpose(2, 0, 1) for a in f])) for f in fields))


class Lessons(ABC):
    task: str
    unit: str  # "RMSE" in 8-bit levels, or "dB"

    @abstractmethod
    def draw(self, random: Generator, side: int) -> Lesson:
        """A square training example."""

    @abstractmethod
    def held_out(self) -> list[Lesson]:
        """The validation examples."""


class LinearCourse(Course):
    learning_rate = 2.5e-3
    # The net could leave everything to beta. This small price on what alpha does not explain makes it use the guide's
    # own edges wherever they do as well.
    BETA_PRICE = 0.03

    def __init__(self, model: LinearModel, lessons: Lessons, batch: int, sides: tuple[int, ...]) -> None:
        super().__init__()
        self.model, self.lessons, self.batch, self.sides = model, lessons, batch, sides
        self.unit, self.validation = lessons.unit, lessons.held_out()

    def loss(self, random: Generator, device: torch.device) -> Tensor:
        side = int(random.choice(self.sides))
        lessons = [self.lessons.draw(random, side) for _ in range(self.batch)]
        batch = as_batch(lessons).to(device)
        guided, rest = self.model.train()(batch)
        error = (batch.source - batch.target + guided + rest).flatten(1)
        # The root mean square is the score. The absolute error keeps flat parts flat, which the square hardly sees.
        losses = torch.linalg.vector_norm(error, dim=1) / error.shape[1] ** 0.5
        if self.lessons.task == "depth":
            price = self.BETA_PRICE * torch.linalg.vector_norm(rest.flatten(1), dim=1) / error.shape[1] ** 0.5
            losses = losses + error.abs().mean(1) + price
        return 30 * (losses * losses.new_tensor([lesson.worth for lesson in lessons])).mean()

    def score(self, device: torch.device) -> float:
        """Both kinds are means of logarithms, so that every example counts alike."""
        batches = (as_batch([lesson]).to(device) for lesson in self.validation)
        errors = [(self.model.eval().result(batch) - batch.target).square().mean().item() for batch in batches]
        mean = float(np.mean(np.log10(errors)))
        return -10 * mean if self.unit == "dB" else 255 * 10 ** (mean / 2)
