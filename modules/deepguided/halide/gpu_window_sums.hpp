// On a GPU: sums over the guided filter's windows, down and then across, and the schedule of the stage that uses them.
#pragma once

#include "linear_model.hpp"
#include "whole_pictures.hpp"

namespace generators {

/// Rows of the pictures, both ends included.
struct Rows
{
    Expr first, last;

    Expr count() const { return last - first + 1; }
};

struct WindowShape
{
    Expr width, height, radius;
    Expr cut; ///< whether windows end at the picture's edge; otherwise it is mirrored

    Rows around(const Rows& rows) const { return {max(rows.first - radius, 0), min(rows.last + radius, height - 1)}; }
    RDom taps() const { return {-radius, 2 * radius + 1}; }
};

/// The place (x, y) or (x, c, y) of `values` at another column and row.
inline Vector movedTo(const Func& values, const Expr& column, const Vector& row)
{
    const std::vector<Var> at = values.args();
    Vector there{column};
    there.insert(there.end(), at.begin() + 1, at.end() - static_cast<int>(row.size()));
    there.append_range(row);
    return there;
}

/// The sums of a tuple over its reduction domain, at each place.
inline Func summed(const Vector& terms, const std::vector<Var>& at)
{
    const int count = static_cast<int>(terms.size());
    Func total("total");
    total(at) = Tuple(Vector(count, cast(terms[0].type(), 0)));
    total(at) = Tuple(vectorOf(count, [&](int i) { return total(at)[i] + terms[i]; }));
    return total;
}

/// For any radius, tap by tap, so that a window of no weight sums to exactly zero.
struct TapSums
{
    /// Row 0 of `across` is the first of `rows`. The caller computes `down`.
    TapSums(const Func& values, const WindowShape& shape, const Rows& rows)
    {
        const std::vector<Var> at = values.args();
        const RDom tap = shape.taps();
        const auto along = [&](const Expr& position, const Expr& length, const auto& sample) {
            Vector terms = Tuple(sample(mirrored(position, length))).as_vector();
            for (Expr& term : terms)
                term = select(shape.cut && (position < 0 || position >= length), 0, term);
            return summed(terms, at);
        };
        const Rows read = shape.around(rows);
        down(at) = along(rows.first + at.back() + tap, shape.height, [&](const Expr& row) {
            return values(movedTo(values, at[0], {clamp(row, read.first, read.last)}));
        })(at);
        across = along(at[0] + tap, shape.width, [&](const Expr& column) {
            return down(movedTo(down, clamp(column, 0, shape.width - 1), {at.back()}));
        });
    }

    /// Where BORDER_REFLECT finds a position. It is a table because a GPU divides slowly.
    static Expr mirrored(const Expr& position, const Expr& length)
    {
        Var x("x"), block("block");
        Func table("mirrored");
        const Expr folded = x % (2 * length);
        table(x) = min(folded, 2 * length - 1 - folded);
        table.compute_root().gpu_tile(x, block, x, 128, TailStrategy::GuardWithIf);
        return table(position);
    }

    Func down{"down"}, across;
};

/// For mirrored windows whose radius is at most the picture's sides, and `maxTiledRadius` in src/window_filter.cpp.
/// Each thread of a block slides a sum down one column of a tile, into shared memory, and then sums across from there.
struct TileSums
{
    static constexpr int threads = 128;

    /// Row 0 of `across` is the first of `rows`.
    TileSums(const Func& values, const WindowShape& shape, const Rows& rows)
        : tileWidth(threads - 2 * shape.radius), tileHeight(values.outputs() > 4 ? 4 : 8)
    {
        const std::vector<Var> at = values.args();
        const Var &x = at[0], &y = at.back();
        const auto mirrored = [](const Expr& position, const Expr& length) {
            return min(max(position, -1 - position), 2 * length - 1 - position);
        };
        const Rows read = shape.around(rows);
        const auto below = [&](const Expr& steps) { // the top of tile y
            const Expr row = mirrored(rows.first + y * tileHeight + steps, shape.height);
            return values(movedTo(values, clamp(mirrored(x, shape.width), 0, shape.width - 1),
                                  {clamp(row, read.first, read.last)}));
        };
        std::vector<Var> inTile = at;
        inTile.insert(inTile.end() - 1, Var("step"));
        down(inTile) = Tuple(Vector(values.outputs(), undef<float>()));

        const RDom tap = shape.taps(), step(1, tileHeight - 1);
        const auto downAt = [&](const Expr& steps) { return down(movedTo(down, x, {steps, y})); };
        downAt(0) = summed(Tuple(below(tap)).as_vector(), at)(at);
        downAt(step) = Tuple(vectorOf(values.outputs(), [&](int i) {
            return downAt(step - 1)[i] + (below(step + shape.radius)[i] - below(step - shape.radius - 1)[i]);
        }));
        across = summed(Tuple(down(movedTo(down, x + tap, {y % tileHeight, y / tileHeight}))).as_vector(), at);

        down.store_in(MemoryType::GPUShared).never_partition_all();
        down.update(0).gpu_threads(x).never_partition_all();
        down.update(1).reorder(step, x).unroll(step).gpu_threads(x).never_partition_all();
    }

    /// Makes one launch of the sums and of `stage`, which starts at (0, 0). A thread makes all the planes of the stage
    /// that share a sum.
    void computeWith(Func stage)
    {
        const std::vector<Var> at = stage.args();
        const Var &x = at[0], &c = at[1], &y = at.back();
        const bool sumPerPlane = across.dimensions() == 3;
        Var left("left"), top("top");
        stage.compute_root().never_partition_all();
        stage.tile(x, y, left, top, x, y, tileWidth, tileHeight, TailStrategy::GuardWithIf).gpu_threads(x);
        if (sumPerPlane)
            stage.reorder(y, x, c, left, top).gpu_blocks(c);
        else if (stage.dimensions() == 3)
            stage.reorder(c, y, x, left, top).unroll(c);
        else
            stage.reorder(y, x, left, top);
        stage.gpu_blocks(left, top); // `maxGpuBandRows` in src/window_filter.cpp keeps `top` under 65536
        across.compute_at(stage, y);
        // tileWidth is a run-time value, so without this bound Halide launches a thread for each column of the image.
        down.compute_at(stage, sumPerPlane ? c : left).bound_extent(x, threads);
    }

    Expr tileWidth;
    int tileHeight;
    Func down{"down"}, across;
};

} // namespace generators
