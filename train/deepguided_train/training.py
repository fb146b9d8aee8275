"""The training loop, with validation, checkpoints and several processes."""

import hashlib
import os
from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, distributed, nn
from tqdm import tqdm

from .optimiser import Optimiser
from .pictures import InputError

REPORTS = 20  # validations and checkpoints in a run


@dataclass(frozen=True)
class Process:
    """This process's place under torchrun, or alone."""

    rank: int
    count: int
    device: torch.device

    @staticmethod
    def start(device_name: str | None) -> "Process":
        device = torch.device(device_name or ("cuda" if torch.cuda.is_available() else "cpu"))
        if device.type == "cuda" and not torch.cuda.is_available():
            raise InputError("--device is cuda, but PyTorch sees no GPU")
        if "WORLD_SIZE" not in os.environ:
            return Process(0, 1, device)
        if device.type == "cuda":
            device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
            torch.cuda.set_device(device)
        patience = timedelta(days=7)  # the others wait while the first process makes the targets
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=patience)
        return Process(distributed.get_rank(), distributed.get_world_size(), device)

    def wait_for_all(self) -> None:
        if self.count > 1:
            distributed.barrier()

    def average_gradients(self, model: nn.Module) -> None:
        if self.count > 1:
            gradients = [parameter.grad for parameter in model.parameters() if parameter.grad is not None]
            total = torch.cat([gradient.flatten() for gradient in gradients]) / self.count
            distributed.all_reduce(total)
            for gradient, part in zip(gradients, total.split([g.numel() for g in gradients]), strict=True):
                gradient.copy_(part.view(gradient.shape))


class Course(ABC):
    """What a model is trained on. A step follows from its number alone, so a resumed run goes on exactly."""

    unit: str  # of the score
    learning_rate: float

    def __init__(self) -> None:
        self.state: dict[str, float] = {}  # kept in checkpoints

    @abstractmethod
    def loss(self, random: np.random.Generator, device: torch.device) -> Tensor:
        """Of one step's examples."""

    @abstractmethod
    def score(self, device: torch.device) -> float:
        """On the held-out examples."""


def fit(model: nn.Module, course: Course, steps: int, checkpoint: Path, process: Process) -> float:
    """Trains, going on from the checkpoint if there is one, and gives the final score.

    The scores on the way are written beside the checkpoint, as CSV.
    """
    model.to(process.device)
    optimiser = Optimiser(model)
    start, curve = 0, f"step,{course.unit}\n"
    if checkpoint.exists():
        saved = torch.load(checkpoint, process.device, weights_only=True)
        model.load_state_dict(saved["model"])
        optimiser.restore(saved["optimiser"])
        start, course.state, curve = saved["step"], saved["course"], saved["curve"]
        if process.rank == 0:
            print(f"Resuming at step {start}", flush=True)
    process.wait_for_all()

    progress = tqdm(range(start, steps), "Training", steps, initial=start, disable=process.rank > 0, mininterval=1)
    for step in progress:
        course.loss(np.random.default_rng([step, process.rank]), process.device).backward()
        process.average_gradients(model)
        optimiser.step(course.learning_rate * min((step + 1) / min(200, steps / 10), 1 - step / steps))

        if process.rank == 0 and (step + 1) * REPORTS // steps > step * REPORTS // steps:
            with torch.no_grad():
                score = course.score(process.device)
            progress.set_postfix_str(f"validation {score:.3f} {course.unit}")
            curve += f"{step + 1},{score:.4f}\n"
            state = {"model": model.state_dict(), "optimiser": optimiser.state(), "course": course.state}
            torch.save({**state, "step": step + 1, "curve": curve}, checkpoint.with_suffix(".partial"))
            checkpoint.with_suffix(".partial").replace(checkpoint)
            checkpoint.with_suffix(".csv").write_text(curve)
    with torch.no_grad():
        return course.score(process.device)


def checkpoint_path(work: Path, *run: object) -> Path:
    """Named after what makes the run, so that only the same run resumes from it."""
    work.mkdir(parents=True, exist_ok=True)
    return work / f"checkpoint-{hashlib.sha256(repr(run).encode()).hexdigest()[:12]}.pt"
