// On a GPU: between the caller's pixels and float planes, their range, and resampling.
#include "value_range.hpp"
#include "whole_pictures.hpp"

namespace generators {
namespace {

/// planes = (pixels - centre) * scale, with a centre per channel.
class GpuUnpack : public WholeGenerator<GpuUnpack>
{
public:
    Input<Buffer<void, 3>> pixels{"pixels"};
    Input<Buffer<float, 1>> centre{"centre"};
    Input<float> scale{"scale"};
    Output<Buffer<float, 3>> planes{"planes"};

    void generate()
    {
        planes(x, c, y) = (cast<float>(pixels(x, c, y)) - centre(c)) * scale;
        haveAnyLayout(pixels, planes);
        computeWhole(planes);
    }
};

class GpuPack : public WholeGenerator<GpuPack>
{
public:
    Input<Buffer<float, 3>> planes{"planes"};
    Output<Buffer<void, 3>> pixels{"pixels"};

    void generate()
    {
        pixels(x, c, y) = toSample(pixels.type(), planes(x, c, y));
        haveAnyLayout(planes, pixels);
        computeWhole(pixels);
    }
};

/// Totals (position, 4 * channel + statistic, strip), as fold_range gives them for each strip of rows. Columns a whole
/// number of the totals' width apart share a position.
class GpuFoldRange : public WholeGenerator<GpuFoldRange>
{
public:
    Input<Buffer<void, 3>> pixels{"pixels"};
    Input<Buffer<float, 3>> confidence{"confidence"};
    Input<int> limitBits{"limitBits"}; // see withSample
    Output<Buffer<float, 3>> totals{"totals"};

    void generate()
    {
        const Expr width = pixels.dim(0).extent(), height = pixels.dim(2).extent();
        const Expr period = totals.dim(0).extent(), strips = totals.dim(2).extent();
        // Each row is folded by threads of its own, and then the rows of each strip.
        const RDom step(0, (width + period - 1) / period);
        const Expr column = step * period + x, within = min(column, width - 1);
        Func running("running"), row("row"), strip("strip");
        running(x, c, y) = Tuple(noSamples());
        const Vector folded = withSample(Tuple(running(x, c, y)).as_vector(), pixels(within, c, y),
                                         confidence(within, 0, y) > 0, limitBits);
        running(x, c, y) = select(column < width, Tuple(folded), Tuple(running(x, c, y)));
        row(x, c, y) = running(x, c, y);

        const auto firstRow = [&](const Expr& index) { return cast<int>(cast<int64_t>(height) * index / strips); };
        const RDom down(0, (height + strips - 1) / strips);
        const Expr at = firstRow(y) + down;
        const Tuple added = row(x, c, clamp(at, 0, height - 1));
        strip(x, c, y) = Tuple(noSamples());
        const Tuple before = strip(x, c, y);
        strip(x, c, y) = select(
            at < firstRow(y + 1),
            Tuple(min(before[0], added[0]), max(before[1], added[1]), before[2] + added[2], before[3] + added[3]),
            before);
        totals(x, c, y) = mux(c % 4, Tuple(strip(x, c / 4, y)));

        haveAnyLayout(pixels, confidence, totals);
        computeWhole(row);
        computeWhole(totals);
    }
};

/// Separable resampling by the caller's taps. Planes past the picture's channels get the means of their squares.
class GpuResample : public WholeGenerator<GpuResample>
{
public:
    Input<Buffer<void, 3>> pixels{"pixels"};
    Input<float> scale{"scale"};
    Input<Buffer<int, 1>> firstColumn{"firstColumn"}, firstRow{"firstRow"};
    Input<Buffer<float, 2>> columnWeights{"columnWeights"}, rowWeights{"rowWeights"}; // (tap, result), zero padded
    Output<Buffer<float, 3>> planes{"planes"};

    void generate()
    {
        const Expr channels = pixels.dim(1).extent();
        const RDom down(0, rowWeights.dim(0).extent()), across(0, columnWeights.dim(0).extent());
        // A tap of no weight must not bring in a NaN.
        const auto weighted = [](const Expr& weight, const Expr& value) {
            return select(weight != 0, weight * value, 0.0f);
        };
        const Expr channel = clamp(select(c < channels, c, c - channels), 0, channels - 1);
        const Expr value = cast<float>(normalizeMarker(pixels(x, channel, rowWithin(pixels, firstRow(y) + down))));
        Func rows("rows");
        // Scaling after the sum, as sum_rows does, keeps integer samples exact and a flat area's variance at zero.
        rows(x, c, y) = sum(weighted(rowWeights(down, y), select(c < channels, value, value * value))) *
                        select(c < channels, scale, scale * scale);
        const Expr column = clamp(firstColumn(x) + across, 0, pixels.dim(0).max());
        planes(x, c, y) = sum(weighted(columnWeights(across, x), rows(column, c, y)));

        haveAnyLayout(pixels, planes);
        computeWhole(rows);
        computeWhole(planes);
    }
};

/// Plane 0 is a weight, and the others samples. Multiplies them by it, after zeroing it where one is missing; or
/// with `undo` divides, which gives NaN where the weight is zero.
class GpuPremultiply : public WholeGenerator<GpuPremultiply>
{
public:
    Input<Buffer<float, 3>> planes{"planes"};
    Input<bool> undo{"undo"};
    Output<Buffer<float, 3>> products{"products"};

    void generate()
    {
        const RDom channel(1, planes.dim(1).extent() - 1);
        Func weight("weight");
        weight(x, y) = minimum(select(isValidSample(planes(x, channel, y)), planes(x, 0, y), 0.0f));
        const Expr w = weight(x, y);
        const Expr product = select(c == 0, w, w <= 0, 0.0f, undo, planes(x, c, y) / w, planes(x, c, y) * w);
        products(x, c, y) = selectOrNan(c == 0 || w > 0 || !undo, product);

        startAtOrigin(planes, products);
        computeWhole(weight);
        computeWhole(products);
    }
};

} // namespace
} // namespace generators

HALIDE_REGISTER_GENERATOR(generators::GpuUnpack, gpu_unpack)
HALIDE_REGISTER_GENERATOR(generators::GpuPack, gpu_pack)
HALIDE_REGISTER_GENERATOR(generators::GpuFoldRange, gpu_fold_range)
HALIDE_REGISTER_GENERATOR(generators::GpuResample, gpu_resample)
HALIDE_REGISTER_GENERATOR(generators::GpuPremultiply, gpu_premultiply)
