// The walk over a full-size picture in which small planes of coefficients are enlarged just where they are needed.
#pragma once

#include "kernel_call.hpp"
#include "planes.hpp"

#include <functional>

namespace cv::deepguided {

enum class Alignment
{
    centres, ///< the pictures cover the same area, as in cv::resize
    corners  ///< the corner pixels coincide (Wu et al.)
};

/// A few full-size rows that lie between the same two small rows, and how to enlarge those bilinearly. The views are
/// the first arguments of every kernel in halide/full_size_pass.cpp.
struct EnlargedRows
{
    Rect area;
    View small, first, weights, blend;

    /// `start` is a multiple of `enlargedBlock`.
    EnlargedRows columns(int start, int count) const
    {
        const int block = start / lanes, rest = first.width() - block;
        return {{area.x + start, area.y, count, area.height},
                small,
                first.crop(0, block, rest),
                weights.crop(2, block, rest),
                blend};
    }

    template <typename Kernel, typename... Arguments>
    void run(Kernel kernel, const Arguments&... arguments) const
    {
        call(kernel, small, first, weights, blend, arguments...);
    }
};

/// Areas start at multiples of this many columns, and kernels may run on to the next multiple.
constexpr int enlargedBlock = 64;

/// No area is higher than this or wider than `enlargedWidth`.
constexpr int enlargedHeight = 9, enlargedWidth = 4096;

/// How a GPU kernel enlarges `small` samples to `large`: a row of the samples before each position, and a row of the
/// shares of the samples after.
Mat_<float> enlargementTable(int small, int large, Alignment alignment);

/// The first of each run of rows that one EnlargedRows could hold, then `large`.
std::vector<int> enlargementRuns(int small, int large, Alignment alignment);

using RowsTask = std::function<void(const EnlargedRows&)>;

/// Float planes, all finite, that need never exist whole.
struct SmallRows
{
    /// Gives rows y and y + 1 at their full width, of which only the opened part matters. y never falls.
    using Reader = std::function<View(int y)>;

    Size size;
    int leastSide; ///< of a part that is worth opening
    std::function<Reader(Rect part)> open;
};

/// Covers a picture of the given size, in parallel. `makeTask` is called once for each run of areas on one thread, so
/// the task it returns can own scratch memory.
void forEachEnlarged(const SmallRows& small, Size size, Alignment alignment, const std::function<RowsTask()>& makeTask);

/// Rows y and y + 1 of the planes, or their only row twice.
View twoRows(const View& planes, int y);

} // namespace cv::deepguided
