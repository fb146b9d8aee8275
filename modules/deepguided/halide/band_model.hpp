// The architecture of the shipped operators; doc/architecture.md explains it, and train/ has its twin in PyTorch.
#pragma once

#include "linear_model.hpp"

namespace generators {

/// Thumbnail pixels on a side of a grid cell.
constexpr int cellSide = 4;

/// What a guided filter would take out of the picture. A huge eps makes that filter a plain blur.
struct Band
{
    int radius;
    float eps;
};

constexpr Band thumbnailBands[] = {{0, 1e3f}, {0, 3e-4f}, {0, 3e-3f}, {1, 1e3f}, {1, 4e-4f}, {1, 4e-3f}, {3, 2e-3f}};
constexpr Band gridBands[] = {{1, 3e-3f}, {4, 2e-2f}};

/// Planes per cell: the net's input, then four for each grid band and for the band about the mean colour, and last
/// the picture's variety: 0 if it is blank, and 1 from a contrast of a few levels up.
constexpr int featurePlanes = 24, cellPlanes = featurePlanes + 4 * (std::size(gridBands) + 1) + 1;

/// The planes that the full-size pass enlarges. The first three entries have one each for R, G and B.
enum BandPlane
{
    slope = 0,
    lumaSlope = 3,
    offset = 6,
    fineGain = 9,
    fineLimit,
    toneGain,
    toneLow,
    toneHigh,
    baseLuma,
    bandModelPlanes
};

/// Linear in the pixel's colour and luma, plus two limited terms: the luma's finest detail, and a range of tones.
/// `shared` is given each value that the channels have in common, and returns its stand-in.
inline Vector applyBandModel(
    const Vector& p, const Vector& rgb,
    const std::function<Expr(const Expr&)>& shared = [](const Expr& value) { return value; })
{
    const Expr grey = shared(luma(rgb));
    const Expr limited = shared(p[fineGain] * clamp(grey - p[baseLuma], -p[fineLimit], p[fineLimit]) +
                                p[toneGain] * clamp(grey, p[toneLow], p[toneHigh]));
    return vectorOf(3, [&](int c) {
        return applyLinearModel({p[slope + c], p[lumaSlope + c], p[offset + c] + limited}, {rgb[c], grey});
    });
}

/// "Moments" are four local means: R, G, B, and the luma of their squares. The inputs are BGR planes (x, channel, y).
inline Vector momentsAt(const Func& means, const Func& squares, const Expr& x, const Expr& y)
{
    return {means(x, 2, y), means(x, 1, y), means(x, 0, y), luma(squares(x, 2, y), squares(x, 1, y), squares(x, 0, y))};
}

inline Expr variance(const Vector& moments)
{
    return max(moments[3] - luma(vectorOf(3, [&](int c) { return moments[c] * moments[c]; })), 0.0f);
}

/// From a window's mean moments, the band's (base R, G, B, gain). At a pixel of colour I the band is gain * I - base.
inline Vector bandModel(const Vector& moments, float eps)
{
    const Expr gain = eps / (variance(moments) + eps);
    return {gain * moments[0], gain * moments[1], gain * moments[2], gain};
}

/// The mean of a tuple over a small square, with the edge pixels repeated.
struct SmallBlur
{
    SmallBlur(const Func& input, int radius, const Expr& width, const Expr& height, const Var& x, const Var& y,
              int vector)
    {
        const auto mean = [&](const auto& tap) {
            return Tuple(vectorOf(input.outputs(), [&](int c) {
                Expr total = tap(-radius)[c];
                for (int d = 1 - radius; d <= radius; ++d)
                    total += tap(d)[c];
                return total * (1.0f / static_cast<float>(2 * radius + 1));
            }));
        };
        // The rim is filled afterwards, since clamping x would turn the loads into gathers.
        const RDom inside(0, (width + vector - 1) / vector * vector), rim(1, radius);
        down(x, y) = Tuple(Vector(input.outputs(), undef<float>()));
        down(inside, y) = mean([&](int d) { return input(inside, clamp(y + d, 0, height - 1)); });
        down(-rim, y) = down(0, y);
        down(width - 1 + rim, y) = down(width - 1, y);
        down.update(0).vectorize(inside, vector);
        down.update(1).unroll(rim);
        down.update(2).unroll(rim);
        result(x, y) = mean([&](int d) { return down(x + d, y); });
    }

    Func down{"down"}, result{"blurred"};
};

} // namespace generators
