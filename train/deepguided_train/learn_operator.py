"""From folders of pictures to a checked model file."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from .band_model import BandModel
from .examples import Example, Operator
from .export_check import check_export
from .fingerprints import hash_file
from .model_file import write_model
from .pairs import held_out_names, match_pairs, read_pairs, refuse
from .paper_model import VARIANTS, PaperModel
from .pictures import write_whole
from .training import Course, Process, checkpoint_path, fit
from .variations import compress

ARCHITECTURES = ["bands", *VARIANTS]
SAMPLES_PER_STEP = 6144


@dataclass(frozen=True)
class Settings:
    architecture: str = "bands"
    steps: int = 10000
    pace: float = 1  # share of the architecture's learning rate; a long run gains from less
    validation: float = 0.1  # share of the scenes
    turns: bool = True  # pairs are also shown mirrored and turned
    spread: bool = False  # see BandModel
    jpeg: bool = False  # most inputs are compressed, so that the model learns not to amplify the artefacts


class OperatorCourse(Course):
    """One picture a step."""

    unit = "dB"

    def __init__(self, model: Operator, training: list[Example], validation: list[Example], settings: Settings) -> None:
        super().__init__()
        self.model, self.training, self.validation, self.turns = model, training, validation, settings.turns
        self.learning_rate = model.learning_rate * settings.pace
        self.state["usual_error"] = 0.01

    def _squared_errors(self, example: Example) -> Tensor:
        """Per picture, after clamping. The gradient passes the clamp, so a clipped pixel can still recover."""
        result, target = self.model(example)
        return (result + (result.clamp(0, 1) - result).detach() - target).square().mean((1, 2))

    def loss(self, random: np.random.Generator, device: torch.device) -> Tensor:
        example = self.training[random.integers(len(self.training))]
        first = int(random.integers(max(1, example.positions.shape[1] - SAMPLES_PER_STEP)))
        example = example.subset(first, SAMPLES_PER_STEP).turned(int(random.integers(8)) if self.turns else 0)
        errors, usual_error = self._squared_errors(example.to(device)), self.state["usual_error"]
        self.state["usual_error"] += 0.01 * (errors.mean().item() + 1e-6 - usual_error)
        # Mean PSNR is the score, so the loss is a logarithm; the floor keeps easy pictures from taking over.
        return (errors + 0.3 * usual_error).log().mean()

    def score(self, device: torch.device) -> float:
        """Capped at 50 dB a picture, so that one that is reproduced exactly does not decide the mean."""
        errors = (self._squared_errors(example.to(device)).item() for example in self.validation)
        return float(np.mean([-10 * math.log10(max(error, 1e-5)) for error in errors]))


def learn_operator(
    inputs: Path,
    targets: Path,
    output: Path,
    work: Path,
    description: str,
    settings: Settings,
    program: Path,
    process: Process,
) -> None:
    torch.manual_seed(0)  # every process starts from the same weights
    bands = settings.architecture == "bands"
    model: Operator = BandModel(spread=settings.spread) if bands else PaperModel(VARIANTS[settings.architecture])

    faults: list[str] = []
    random = np.random.default_rng(0)
    pairs = match_pairs(inputs, targets, faults)
    examples: dict[str, Example] = {}
    grey_targets, colour_inputs = True, False
    for pair, before, after in read_pairs(pairs, faults, quiet=process.rank > 0):
        examples[pair.name] = model.example(compress(before, random) if settings.jpeg else before, after)
        grey_targets = grey_targets and not np.diff(after, axis=2).any()
        colour_inputs = colour_inputs or bool(np.diff(before, axis=2).any())
    refuse(faults)
    if isinstance(model, BandModel):
        model.grey = grey_targets and colour_inputs

    held = held_out_names(pairs, settings.validation)
    training = [example for name, example in examples.items() if name not in held]
    validation = [example for name, example in examples.items() if name in held]
    files = [(pair.name, hash_file(pair.before), hash_file(pair.after)) for pair in pairs]
    course = OperatorCourse(model, training, validation, settings)
    score = fit(model, course, settings.steps, checkpoint_path(work, settings, files), process)
    if process.rank == 0:
        print(f"Validation: {score:.2f} dB on {len(validation)} held-out pairs; trained on {len(training)}")
        unchecked = work / "unchecked.dgm"
        write_model(unchecked, model, description)
        picture, _ = next(pair for pair in pairs if pair.name in held).read()
        agreement = check_export(program, unchecked, model, picture)
        write_whole(output, unchecked.read_bytes())
        print(f"Wrote {output}; the library agrees with PyTorch to {agreement:.1f} dB")
