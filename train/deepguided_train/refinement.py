"""The guided layer of Wu et al. for use behind a network, and its export for DeepGuidedFilter::refine."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .guided_layers import fit_linear_model, window_mean
from .model_file import encode_model
from .pictures import InputError, write_whole

PAPER_RADII = {"depth": 4, "saliency": 8, "segmentation": 4}


class GuidedRefinement(nn.Module):
    """Enlarges a prediction to the picture's size and filters it under a learned guide.

    `guides` is 1, or the prediction's number of channels for a guide each. Gradients reach the prediction, the picture
    and the guide's weights.
    """

    def __init__(self, guides: int = 1, radius: int = 4, eps: float = 0.01, hidden: int = 64) -> None:
        super().__init__()
        # The names follow the authors' checkpoints.
        self.guided_map_conv1, self.guided_map_conv2 = nn.Conv2d(3, hidden, 1), nn.Conv2d(hidden, guides, 1)
        self.radius, self.eps = radius, eps
        with torch.no_grad():  # it starts near the untrained layer, whose guide is R + G + B
            self.guided_map_conv1.weight[0], self.guided_map_conv2.weight[:, 0] = 1, 1

    def forward(self, picture: Tensor, prediction: Tensor) -> Tensor:
        """`picture` is N x 3 x H x W, RGB in 0..1; `prediction` is N x C x h x w."""
        guide = self.guided_map_conv2(self.guided_map_conv1(picture).relu())
        enlarged = functional.interpolate(prediction, picture.shape[2:], mode="bilinear")
        slope, offset = fit_linear_model(guide, enlarged, self.radius, self.eps)
        return window_mean(slope, self.radius) * guide + window_mean(offset, self.radius)

    def export(self, path: Path, description: str = "A learned guide", second_pass: bool = False) -> None:
        first, second = self.guided_map_conv1, self.guided_map_conv2
        tensors = {
            "hidden_weights": first.weight,
            "hidden_biases": first.bias,
            "output_weights": second.weight,
            "output_biases": second.bias,
        }
        manifest: dict[str, Any] = {"kind": "refiner", "description": description, "architecture": "layer"}
        manifest |= {"radius": self.radius, "eps": self.eps, "second_pass": int(second_pass)}
        manifest["guide"] = {name: values.flatten().tolist() for name, values in tensors.items() if values is not None}
        write_whole(Path(path), encode_model(manifest, b""))


def import_guide(path: Path, weights: dict[str, Tensor], task: str | None) -> GuidedRefinement:
    """From a whole model's tensors, of which only the guide's are used."""
    if task is None:
        raise InputError(f"{path}: holds a learned guide; say what it is for with --task {'|'.join(PAPER_RADII)}")
    own = {name[name.index("guided_map_conv") :]: value for name, value in weights.items() if "guided_map_conv" in name}
    try:
        guides, hidden = own["guided_map_conv2.weight"].shape[:2]
        layer = GuidedRefinement(guides, PAPER_RADII[task], hidden=hidden)
        layer.load_state_dict(own)
    except (KeyError, RuntimeError) as error:
        raise InputError(f"{path}: its guide is not two 1x1 convolutions from 3 channels: {error}") from error
    if task == "segmentation":  # that guide was given BGR
        layer.guided_map_conv1.weight.data = layer.guided_map_conv1.weight.data.flip(1)
    return layer
