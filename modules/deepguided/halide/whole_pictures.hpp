// The schedule of pipelines that make each stage for the whole picture before the next, on a CPU or a GPU.
#pragma once

#include "buffers.hpp"

namespace generators {

/// A generator whose stages have the arguments (x, y), (x, c, y) or (x, y, c).
template <typename T>
class WholeGenerator : public Generator<T>
{
protected:
    /// One launch on a GPU; vectors and threads on a CPU. With `planes`, that many are made together.
    void computeWhole(Func stage, int planes = 0)
    {
        const bool hasPlanes = stage.dimensions() == 3, together = planes > 0;
        Var left("left"), top("top"), block("block"), lane("lane");
        stage.compute_root();
        if (together)
            stage.bound(c, 0, planes).unroll(c);
        if (onGpu())
        {
            if (hasPlanes)
                together ? stage.reorder(c, x, y) : stage.reorder(x, y, c).gpu_blocks(c);
            stage.tile(x, y, left, top, x, y, 32, 8, TailStrategy::GuardWithIf).gpu_threads(x, y);
            // A grid allows 2^31 - 1 blocks in x, but only 65535 in y and z.
            stage.fuse(left, top, block).gpu_blocks(block).never_partition_all();
            return;
        }
        stage.split(x, x, lane, this->template natural_vector_size<float>(), TailStrategy::GuardWithIf).vectorize(lane);
        if (hasPlanes)
            together ? stage.reorder(lane, c, x, y) : stage.reorder(lane, x, c, y);
        stage.parallel(y, 16, TailStrategy::GuardWithIf);
    }

    bool onGpu() const { return this->get_target().has_gpu_feature(); }

    /// A stage (x, c, y) of the given planes.
    Func wholePlanes(const std::vector<Expr>& planes)
    {
        Func stage("planes");
        stage(x, c, y) = mux(c, planes);
        computeWhole(stage, static_cast<int>(planes.size()));
        return stage;
    }

    Var x{"x"}, c{"c"}, y{"y"};
};

/// Dimensions (x, channel, y) from 0, with any strides.
template <typename... Buffers>
void haveAnyLayout(Buffers&... buffers)
{
    startAtOrigin(buffers...);
    (buffers.dim(0).set_stride(Expr()), ...);
}

/// The nearest column or row that a buffer (x, channel, y) has.
template <typename Buffer>
Expr columnWithin(const Buffer& buffer, const Expr& x)
{
    return clamp(likely(x), buffer.dim(0).min(), buffer.dim(0).max());
}

template <typename Buffer>
Expr rowWithin(const Buffer& buffer, const Expr& y)
{
    return clamp(y, buffer.dim(2).min(), buffer.dim(2).max());
}

/// Bilinear enlargement by an even factor along one axis, with centres aligned.
template <typename Sample>
Expr enlargedBy(int factor, const Expr& at, const Sample& sample)
{
    const Expr shifted = at - factor / 2;
    const Expr before = sample(shifted / factor), after = sample(shifted / factor + 1);
    return before + (after - before) * ((shifted % factor + 0.5f) / factor);
}

} // namespace generators
