"""The networks of Wu et al., "Fast End-to-End Trainable Guided Filter" (CVPR 2018)."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from .examples import Example, Operator, as_planes
from .guided_layers import AdaptiveNorm, ConvGuidedUpsampling, GuidedUpsampling
from .pictures import Picture

SMALL_SIDE = 64
LEAK = 0.2


@dataclass(frozen=True)
class Variant:
    dilations: tuple[int, ...] = (1, 2, 4, 8, 16, 1)  # of the small net's 3x3 layers
    guidance_width: int = 0  # hidden channels of the guidance net; without one the picture is the guide
    guidance_size: int = 1  # the side of its first kernel
    eps: float | None = 1e-8  # None selects the convolutional guided layer


# Named after the authors' checkpoints. `lr` differs from `hr` only in how it was trained.
VARIANTS = {
    "hr": Variant(),
    "hr_ad": Variant(guidance_width=15, eps=1e-4),
    "conv_hr": Variant(eps=None),
    "conv_hr_ad": Variant(guidance_width=16, eps=None),
    "table1": Variant(dilations=(1, 1, 2, 4, 8, 16, 1), guidance_width=15, guidance_size=3, eps=1e-4),
}


def shrink(pictures: Tensor) -> Tensor:
    """Point samples at pixel centres, to a short side of SMALL_SIDE. Past 16:1 the picture is squashed."""
    short = min(pictures.shape[2:])
    for axis in (2, 3):
        size = pictures.shape[axis]
        small = min(SMALL_SIDE * size // short, 16 * SMALL_SIDE)
        pictures = pictures.index_select(
            axis, (2 * torch.arange(small, device=pictures.device) + 1) * size // (2 * small)
        )
    return pictures


def _block(inputs: int, outputs: int, size: int, dilation: int = 1) -> list[nn.Module]:
    conv = nn.Conv2d(inputs, outputs, size, padding=dilation * (size // 2), dilation=dilation, bias=False)
    nn.init.dirac_(conv.weight)
    with torch.no_grad():  # without this, channels that start at zero stay copies of each other
        conv.weight.add_(0.01 * torch.randn_like(conv.weight))
    return [conv, AdaptiveNorm(outputs), nn.LeakyReLU(LEAK)]


class PaperModel(Operator):
    """Attribute names follow the authors' checkpoints."""

    learning_rate = 1e-3

    def __init__(self, variant: Variant) -> None:
        super().__init__()
        blocks = [_block(24 if i else 3, 24, 3, dilation) for i, dilation in enumerate(variant.dilations)]
        self.lr = nn.Sequential(*(layer for block in blocks for layer in block), nn.Conv2d(24, 3, 1))
        width = variant.guidance_width
        guidance = [*_block(3, width, variant.guidance_size), nn.Conv2d(width, 3, 1)] if width else []
        self.guided_map = nn.Sequential(*guidance)
        self.gf = ConvGuidedUpsampling() if variant.eps is None else GuidedUpsampling(1, variant.eps)

    def example(self, picture: Picture, target: Picture) -> Example:
        planes = torch.cat([as_planes(picture), as_planes(target)], 1)
        return Example(planes.half(), torch.empty(1, 0, 2), torch.empty(1, 0, 0))

    def upsample(self, small: Tensor, pictures: Tensor) -> Tensor:
        return self.gf(self.guided_map(small), self.lr(small), self.guided_map(pictures))

    def forward(self, example: Example) -> tuple[Tensor, Tensor]:
        pictures, targets = example.planes.split(3, 1)
        return self.upsample(shrink(pictures), pictures).flatten(2), targets.flatten(2)

    def run(self, picture: Picture) -> Tensor:
        return self.upsample(shrink(as_planes(picture)), as_planes(picture))

    def small_net(self) -> nn.Module:
        return _SmallNet(self)

    def small_shape(self) -> tuple[int, int, int]:
        return 3, SMALL_SIDE, SMALL_SIDE * 3 // 2

    def describe(self) -> dict[str, Any]:
        entries: dict[str, Any] = {"architecture": "paper", "short_side": SMALL_SIDE}
        if isinstance(self.gf, GuidedUpsampling):
            entries["fit"] = {"radius": self.gf.radius, "eps": self.gf.eps}
        if self.guided_map:
            weights = self.guided_map.state_dict()
            entries["guidance"] = {
                "kernel_size": weights["0.weight"].shape[2],
                "hidden_weights": weights["0.weight"].flatten().tolist(),
                "passthrough": weights["1.w_0"].item(),
                "norm_gains": (weights["1.w_1"] * weights["1.bn.weight"]).tolist(),
                "norm_biases": (weights["1.w_1"] * weights["1.bn.bias"]).tolist(),
                "norm_eps": AdaptiveNorm.EPS,
                "leak": LEAK,
                "output_weights": weights["3.weight"].flatten().tolist(),
                "output_biases": weights["3.bias"].tolist(),
            }
        return entries


class _SmallNet(nn.Module):
    """Gives the pair to fit, or the coefficients themselves where the fit is a net."""

    def __init__(self, model: PaperModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, small: Tensor) -> Tensor:
        pair = self.model.guided_map(small), self.model.lr(small)
        if isinstance(self.model.gf, ConvGuidedUpsampling):
            pair = self.model.gf.coefficients(*pair)
        return torch.cat(list(pair), 1)
