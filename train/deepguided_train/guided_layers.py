"""The trainable guided layers of Wu et al. Tensors are N x C x H x W; channel k of the guide guides channel k."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def window_mean(planes: Tensor, radius: int) -> Tensor:
    """The mean over a square of side 2 * radius + 1, cut to the picture."""
    side = 2 * radius + 1
    height, width = planes.shape[2:]

    def window_sum(values: Tensor) -> Tensor:
        values = functional.pad(values, [radius] * 4)
        return functional.avg_pool2d(functional.avg_pool2d(values, (1, side), 1), (side, 1), 1)

    return window_sum(planes) / window_sum(planes.new_ones(1, 1, height, width))


def fit_linear_model(guide: Tensor, source: Tensor, radius: int, eps: float) -> tuple[Tensor, Tensor]:
    """The slope and offset that best give the source from the guide in each window."""
    # Single precision would bury a tiny eps under the rounding of the variance.
    dtype = source.dtype
    if eps < 1e-5:
        guide, source = guide.double(), source.double()
    mean_guide, mean_source = window_mean(guide, radius), window_mean(source, radius)
    covariance = window_mean(guide * source, radius) - mean_guide * mean_source
    variance = window_mean(guide * guide, radius) - mean_guide * mean_guide
    slope = covariance / (variance + eps)
    return slope.to(dtype), (mean_source - slope * mean_guide).to(dtype)


def apply_enlarged(slope: Tensor, offset: Tensor, guide: Tensor) -> Tensor:
    slope, offset = (
        functional.interpolate(planes, guide.shape[2:], mode="bilinear", align_corners=True)
        for planes in (slope, offset)
    )
    return slope * guide + offset


class GuidedUpsampling(nn.Module):
    """Fits a small pair and applies the fit to the full-size guide. Gradients reach all three inputs."""

    def __init__(self, radius: int = 1, eps: float = 1e-8) -> None:
        super().__init__()
        self.radius, self.eps = radius, eps

    def coefficients(self, small_guide: Tensor, small_source: Tensor) -> tuple[Tensor, Tensor]:
        return fit_linear_model(small_guide, small_source, self.radius, self.eps)

    def forward(self, small_guide: Tensor, small_source: Tensor, guide: Tensor) -> Tensor:
        return apply_enlarged(*self.coefficients(small_guide, small_source), guide)


class AdaptiveNorm(nn.Module):
    """A learned blend of the input and its normalisation, always by the picture's own statistics."""

    EPS = 1e-3

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.w_0, self.w_1 = nn.Parameter(torch.ones(1)), nn.Parameter(torch.zeros(1))
        self.bn = nn.InstanceNorm2d(channels, self.EPS, affine=True)  # the names follow the authors' checkpoints

    def forward(self, planes: Tensor) -> Tensor:
        return self.w_0 * planes + self.w_1 * self.bn(planes)


class ConvGuidedUpsampling(nn.Module):
    """GuidedUpsampling with a learned window, and a small net in place of the division. Three channels."""

    def __init__(self) -> None:
        super().__init__()
        self.box_filter = nn.Conv2d(3, 3, 3, padding=1, groups=3, bias=False)
        nn.init.ones_(self.box_filter.weight)
        self.conv_a = nn.Sequential(
            *(nn.Conv2d(6, 32, 1, bias=False), AdaptiveNorm(32), nn.ReLU()),
            *(nn.Conv2d(32, 32, 1, bias=False), AdaptiveNorm(32), nn.ReLU()),
            nn.Conv2d(32, 3, 1, bias=False),
        )

    def coefficients(self, small_guide: Tensor, small_source: Tensor) -> tuple[Tensor, Tensor]:
        weight = self.box_filter(torch.ones_like(small_guide))
        mean_guide, mean_source = self.box_filter(small_guide) / weight, self.box_filter(small_source) / weight
        covariance = self.box_filter(small_guide * small_source) / weight - mean_guide * mean_source
        variance = self.box_filter(small_guide * small_guide) / weight - mean_guide * mean_guide
        slope = self.conv_a(torch.cat([covariance, variance], 1))
        return slope, mean_source - slope * mean_guide

    def forward(self, small_guide: Tensor, small_source: Tensor, guide: Tensor) -> Tensor:
        return apply_enlarged(*self.coefficients(small_guide, small_source), guide)
