"""The small net of the band architecture."""

import torch
from torch import Tensor, nn

from .guided_layers import AdaptiveNorm


def _conv(inputs: int, outputs: int, size: int = 1, stride: int = 1, normalise: bool = False) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, size, stride, padding=1 if size == 3 else 0)
    return nn.Sequential(conv, *([AdaptiveNorm(outputs)] if normalise else []), nn.LeakyReLU(0.1))


class BandNet(nn.Module):
    """Cell features to raw coefficients: a small U-Net that also sees the whole picture's mean and extremes."""

    def __init__(self, features: int, outputs: int) -> None:
        super().__init__()
        w0, w1, w2, w3 = 16, 32, 32, 48
        self.down = nn.ModuleList(
            [
                _conv(features, w0),
                nn.Sequential(_conv(w0, w1, 2, 2), _conv(w1, w1, 3)),
                nn.Sequential(_conv(w1, w2, 2, 2), _conv(w2, w2, 3, normalise=True)),
                nn.Sequential(_conv(w2, w3, 2, 2), _conv(w3, w3, 3, normalise=True), _conv(w3, w3, 3)),
            ]
        )
        self.mean, self.peak = nn.AdaptiveAvgPool2d(1), nn.AdaptiveMaxPool2d(1)
        self.whole = nn.Sequential(_conv(2 * w1, 64), _conv(64, 64))
        self.gains = nn.ModuleList(nn.Conv2d(64, width, 1) for width in (w3, w1, 32))
        self.narrow = nn.ModuleList([nn.Conv2d(w1, w0, 1), nn.Conv2d(w2, w1, 1), nn.Conv2d(w3, w2, 1)])
        self.enlarge = nn.Upsample(scale_factor=2.0)
        coarse = nn.Sequential(_conv(w2, w2, 3, normalise=True), _conv(w2, w2, 3))
        self.up = nn.ModuleList([_conv(w0, w0), _conv(w1, w1, 3), coarse])
        self.mix = _conv(w0 + features, 32)
        self.head = nn.Conv2d(32, outputs, 1)
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d) and layer.bias is not None:
                is_gain = any(layer is gain for gain in self.gains)
                nn.init.kaiming_normal_(layer.weight, a=0.3)
                nn.init.constant_(layer.bias, 1 if is_gain else 0)
                if is_gain or layer is self.head:  # the untrained model changes nothing
                    nn.init.zeros_(layer.weight)

    def forward(self, features: Tensor) -> Tensor:
        x0 = self.down[0](features)
        x1 = self.down[1](x0)
        x2 = self.down[2](x1)
        whole = self.whole(torch.cat([self.mean(x1), self.peak(x1)], 1))
        x = self.down[3](x2) * self.gains[0](whole)
        x = self.up[2](x2 + self.enlarge(self.narrow[2](x)))
        x = self.up[1](x1 + self.enlarge(self.narrow[1](x))) * self.gains[1](whole)
        x = self.up[0](x0 + self.enlarge(self.narrow[0](x)))
        return self.head(self.mix(torch.cat([x, features], 1)) * self.gains[2](whole))
