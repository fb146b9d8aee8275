"""Turns a checkpoint of either paper's models into a model file. Its tensors, not its name, say what it is."""

from pathlib import Path

from torch import Tensor

from .checkpoints import read_checkpoint
from .model_file import write_model
from .paper_model import VARIANTS, PaperModel
from .pictures import InputError
from .refinement import import_guide
from .svlrm.models import PaperModel as PaperSvlrm


def import_paper_model(path: Path) -> tuple[PaperModel, str]:
    """One of Wu et al.'s operators, and its variant."""
    # The stored running statistics describe only the last training picture, and the authors' code never uses them.
    weights = {
        (f"lr.{name}" if name[:1].isdigit() else name): tensor
        for name, tensor in read_checkpoint(path).items()
        if not name.endswith(("running_mean", "running_var", "num_batches_tracked"))
    }
    shapes = {name: tensor.shape for name, tensor in weights.items()}
    for name, variant in VARIANTS.items():
        model = PaperModel(variant)
        if shapes == {key: tensor.shape for key, tensor in model.state_dict().items()}:
            model.load_state_dict(weights)
            return model, name
    raise InputError(f"{path}: its {len(weights)} tensors fit none of the paper's variants ({', '.join(VARIANTS)})")


def _import_svlrm(path: Path, tensors: dict[str, Tensor]) -> PaperSvlrm:
    model = PaperSvlrm("depth", zero_is_depth=True)  # those nets were trained on maps that reach 0
    layers = {"first_layer": 0, **{f"feature_block.{2 * i}": 2 * i + 2 for i in range(10)}, "final_layer": 22}
    own = {name.removeprefix("module."): tensor for name, tensor in tensors.items()}
    try:
        model.net.load_state_dict(
            {f"{index}.{part}": own[f"{name}.{part}"] for name, index in layers.items() for part in ("weight", "bias")}
        )
    except (KeyError, RuntimeError) as error:
        raise InputError(f"{path}: is not SVLRM's twelve layers of 64 channels: {error}") from error
    return model


def import_checkpoint(path: Path, output: Path, task: str | None = None) -> None:
    """`task` is needed for a refinement guide, whose radius is not in its checkpoint."""
    tensors = read_checkpoint(path)
    if any("guided_map_conv" in name for name in tensors):
        description = f"Imported from {path.name} (Wu et al., {task})"
        import_guide(path, tensors, task).export(output, description, second_pass=task == "saliency")
    elif any("first_layer" in name for name in tensors):
        write_model(output, _import_svlrm(path, tensors), f"Imported from {path.name} (the net of Pan et al.)")
    else:
        model, variant = import_paper_model(path)
        write_model(output, model, f"Imported from {path.name} (Wu et al., {variant})")
