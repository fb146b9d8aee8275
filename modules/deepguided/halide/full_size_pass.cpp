// The one pass over the full-size picture: enlarge the coefficients, make the guide, multiply, add and round.
// A call covers a few rows between two rows of coefficients (src/enlarge.hpp), in whole blocks of 64 columns.
#include "band_model.hpp"
#include "guidance_net.hpp"
#include "operator_pixel.hpp"
#include "window_model.hpp"

namespace generators {
namespace {

constexpr int blockWidth = 64, maxRows = 9; // enlargedBlock and enlargedHeight in src/enlarge.hpp

template <typename T>
class FullSizePass : public Generator<T>
{
public:
    GeneratorInput<Buffer<float, 3>> small{"small"};     // (x, plane, y): the rows above and below
    GeneratorInput<Buffer<int, 1>> first{"first"};       // per block of `lanes` columns, its first small column
    GeneratorInput<Buffer<float, 3>> weights{"weights"}; // (lane, small column from that one, block)
    GeneratorInput<Buffer<float, 1>> blend{"blend"};     // per row, the share of the row below

protected:
    /// Enlarges the given planes bilinearly. A block is a weighted sum of a few small columns, which takes broadcasts
    /// and no gather.
    Vector coefficients(const Vector& planes)
    {
        const int count = static_cast<int>(planes.size());
        const Expr taps = weights.dim(1).extent();
        const RDom tap(0, taps);
        const Expr at = unsafe_promise_clamped(first(x / lanes), 0, small.dim(0).extent() - taps) + tap;
        stretched(x, k, c) = Tuple(Vector(count, 0.0f));
        stretched(x, k, c) = Tuple(vectorOf(count, [&](int i) {
            return stretched(x, k, c)[i] + weights(x % lanes, tap, x / lanes) * small(at, planes[i], k);
        }));
        column(x, c) = Tuple(vectorOf(2 * count, [&](int i) {
            return i < count ? Expr(stretched(x, 0, c)[i])
                             : stretched(x, 1, c)[i - count] - stretched(x, 0, c)[i - count];
        }));
        const Expr group = perChannel ? Expr(c) : Expr(0);
        return vectorOf(count, [&](int i) { return column(x, group)[i] + blend(y) * column(x, group)[count + i]; });
    }

    Vector coefficients(int count)
    {
        return coefficients(vectorOf(count, [](int i) { return i; }));
    }

    /// Has `consumer` walk down strips of `width` columns, so that their coefficients are enlarged once for all rows.
    void scheduleStrips(Func consumer, int width)
    {
        startAtOrigin(small, first, weights, blend);
        weights.dim(1).set_stride(lanes);
        consumer.split(x, strip, x, width, TailStrategy::RoundUp).reorder(x, y, strip).vectorize(x);
        Var block("block");
        column.compute_at(consumer, strip).split(x, block, x, lanes, TailStrategy::RoundUp).vectorize(x);
        stretched.compute_at(column, block).vectorize(x).unroll(k).update().vectorize(x).unroll(k);
    }

    bool perChannel = false; // the planes depend on the result's channel
    Var x{"x"}, c{"c"}, y{"y"}, k{"k"}, strip{"strip"};
    Func stretched{"stretched"}, column{"column"};
};

/// A photo operator on grey, BGR or BGRA pixels. The source and the destination may be the same memory.
template <typename T>
class OperatorPass : public FullSizePass<T>
{
public:
    GeneratorParam<int> channels{"channels", 3, 1, 4};

    GeneratorInput<Buffer<void, 3>> source{"source"};
    GeneratorInput<float> strength{"strength"};

protected:
    using FullSizePass<T>::x, FullSizePass<T>::c, FullSizePass<T>::y;

    /// The RGB colour at (x, y), in the source's own units.
    Vector colour()
    {
        return vectorOf(3, [&](int i) { return sample(channels == 1 ? 0 : 2 - i); });
    }

    Vector unitColour()
    {
        return vectorOf(3, [&](int i) { return colour()[i] * (1 / whiteLevel(source.type())); });
    }

    /// Has a value that all three channels use computed once.
    Expr shared(const Expr& value)
    {
        Func once("shared");
        once(x, y) = value;
        once.compute_at(pixel, y).vectorize(x);
        return once(x, y);
    }

    /// Clamps the operator's RGB answer, in the source's units, blends it with the source and stores it, `width` pixels
    /// at a time.
    void finish(GeneratorOutput<Buffer<void, 3>>& result, const Vector& rgb, int width)
    {
        const Type type = source.type();
        Vector answer = clampedBgr(rgb, type);
        if (channels == 1)
            answer = {luma(answer[2], answer[1], answer[0])};
        for (size_t i = 0; i < answer.size(); ++i)
            answer[i] = blendedSample(answer[i], sample(static_cast<int>(i)), strength, type);
        pixel(x, y) = Tuple(answer);
        Vector stored = channels == 1 ? Vector{pixel(x, y)} : Tuple(pixel(x, y)).as_vector();
        if (channels == 4)
            stored.push_back(planar(x, 3, y));
        result(x, c, y) = mux(c, stored);

        // Shuffling the channels apart and together are loops of their own over a block in the first-level cache:
        // whole registers of bytes shuffle more cheaply, and one long chain of operations starves the processor.
        isInterleaved(source, channels);
        isInterleaved(result, channels);
        const int vector = this->natural_vector_size(type);
        Var block("block"), part("part");
        result.split(x, block, x, blockWidth, TailStrategy::RoundUp)
            .split(x, part, x, vector)
            .reorder(x, c, part, y, block);
        result.vectorize(x).unroll(c);
        planar.compute_at(result, block)
            .split(x, part, x, vector, TailStrategy::RoundUp)
            .reorder(x, c, part, y)
            .vectorize(x)
            .unroll(c);
        result.prefetch(source, block, block, 2, PrefetchBoundStrategy::NonFaulting);
        pixel.compute_at(result, block);
        for (Func* stage : {&planar, &pixel})
            stage->bound_storage(y, maxRows).store_in(MemoryType::Stack);
        this->scheduleStrips(pixel, width);
    }

    Func pixel{"pixel"};

private:
    Expr sample(int channel)
    {
        if (!planar.defined())
            planar(x, c, y) = source(x, c, y);
        return toReal(Float(32), planar(x, channel, y));
    }

    Func planar{"planar"};
};

/// The paper's models that are guided by the picture itself.
class ApplyPlain : public OperatorPass<ApplyPlain>
{
public:
    Output<Buffer<void, 3>> result{"result"};

    void generate() { finish(result, applyPerChannel(coefficients(6), unitColour(), source.type()), lanes); }
};

/// The paper's models with a guidance net.
class ApplyGuidance : public OperatorPass<ApplyGuidance>
{
public:
    GeneratorParam<int> size{"size", 1, 1, 3};

    Input<Buffer<float, 3>> planes{"planes"}; // read only by a 3x3 first layer: RGB planes with a rim of one pixel
    Input<Buffer<float, 2>> units{"units"};
    Input<Buffer<float, 1>> biases{"biases"};
    Input<float> leak{"leak"};
    Output<Buffer<void, 3>> result{"result"};

    void generate()
    {
        Func own("own");
        own(x, y) = Tuple(unitColour());
        const Vector inputs = size == 1 ? Tuple(own(x, y)).as_vector() : patchAt(planes, size, x, y);
        Func guide = guidanceNet(inputs, 3, units, biases, leak, {x, y});
        finish(result, applyPerChannel(coefficients(6), Tuple(guide(x, y)).as_vector(), source.type()),
               std::max(lanes, 4 * natural_vector_size<float>()));

        startAtOrigin(planes, units, biases);
        own.compute_at(pixel, y).vectorize(x);
        guide.compute_at(pixel, y).vectorize(x).update().vectorize(x);
    }
};

/// The shipped operators.
class ApplyBands : public OperatorPass<ApplyBands>
{
public:
    Output<Buffer<void, 3>> result{"result"};

    void generate()
    {
        const auto once = [&](const Expr& value) { return shared(value); };
        finish(result, applyBandModel(coefficients(bandModelPlanes), colour(), once), lanes);
    }
};

/// The fast guided filter, on float planes: every result channel has a slope for each guide channel, then an offset.
/// With `holes`, WindowFilter::fit's further planes follow.
class ApplyShared : public FullSizePass<ApplyShared>
{
public:
    GeneratorParam<int> guides{"guides", 1, 1, 3};
    GeneratorParam<bool> holes{"holes", false};

    Input<Buffer<float, 3>> guide{"guide"}; // centered
    Input<float> least{"least"}, greatest{"greatest"};
    Output<Buffer<float, 3>> result{"result"};

    void generate()
    {
        const int n = guides;
        const Vector pixel = vectorOf(n, [&](int i) { return guide(x, i, y); });
        Vector planes = vectorOf(n + 1, [&](int i) { return c * (n + 1) + i; });
        if (holes)
            planes.insert(planes.end(), {result.dim(1).extent() * (n + 1) + c, small.dim(1).extent() - 1});
        perChannel = true;
        const Vector model = coefficients(planes);
        const Expr value =
            holes ? applyModelWithHoles(model, pixel, model[n + 1], model[n + 2]) : applyLinearModel(model, pixel);
        result(x, c, y) = clamp(value, least, greatest);

        startAtOrigin(guide, result);
        scheduleStrips(result, lanes);
        result.reorder(x, y, strip, c);
    }
};

} // namespace
} // namespace generators

HALIDE_REGISTER_GENERATOR(generators::ApplyPlain, apply_plain)
HALIDE_REGISTER_GENERATOR(generators::ApplyGuidance, apply_guidance)
HALIDE_REGISTER_GENERATOR(generators::ApplyBands, apply_bands)
HALIDE_REGISTER_GENERATOR(generators::ApplyShared, apply_shared)
