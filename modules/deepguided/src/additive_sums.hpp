// Window sums without subtraction. A running sum keeps the rounding error of every value that has passed through it,
// so one sample of 1e20 would corrupt the rest of its row and column.
#pragma once

#include "planes.hpp"

#include <functional>

namespace cv::deepguided {

/// Sums double planes over square windows, row by row, in constant time per pixel.
///
/// Rows are grouped into chunks of about sqrt(2 * radius + 1). A column's sum is a suffix of the oldest chunk, the
/// totals of the chunks in between, and a prefix of the newest, so memory grows with the square root of the radius.
class AdditiveSums
{
public:
    /// Writes the next row, (x, plane), of `width` + 2 * radius columns and their padding.
    using RowSource = std::function<void(const View& row)>;

    /// `leading` and `trailing` produce the same rows independently. The first result is the window over the first
    /// 2 * radius + 1 rows and columns.
    AdditiveSums(int width, int planeCount, int radius, RowSource leading, RowSource trailing);

    /// (x, plane), valid until the next call.
    View computeNextRow();

private:
    View getRow(const Planes& rows, int index) const { return rows.crop(0, 0, columnCount_).slice(2, index); }
    void addRows(const View& first, const View& second, const View& sum) const;
    void readLeadingRow();
    void readTrailingChunk();

    int width_, columnCount_, windowSide_, chunkHeight_, segmentCount_;
    int topRow_ = 0, leadingRowCount_ = 0;
    RowSource leading_, trailing_;
    Planes suffixes_, chunkTotals_; // chunkTotals_ is a ring buffer
    Planes zeros_, prefix_, middle_, columnSums_, windowSums_;
};

} // namespace cv::deepguided
