// Separable shrinking, a row at a time. The caller works out the taps, so any ratio is served.
#include "buffers.hpp"

namespace generators {
namespace {

/// The weighted sum of some rows of samples, in plane 0, and with `squares` that of their squares, in plane 1.
class SumRows : public Generator<SumRows>
{
public:
    GeneratorParam<bool> squares{"squares", false};

    Input<Buffer<void, 2>> samples{"samples"};
    Input<Buffer<float, 1>> weights{"weights"};
    Input<float> scale{"scale"}; // of the samples
    Output<Buffer<float, 2>> sums{"sums"};

    void generate()
    {
        Var x("x"), k("k");
        const RDom row(0, weights.dim(0).extent());
        const Expr value = toReal(Float(32), squares ? Expr(samples(x, row)) : normalizeMarker(samples(x, row)));
        const Expr term = weights(row) * value;
        Func running("running");
        running(x) = {0.0f, 0.0f};
        running(x) = {running(x)[0] + term, squares ? running(x)[1] + term * value : 0.0f};
        sums(x, k) = mux(k, {running(x)[0] * scale, running(x)[1] * (scale * scale)});

        startAtOrigin(samples, weights, sums);
        const int vector = 4 * natural_vector_size<float>();
        sums.bound(k, 0, squares ? 2 : 1).reorder(k, x).unroll(k);
        sums.specialize(sums.dim(0).extent() >= vector).vectorize(x, vector, TailStrategy::ShiftInwards);
        running.compute_at(sums, x).store_in(MemoryType::Stack);
        running.specialize(sums.dim(0).extent() >= vector).vectorize(x);
        running.update().specialize(sums.dim(0).extent() >= vector).vectorize(x);
        running.update()
            .specialize(sums.dim(0).extent() >= vector)
            .prefetch(samples, row, row, samples.dim(1).extent(), PrefetchBoundStrategy::NonFaulting);
    }
};

/// Shrinks a row four samples at a time: four channels of a pixel into as many planes, or if `planar` four taps of one
/// plane. It reads four whatever the channel count, so the row must be padded.
class SumSpans : public Generator<SumSpans>
{
public:
    GeneratorParam<bool> planar{"planar", false};

    Input<Buffer<float, 1>> row{"row"};
    Input<int> step{"step"};                    // samples from pixel to pixel
    Input<Buffer<int, 1>> first{"first"};       // each result's first pixel
    Input<Buffer<float, 2>> weights{"weights"}; // (tap, x), padded with zeros to a multiple of four taps
    Input<int> taps{"taps"};
    Output<Buffer<float, 2>> planes{"planes"};

    void generate()
    {
        Var x("x"), c("c"), block("block");
        const RDom r(0, planar ? (taps + 3) / 4 : Expr(taps));
        const Expr start = planar ? first(x) + 4 * r : (first(x) + r) * step, tap = planar ? 4 * r + c : Expr(r);
        Func running("running"), pixel("pixel");
        running(c, x) = 0.0f;
        running(c, x) += weights(tap, x) * row(unsafe_promise_clamped(start, 0, row.dim(0).extent() - 4) + c);
        pixel(c, x) = running(c, x);
        planes(x, c) =
            planar ? pixel(0, x) + pixel(1, x) + pixel(2, x) + pixel(3, x) : pixel(unsafe_promise_clamped(c, 0, 3), x);

        startAtOrigin(row, first, weights, planes);
        planes.vectorize(x, lanes, TailStrategy::RoundUp);
        // Eight pixels at once keep the multiply-add units busy.
        pixel.compute_root().bound(c, 0, 4).vectorize(c).split(x, block, x, 8, TailStrategy::RoundUp).unroll(x);
        running.compute_at(pixel, block).vectorize(c).unroll(x);
        running.update().reorder(c, x, r).vectorize(c).unroll(x);
    }
};

/// Multiplies samples by their weights before a sum that skips holes, or with `undo` divides by them after it,
/// which gives NaN where the weight is zero.
class Premultiply : public Generator<Premultiply>
{
public:
    GeneratorParam<bool> undo{"undo", false};

    Input<Buffer<float, 2>> samples{"samples"};
    Input<Buffer<float, 1>> weight{"weight"};
    Output<Buffer<float, 2>> products{"products"};

    void generate()
    {
        Var x("x"), k("k");
        products(x, k) = undo ? selectOrNan(weight(x) > 0, samples(x, k) / weight(x))
                              : select(weight(x) > 0, samples(x, k) * weight(x), 0.0f);
        startAtOrigin(samples, weight, products);
        products.vectorize(x, lanes, TailStrategy::RoundUp);
    }
};

} // namespace
} // namespace generators

HALIDE_REGISTER_GENERATOR(generators::SumRows, sum_rows)
HALIDE_REGISTER_GENERATOR(generators::SumSpans, sum_spans)
HALIDE_REGISTER_GENERATOR(generators::Premultiply, premultiply)
