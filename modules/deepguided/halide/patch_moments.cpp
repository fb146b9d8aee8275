// The picture's statistics that normalise the guidance net. Its first layer is linear, so the mean and covariance of
// that layer's input give every hidden unit's mean and variance, and no hidden plane is ever stored.
#include "guidance_net.hpp"

namespace generators {
namespace {

/// The sums of the products of patchAt's values, with a 1 appended to them, over `width` columns of a few rows.
class PatchMoments : public Generator<PatchMoments>
{
public:
    GeneratorParam<int> size{"size", 1, 1, 3};

    Input<Buffer<float, 3>> colour{"colour"}; // padded to whole blocks
    Input<int> width{"width"};
    Output<Buffer<float, 2>> sums{"sums"};

    void generate()
    {
        Var x("x"), y("y"), i("i"), j("j"), lane("lane"), left("left"), right("right");
        const int count = 3 * size * size + 1, vector = natural_vector_size<float>(), rim = size - 1;
        Vector patch = patchAt(colour, size, x, y);
        patch.emplace_back(1.0f);
        Func value("value"), running("running");
        value(x, i, y) = select(x < width, mux(i, patch), 0.0f);

        const RDom r(0, (width + vector - 1) / vector, 0, colour.dim(2).extent() - rim), across(0, vector);
        const Expr column = r.x * vector + lane;
        running(lane, i, j) = 0.0f;
        running(lane, i, j) += value(column, i, r.y) * value(column, j, r.y);
        sums(i, j) = sum(running(across, i, j));

        startAtOrigin(colour, sums);
        sums.bound(i, 0, count).bound(j, 0, count).tile(i, j, left, right, i, j, 4, 4);
        running.compute_at(sums, left).vectorize(lane).unroll(i).unroll(j);
        running.update().reorder(lane, i, j, r.x, r.y).vectorize(lane).unroll(i).unroll(j);
        if (size > 1)
            value.compute_root().vectorize(x, vector, TailStrategy::RoundUp).unroll(i);
    }
};

} // namespace
} // namespace generators

HALIDE_REGISTER_GENERATOR(generators::PatchMoments, patch_moments)
