// The stages of WindowFilter. Each gives a band of columns row after row, and keeps only running sums.
// Coordinates may lie outside the picture, where the border rule says what is there.
#pragma once

#include "additive_sums.hpp"
#include "kernel_call.hpp"
#include "planes.hpp"
#include "window_filter.hpp"

#include <optional>

namespace cv::deepguided {

/// Column sums, and their sums along the row.
class RunningSums
{
public:
    /// For `width` results, the first of which is the window over columns 0 to 2 * radius.
    RunningSums(int width, int planes, int radius, int depth);

    /// (x, plane), of `width` + 2 * radius columns and their padding; the caller keeps them up to date.
    const View& columns() const { return columnView_; }

    /// (x, plane), valid until the next call.
    View sumAcross();

private:
    int width_, radius_;
    Planes columns_, windows_;
    View columnView_;
};

/// The pictures' scaled samples as planes: when weighted the weight, then the guide, then unless self-guided the
/// source.
class WindowFilter::RowReader
{
public:
    RowReader(const WindowFilter& filter, Range columns);

    /// (x, plane), valid until the next call.
    View read(int y);

    /// A row that adds nothing to any sum.
    View nothing() const { return padded(zeros_).slice(2, 0); }

private:
    void extend(const View& planes) const;

    const WindowFilter& filter_;
    Range columns_, inside_;
    Planes row_, zeros_, confidence_;
};

/// Each window's linear model, as solve_windows lays it out.
class WindowFilter::ModelRows
{
public:
    ModelRows(const WindowFilter& filter, Range columns, int firstRow);

    /// Writes the next row, (x, plane), with its padding.
    void next(const View& models);

    /// The same into a buffer that is valid until the next call.
    View next();

private:
    void slide(const View& entering, const View& leaving, const View& columnSums) const;
    AdditiveSums::RowSource makeMomentSource(RowReader& reader);

    const WindowFilter& filter_;
    Range columns_;
    int firstRow_, row_, guidePlanes_, sourcePlanes_;
    RowReader entering_, leaving_;
    RunningSums sums_;
    std::optional<AdditiveSums> additiveSums_; // replaces sums_ for SumMethod::additiveDouble
    Planes models_;
};

/// For each pixel, the sum of the models of the windows that hold it.
class WindowFilter::AveragedModelRows
{
public:
    AveragedModelRows(const WindowFilter& filter, Rect tile);

    /// (x, plane), valid until the next call.
    View next();

private:
    void slide();

    const WindowFilter& filter_;
    int added_ = 0; // rows so far
    ModelRows entering_;
    std::optional<ModelRows> leaving_; // for additive sums, or where a ring of the window's rows would be too large
    Planes ring_;
    RunningSums sums_;
    std::optional<AdditiveSums> additiveSums_; // replaces ring_ and sums_ for SumMethod::additiveDouble
};

} // namespace cv::deepguided
