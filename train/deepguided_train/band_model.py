"""The architecture of the shipped operators: a net on a coarse grid weights the picture and its detail bands.

halide/band_*.cpp have the same formulas, and doc/architecture.md explains them.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from . import band_features as bands
from .band_features import FEATURES, GRID_BANDS, GRID_SIDE, THUMBNAIL_BANDS, luma
from .band_net import BandNet
from .examples import Example, Operator, as_planes
from .pictures import Picture

SPREAD_REACHES = (2.0, 6.0, 20.0)  # in cells
_RAW_PLANES = [3, 3, 3, 1, 1, 1, 1, 1, len(GRID_BANDS) + 1, len(THUMBNAIL_BANDS)]
_SPLIT = [sum(_RAW_PLANES[:8]), len(THUMBNAIL_BANDS)]  # the coefficients, and the weights of the thumbnail's bands
SAMPLES_KEPT = 24576  # pixels of each pair, or 1.5 MB


def _sample(planes: Tensor, positions: Tensor) -> Tensor:
    return functional.grid_sample(planes, positions[:, None], padding_mode="border", align_corners=False)[:, :, 0]


def _spread(colour: Tensor, gates: Tensor) -> Tensor:
    """The screened Poisson solutions, on a torus, of the gated steps between cells, summed over the reaches.

    There is a gate per reach for the steps within the picture, then one for those that wrap round its edges.
    """
    height, width = colour.shape[2:]
    divergence = torch.zeros(())
    for axis in (-1, -2):
        inner, wrapping = (gates + gates.roll(-1, axis)).chunk(2, 1)
        gate = torch.cat([inner.narrow(axis, 0, colour.shape[axis] - 1), wrapping.narrow(axis, -1, 1)], axis)
        flow = gate[:, :, None] * (colour.roll(-1, axis) - colour)[:, None]
        divergence = divergence + flow - flow.roll(1, axis)
    down, across = torch.fft.fftfreq(height)[:, None], torch.fft.rfftfreq(width)
    laplacian = 4 - 2 * torch.cos(2 * torch.pi * down) - 2 * torch.cos(2 * torch.pi * across)
    reach = torch.tensor(SPREAD_REACHES)[:, None, None, None]
    response = (0.45 * reach / (1 + reach**2 * laplacian)).to(colour.device)
    return torch.fft.irfft2((torch.fft.rfft2(divergence) * response).sum(1), (height, width))


class BandModel(Operator):
    learning_rate = 8e-3

    def __init__(self, grey: bool = False, spread: bool = False) -> None:
        """A `grey` model sees colour but works on luma, so that its result has no tint at all.

        With `spread` the net also scales the steps between cells, and the change is integrated over the picture.
        """
        super().__init__()
        self.grey, self.spread = grey, spread
        outputs = sum(_RAW_PLANES) + (2 * len(SPREAD_REACHES) if spread else 0)
        self.net = BandNet(FEATURES, outputs).to(memory_format=torch.channels_last)

    def example(self, picture: Picture, target: Picture) -> Example:
        height, width = picture.shape[:2]
        moments = bands.thumbnail_moments(picture)
        index = torch.randint(height * width, (SAMPLES_KEPT,))
        positions = (torch.stack([(index % width + 0.5) / width, (index // width + 0.5) / height], 1) * 2 - 1)[None]
        colour, wanted = (torch.from_numpy(pixels).reshape(-1, 3)[index].T[None] for pixels in (picture, target))
        sampled = (_sample(bands.detail_band(moments, *band), positions) for band in THUMBNAIL_BANDS)
        details = [band[:, 3:] * colour - band[:, :3] for band in sampled]
        return Example(bands.cell_planes(moments).half(), positions, torch.cat([wanted, colour, *details], 1).half())

    def _tone(self, rgb: Tensor) -> Tensor:
        return luma(rgb) if self.grey else rgb

    def _grid_coefficients(self, planes: Tensor) -> Tensor:
        raw = self.net(planes[:, :FEATURES].contiguous(memory_format=torch.channels_last)).contiguous()
        # The net's zero padding shows it the borders, but must not print them on a blank picture.
        raw = torch.lerp(raw.mean((2, 3), keepdim=True), raw, planes[:, -1:])
        slope, luma_slope, offset, fine_gain, fine_limit, tone_gain, tone_width, tone_shift, coarse, fine, gates = (
            raw.split([*_RAW_PLANES, raw.shape[1] - sum(_RAW_PLANES)], 1)
        )
        # The net's slopes pivot on the cell's own colour, so that changing one does not shift the result.
        colour = (planes[:, :3] + 1) / 2
        middle, half_width = luma(colour) + 0.1 * tone_shift, (0.06 + 0.1 * tone_width).abs()
        offset = 0.25 * offset - slope * self._tone(colour) - luma_slope * luma(colour) - tone_gain * middle
        weighted = (coarse[:, :, None] * planes[:, FEATURES:-1].unflatten(1, (-1, 4))).sum(1)
        slope, offset = 1 + slope + weighted[:, 3:], offset - self._tone(weighted[:, :3])
        if self.spread:
            offset = offset + self._tone(_spread(colour, gates))
        limit = (0.03 + 0.1 * fine_limit).abs()
        low, high = middle - half_width, middle + half_width
        return torch.cat([slope, luma_slope, offset, fine_gain, limit, tone_gain, low, high, fine], 1)

    def _result(self, coefficients: Tensor, colour: Tensor, fine_detail: Tensor, weighted_bands: Tensor) -> Tensor:
        slope, luma_slope, offset, fine_gain, limit, tone_gain, low, high = coefficients.split(_RAW_PLANES[:8], 1)
        grey = luma(colour)
        linear = slope * self._tone(colour) + luma_slope * grey + offset + self._tone(weighted_bands)
        limited = fine_gain * fine_detail.clamp(-limit, limit) + tone_gain * grey.clamp(low, high)
        return self._tone(linear + limited).expand_as(colour)

    def forward(self, example: Example) -> tuple[Tensor, Tensor]:
        """Weights each band at the sampled pixels, which spares the thumbnail and is `run` to about a level."""
        coefficients, weights = _sample(self._grid_coefficients(example.planes), example.positions).split(_SPLIT, 1)
        target, colour, details = example.samples.split([3, 3, 3 * len(THUMBNAIL_BANDS)], 1)
        weighted = (weights[:, :, None] * details.unflatten(1, (-1, 3))).sum(1)
        return self._result(coefficients, colour, luma(details), weighted), target

    def run(self, picture: Picture) -> Tensor:
        def enlarged(planes: Tensor, like: Tensor) -> Tensor:
            return functional.interpolate(planes, like.shape[2:], mode="bilinear")

        colour, moments = as_planes(picture), bands.thumbnail_moments(picture)
        coefficients, weights = enlarged(self._grid_coefficients(bands.cell_planes(moments)), moments).split(_SPLIT, 1)
        models = torch.stack([bands.detail_band(moments, *band) for band in THUMBNAIL_BANDS], 1)
        weighted = enlarged((weights[:, :, None] * models).sum(1), colour)
        fine_detail = luma(colour) - enlarged(luma(moments), colour)
        return self._result(
            enlarged(coefficients, colour), colour, fine_detail, weighted[:, 3:] * colour - weighted[:, :3]
        )

    def small_net(self) -> nn.Module:
        return self.net

    def small_shape(self) -> tuple[int, int, int]:
        return FEATURES, GRID_SIDE, GRID_SIDE * 3 // 2

    def describe(self) -> dict[str, Any]:
        return {"architecture": "bands", "grey": int(self.grey), "spread": int(self.spread)}
