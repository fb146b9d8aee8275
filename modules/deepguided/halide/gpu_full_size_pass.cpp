// On a GPU: the one pass over the full-size picture, and the statistics that it may need first.
#include "band_model.hpp"
#include "guidance_net.hpp"
#include "operator_pixel.hpp"
#include "whole_pictures.hpp"
#include "window_model.hpp"

namespace generators {
namespace {

/// Pixels of any of the layouts as RGB in 0..1 for patchAt: zero outside the picture, and shifted by size / 2.
template <typename Pixels>
Func colourAround(const Pixels& pixels, int size)
{
    Var x("x"), c("c"), y("y");
    const Expr column = x - size / 2, row = y - size / 2;
    const Expr inX = clamp(column, 0, pixels.dim(0).max()), inY = rowWithin(pixels, row);
    const Expr sample = cast<float>(pixels(inX, min(2 - c, pixels.dim(1).max()), inY));
    Func colour("colour");
    colour(x, c, y) = select(column == inX && row == inY, sample * (1 / whiteLevel(pixels.type())), 0.0f);
    return colour;
}

template <typename T>
class GpuPass : public WholeGenerator<T>
{
public:
    GeneratorInput<Buffer<float, 3>> small{"small"}; // (x, plane, y)
    /// For each full-size position: the small sample before it, then the share of the one after.
    GeneratorInput<Buffer<float, 2>> columns{"columns"}, rows{"rows"};

protected:
    using WholeGenerator<T>::x, WholeGenerator<T>::c, WholeGenerator<T>::y;

    /// A plane at column x on the small row above full-size row `row`, and the step from there to the one below.
    Tuple enlargedAcross(const Expr& plane, const Expr& row)
    {
        startAtOrigin(small, columns, rows);
        const auto along = [&](const Expr& first, const Expr& last, const auto& sample) {
            const Expr before = clamp(cast<int>(first), 0, last);
            return Tuple(sample(before), sample(min(before + 1, last)) - sample(before));
        };
        return along(rows(row, 0), small.dim(2).max(), [&](const Expr& j) {
            const Tuple ends =
                along(columns(x, 0), small.dim(0).max(), [&](const Expr& i) { return small(i, plane, j); });
            return ends[0] + ends[1] * columns(x, 1);
        });
    }

    Expr enlargedDown(const Tuple& ends, const Expr& row) { return ends[0] + ends[1] * rows(row, 1); }
};

/// A photo operator on grey, BGR or BGRA pixels. The source and the destination may be the same memory.
/// A thread takes one column of a run of rows that lie between the same two small rows, and so enlarges across once.
template <typename T>
class GpuOperatorPass : public GpuPass<T>
{
public:
    GeneratorInput<Buffer<int, 1>> runs{"runs"}; // the first row of each, then the height
    GeneratorInput<Buffer<void, 3>> source{"source"};
    GeneratorInput<float> strength{"strength"};

protected:
    using GpuPass<T>::x, GpuPass<T>::c, GpuPass<T>::y;
    static constexpr int longestRun = 9; // `enlargedHeight` in src/enlarge.hpp

    Expr row() { return rowOf(step, run); }

    Vector coefficients(int count)
    {
        ends_(x, c, run) = this->enlargedAcross(c, rowOf(0, run));
        return vectorOf(count, [&](int i) { return this->enlargedDown(ends_(x, i, run), row()); });
    }

    Vector colour(float scale = 1)
    {
        return vectorOf(3, [&](int i) { return sample(2 - i) * scale; });
    }

    /// `rgb` depends on (x, step, run).
    void finish(GeneratorOutput<Buffer<void, 3>>& result, const Vector& rgb)
    {
        const Type type = source.type();
        const Expr channels = source.dim(1).extent();
        Vector answer = clampedBgr(rgb, type);
        answer[0] = select(channels == 1, luma(answer[2], answer[1], answer[0]), answer[0]);
        Vector stored = vectorOf(3, [&](int i) { return blendedSample(answer[i], sample(i), strength, type); });
        stored.push_back(cast(type, sample(3)));
        Func pixel("pixel");
        pixel(x, step, run) = Tuple(stored);

        RDom at(0, 4, 0, longestRun, 0, runs.dim(0).max()); // (c, step, run)
        at.where(at.x < channels);
        at.where(getRunStart(at.z) + at.y < getRunStart(at.z + 1));
        result(x, c, y) = undef(type);
        result(x, at.x, rowOf(at.y, at.z)) = mux(at.x, Tuple(pixel(x, at.y, at.z)));

        startAtOrigin(runs, source, result);
        source.dim(0).set_stride(channels).dim(1).set_stride(1);
        result.dim(0).set_stride(channels).dim(1).set_stride(1);
        result.gpu_single_thread(); // the undefined stage is dropped, but would otherwise ask for host memory
        // The runs are the grid's y dimension, which allows 65535 blocks, so a taller image takes several launches.
        Var left("left");
        RVar launch("launch"), runInLaunch("runInLaunch");
        Stage pass = result.update().allow_race_conditions().reorder(at.x, at.y, x, at.z).unroll(at.x).unroll(at.y);
        pass.split(at.z, launch, runInLaunch, clamp(runs.dim(0).max(), 1, 65535), TailStrategy::GuardWithIf);
        pass.split(x, left, x, 128, TailStrategy::GuardWithIf).gpu_threads(x).gpu_blocks(left, runInLaunch);
        pass.never_partition_all().specialize(channels == 3);
        pixel.compute_at(result, at.y);
        ends_.compute_at(result, x).store_in(MemoryType::Register).unroll(c);
    }

    Var step{"step"}, run{"run"};

private:
    Expr getRunStart(const Expr& index) { return runs(clamp(index, 0, runs.dim(0).max())); }
    Expr rowOf(const Expr& down, const Expr& index) { return rowWithin(source, getRunStart(index) + down); }
    Expr sample(int channel) { return toReal(Float(32), source(x, min(channel, source.dim(1).max()), row())); }

    Func ends_{"ends"};
};

class GpuApplyPlain : public GpuOperatorPass<GpuApplyPlain>
{
public:
    Output<Buffer<void, 3>> result{"result"};

    void generate()
    {
        finish(result, applyPerChannel(coefficients(6), colour(1 / whiteLevel(source.type())), source.type()));
    }
};

class GpuApplyGuidance : public GpuOperatorPass<GpuApplyGuidance>
{
public:
    GeneratorParam<int> size{"size", 1, 1, 3};

    Input<Buffer<float, 2>> units{"units"};
    Input<Buffer<float, 1>> biases{"biases"};
    Input<float> leak{"leak"};
    Output<Buffer<void, 3>> result{"result"};

    void generate()
    {
        const Vector patch = patchAt(colourAround(source, size), size, x, row());
        const Func guide = guidanceNet(patch, 3, units, biases, leak, {x, step, run});
        finish(result, applyPerChannel(coefficients(6), Tuple(guide(x, step, run)).as_vector(), source.type()));
    }
};

class GpuApplyBands : public GpuOperatorPass<GpuApplyBands>
{
public:
    Output<Buffer<void, 3>> result{"result"};

    void generate() { finish(result, applyBandModel(coefficients(bandModelPlanes), colour())); }
};

/// As apply_shared, for a band of rows.
class GpuApplyShared : public GpuPass<GpuApplyShared>
{
public:
    GeneratorParam<int> guides{"guides", 1, 1, 3};

    Input<Buffer<float, 3>> guide{"guide"};
    Input<bool> holes{"holes"};
    Input<float> least{"least"}, greatest{"greatest"};
    Output<Buffer<float, 3>> result{"result"};

    void generate()
    {
        const int n = guides;
        const auto enlarged = [&](const Expr& plane) { return enlargedDown(enlargedAcross(plane, y), y); };
        const Vector model = vectorOf(n + 1, [&](int i) { return enlarged(c * (n + 1) + i); });
        const Expr lastPlane = small.dim(1).max();
        const Expr sourceMean = enlarged(min(result.dim(1).extent() * (n + 1) + c, lastPlane));
        const Vector pixel = vectorOf(n, [&](int i) { return guide(x, i, y); });
        const Expr value = select(holes, applyModelWithHoles(model, pixel, sourceMean, enlarged(lastPlane)),
                                  applyLinearModel(model, pixel));
        result(x, c, y) = clamp(value, least, greatest);

        startAtOrigin(guide, result);
        computeWhole(result);
        result.specialize(holes);
    }
};

/// As patch_moments, as sums (x, i * count + j, y) over the pixels a whole number of their own size from (x, y).
class GpuPatchMoments : public WholeGenerator<GpuPatchMoments>
{
public:
    GeneratorParam<int> size{"size", 1, 1, 3};

    Input<Buffer<void, 3>> source{"source"};
    Output<Buffer<float, 3>> sums{"sums"};

    void generate()
    {
        const int n = size, inputs = 3 * n * n;
        const Expr width = source.dim(0).extent(), height = source.dim(2).extent();
        const Expr across = sums.dim(0).extent(), down = sums.dim(2).extent();
        const RDom i(0, (width + across - 1) / across), j(0, (height + down - 1) / down);
        const Func colour = colourAround(source, n);
        Var row("row");
        const Expr column = i * across + x;
        const auto value = [&](const Expr& k) {
            return select(k == inputs, 1.0f, colour(column + k % n, min(k / (n * n), 2), row + k / n % n));
        };
        Func alongRow("alongRow"); // two levels of sums keep single precision accurate
        alongRow(x, c, row) =
            sum(select(column < width && row < height, value(c / (inputs + 1)) * value(c % (inputs + 1)), 0.0f));
        sums(x, c, y) = sum(alongRow(x, c, j * down + y));

        haveAnyLayout(source, sums);
        computeWhole(sums);
    }
};

} // namespace
} // namespace generators

HALIDE_REGISTER_GENERATOR(generators::GpuApplyPlain, gpu_apply_plain)
HALIDE_REGISTER_GENERATOR(generators::GpuApplyGuidance, gpu_apply_guidance)
HALIDE_REGISTER_GENERATOR(generators::GpuApplyBands, gpu_apply_bands)
HALIDE_REGISTER_GENERATOR(generators::GpuApplyShared, gpu_apply_shared)
HALIDE_REGISTER_GENERATOR(generators::GpuPatchMoments, gpu_patch_moments)
