// Before and after the net of SVLRM's cell architecture, for which a square of pixels is one position of many planes.
// doc/model-format.md defines the planes, and train/ has their twin in PyTorch.
#include "linear_model.hpp"
#include "whole_pictures.hpp"

namespace generators {
namespace {

constexpr int block = 8;                 // pixels on a side of the squares whose means give the local statistics
constexpr float maxDepthContrast = 2.7f; // MAX_DEPTH_CONTRAST in train/

/// The planes of `frame`, which say what the net's answer is relative to.
enum FramePlane
{
    offsetUnit,
    slopeUnit,
    meanLuma
};

class CellFeatures : public WholeGenerator<CellFeatures>
{
public:
    GeneratorParam<bool> depth{"depth", false}, guided{"guided", false};

    Input<Buffer<float, 3>> source{"source"}, guide{"guide"}; // colours are BGR
    Input<Buffer<float, 3>> weight{"weight"};
    Input<bool> hasWeight{"hasWeight"};
    Input<Buffer<float, 2>> columnPhases{"columnPhases"}, rowPhases{"rowPhases"}; // (cosine and sine, cell)
    Input<float> setting{"setting"};
    Input<bool> keepsFlats{"keepsFlats"};          // where the source has no detail, the answer counts for nothing
    Output<Buffer<float, 3>> features{"features"}; // (x, y, plane); covers the pictures, which are mirrored to fit
    Output<Buffer<float, 3>> frame{"frame"};

    void generate()
    {
        const Vector depthPlane{extended(source, 0)};
        const Split own = depth ? split(depthPlane, 0.005f) : split(opponent(source), 0);
        const Split other = guided ? split(opponent(guide), depth ? 0.03f : 0) : own;

        Vector pixels = own.detail, blocks;
        if (guided)
            pixels.append_range(other.detail);
        if (depth)
        {
            pixels.push_back(select(hasWeight, 1 - extended(weight, 0), 0.0f));
            blocks = {min(own.contrast, maxDepthContrast), other.contrast};
        }
        else
            blocks = {own.brightness};
        if (guided)
            blocks.push_back(other.brightness);

        const Func perPixel = wholePlanes(pixels), enlargedBlocks = enlarge(wholePlanes(blocks), block / cell());
        Vector cells = vectorOf(static_cast<int>(blocks.size()), [&](int i) { return enlargedBlocks(x, i, y); });
        if (depth)
            cells.insert(cells.end(), {columnPhases(0, x), columnPhases(1, x), rowPhases(0, y), rowPhases(1, y)});
        cells.emplace_back(setting);
        const Func perCell = wholePlanes(cells);

        const int side = cell(), count = side * side * static_cast<int>(pixels.size());
        const Expr k = min(c, count - 1);
        features(x, y, c) =
            select(c < count, perPixel(side * x + k % side, k / (side * side), side * y + k / side % side),
                   perCell(x, clamp(c - count, 0, static_cast<int>(cells.size()) - 1), y));
        const Expr unit = select(keepsFlats, max(own.unit - 0.005f, 0.0f), own.unit);
        frame(x, c, y) = mux(c, {unit, unit / other.unit, other.firstMean});

        startAtOrigin(source, guide, weight, columnPhases, rowPhases, features, frame);
        computeWhole(features);
        computeWhole(frame, 3);
    }

private:
    /// Planes as a local mean and the detail about it.
    struct Split
    {
        Vector detail;             // per pixel, over the unit
        Expr unit, firstMean;      // per pixel
        Expr brightness, contrast; // per block
    };

    int cell() const { return depth ? 4 : 2; }

    /// Repeating the last pixel would draw noise out into streaks, which the net would take for fine structure.
    Expr extended(const Input<Buffer<float, 3>>& picture, int channel)
    {
        const auto mirrored = [](const Expr& at, const Expr& last) { return clamp(2 * last + 1 - at, 0, last); };
        const Expr right = picture.dim(0).max(), bottom = picture.dim(2).max();
        return picture(select(x > right, mirrored(x, right), columnWithin(picture, x)), channel,
                       min(y, mirrored(y, bottom)));
    }

    Vector opponent(const Input<Buffer<float, 3>>& bgr)
    {
        const Vector rgb = vectorOf(3, [&](int i) { return extended(bgr, 2 - i); });
        return {luma(rgb), rgb[2] - luma(rgb), rgb[0] - luma(rgb)};
    }

    /// With a `floor` the unit is the local deviation, which never falls under it. Otherwise it is fixed.
    Split split(const Vector& values, float floor)
    {
        const int count = static_cast<int>(values.size());
        const Func planes = wholePlanes(values), blockMean = around(planes), mean = enlarge(blockMean, block);
        Split result{vectorOf(count, [&](int i) { return planes(x, i, y) - mean(x, i, y); }), 0.1f, mean(x, 0, y),
                     2 * blockMean(x, 0, y) - 1, Expr()};
        if (floor > 0)
        {
            Func energy("energy"), deviation("deviation");
            energy(x, c, y) = dot(result.detail, result.detail);
            deviation(x, c, y) = sqrt(around(energy)(x, c, y) + floor * floor);
            computeWhole(deviation);
            result.unit = enlarge(deviation, block)(x, 0, y);
            result.contrast = log(deviation(x, 0, y) / floor) / 2;
        }
        const Expr gain = 1 / result.unit;
        for (Expr& plane : result.detail)
            plane *= gain;
        return result;
    }

    Expr withinBlocks(const Expr& at, int axis) const
    {
        return clamp(at, 0, features.dim(axis).extent() / (block / cell()) - 1);
    }

    /// Block means under a 5x5 binomial.
    Func around(const Func& planes)
    {
        const RDom within(0, block);
        const auto binomial = [](const auto& tap) {
            return (tap(-2) + tap(2) + 4 * (tap(-1) + tap(1)) + 6 * tap(0)) * (1.0f / (16 * block));
        };
        Func rows("rows"), blocks("blocks"), across("across"), blurred("blurred");
        rows(x, c, y) = sum(planes(x, c, block * y + within));
        blocks(x, c, y) = sum(rows(block * x + within, c, y));
        across(x, c, y) = binomial([&](int d) { return blocks(withinBlocks(x + d, 0), c, y); });
        blurred(x, c, y) = binomial([&](int d) { return across(x, c, withinBlocks(y + d, 1)); });
        for (const Func& stage : {rows, blocks, across, blurred})
            computeWhole(stage);
        return blurred;
    }

    Func enlarge(const Func& blocks, int factor)
    {
        Func wide("wide"), enlarged("enlarged");
        wide(x, c, y) = enlargedBy(factor, x, [&](const Expr& i) { return blocks(withinBlocks(i, 0), c, y); });
        enlarged(x, c, y) = enlargedBy(factor, y, [&](const Expr& j) { return wide(x, c, withinBlocks(j, 1)); });
        computeWhole(wide);
        return enlarged;
    }
};

/// Alpha and beta for each channel of the source, from the net's answer.
class CellMaps : public WholeGenerator<CellMaps>
{
public:
    GeneratorParam<bool> depth{"depth", false};

    Input<Buffer<float, 3>> net{"net"}; // (x, y, plane)
    Input<Buffer<float, 3>> frame{"frame"}, source{"source"};
    Input<Buffer<float, 2>> mixing{"mixing"}; // (the net's colour plane, channel)
    Output<Buffer<float, 3>> alpha{"alpha"}, beta{"beta"};

    void generate()
    {
        const int side = depth ? 4 : 2, planes = depth ? 1 : 3;
        Func answer("answer");
        answer(x, c, y) = net(x / side, y / side, (c * side + y % side) * side + x % side);
        const auto mixed = [&](int first) {
            return dot(vectorOf(planes, [&](int i) { return mixing(i, c); }),
                       vectorOf(planes, [&](int i) { return answer(x, first + i, y); }));
        };
        const Expr slope = mixed(0) * frame(x, slopeUnit, y);
        alpha(x, c, y) = slope;
        beta(x, c, y) = source(x, c, y) + mixed(planes) * frame(x, offsetUnit, y) - slope * frame(x, meanLuma, y);

        startAtOrigin(net, frame, source, mixing, alpha, beta);
        computeWhole(alpha);
        computeWhole(beta);
        if (onGpu())
            return computeWhole(answer);
        // Whole cells at a time turn the gather into a shuffle.
        Var inCell("inCell");
        answer.compute_root().bound(x, 0, net.dim(0).extent() * side).split(x, x, inCell, side).unroll(inCell);
        answer.vectorize(x, 4, TailStrategy::RoundUp).parallel(y, 16, TailStrategy::GuardWithIf);
    }
};

} // namespace
} // namespace generators

HALIDE_REGISTER_GENERATOR(generators::CellFeatures, cell_features)
HALIDE_REGISTER_GENERATOR(generators::CellMaps, cell_maps)
