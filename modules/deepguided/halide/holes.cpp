// Holes in a depth map. "Weighted" planes are a value, which is 0 in a hole, and its weight from 0 to 1.
#include "whole_pictures.hpp"

#include <cfloat>

namespace generators {
namespace {

class WeighDepth : public WholeGenerator<WeighDepth>
{
public:
    Input<Buffer<float, 3>> depth{"depth"}, confidence{"confidence"};
    Input<bool> hasConfidence{"hasConfidence"}, zeroIsHole{"zeroIsHole"};
    Output<Buffer<float, 3>> weighted{"weighted"};

    void generate()
    {
        const Expr value = depth(x, 0, y), trust = select(hasConfidence, confidence(x, 0, y), 1.0f);
        const Expr counts = isValidSample(value) && (value != 0 || !zeroIsHole) && trust > 0;
        weighted(x, c, y) = select(counts, mux(c, {value, min(trust, 1.0f)}), 0.0f);
        startAtOrigin(depth, confidence, weighted);
        computeWhole(weighted, 2);
    }
};

/// The weighted mean of each 2x2 block, with the sum of their weights up to 1.
class HalveWeighted : public WholeGenerator<HalveWeighted>
{
public:
    Input<Buffer<float, 3>> fine{"fine"};
    Output<Buffer<float, 3>> coarse{"coarse"};

    void generate()
    {
        const Expr column = columnWithin(fine, x), row = rowWithin(fine, y);
        const Expr weight = select(x <= fine.dim(0).max() && y == row, likely(fine(column, 1, row)), 0.0f);
        const Func terms = wholePlanes({fine(column, 0, row) * weight * 0.25f, weight});
        const auto total = [&](int k) {
            return terms(2 * x, k, 2 * y) + terms(2 * x + 1, k, 2 * y) + terms(2 * x, k, 2 * y + 1) +
                   terms(2 * x + 1, k, 2 * y + 1);
        };
        coarse(x, c, y) = mux(c, {total(0) / max(total(1), 1e-30f) * 4, min(total(1), 1.0f)});
        startAtOrigin(fine, coarse);
        computeWhole(coarse, 2);
    }
};

/// Blends each value, by its weight, with the filled map of half the size; then (value - centre) * scale.
class FillFromHalf : public WholeGenerator<FillFromHalf>
{
public:
    Input<Buffer<float, 3>> fine{"fine"}, half{"half"};
    Input<int> left{"left"}, top{"top"}; // where `fine` starts in the whole map
    Input<float> centre{"centre"}, scale{"scale"};
    Output<Buffer<float, 3>> filled{"filled"};

    void generate()
    {
        Func wide("wide");
        wide(x, y) = enlargedBy(
            2, x + left, [&](const Expr& i) { return half(clamp(i, 0, half.dim(0).max()), 0, rowWithin(half, y)); });
        const Expr around = enlargedBy(2, y + top, [&](const Expr& j) { return wide(x, j); });
        const Expr value = fine(x, 0, y), weight = fine(x, 1, y);
        filled(x, c, y) = (select(weight >= 1, value, around + weight * (value - around)) - centre) * scale;
        startAtOrigin(fine, half, filled);
        computeWhole(wide);
        computeWhole(filled, 1);
    }
};

/// 1 for each sample whose centre is within `distance` of the square of one that has weight, otherwise 0.
class WithinReach : public WholeGenerator<WithinReach>
{
public:
    Input<Buffer<float, 3>> weighted{"weighted"};
    Input<int> left{"left"}, top{"top"};                   // where the result starts in `weighted`
    Input<float> pitchX{"pitchX"}, pitchY{"pitchY"};       // the size of a sample
    Input<float> distance{"distance"};                     // in the same unit
    Input<int> samplesX{"samplesX"}, samplesY{"samplesY"}; // how far that reaches
    Output<Buffer<float, 3>> reached{"reached"};

    void generate()
    {
        const RDom i(-samplesX, 2 * samplesX + 1), j(-samplesY, 2 * samplesY + 1);
        const auto squared = [](const Expr& steps, const Expr& pitch) {
            const Expr gap = max(cast<float>(abs(steps)) - 0.5f, 0.0f) * pitch;
            return gap * gap;
        };
        Func down("down");
        const Expr weight = weighted(columnWithin(weighted, x + left), 1, rowWithin(weighted, y + top + j));
        down(x, y) = minimum(select(weight > 0, squared(j, pitchY), FLT_MAX / 2));
        reached(x, c, y) = select(minimum(down(x + i, y) + squared(i, pitchX)) <= distance * distance, 1.0f, 0.0f);
        startAtOrigin(weighted, reached);
        computeWhole(down);
        computeWhole(reached, 1);
    }
};

} // namespace
} // namespace generators

HALIDE_REGISTER_GENERATOR(generators::WeighDepth, weigh_depth)
HALIDE_REGISTER_GENERATOR(generators::HalveWeighted, halve_weighted)
HALIDE_REGISTER_GENERATOR(generators::FillFromHalf, fill_from_half)
HALIDE_REGISTER_GENERATOR(generators::WithinReach, within_reach)
