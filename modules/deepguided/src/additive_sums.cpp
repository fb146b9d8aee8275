#include "additive_sums.hpp"

#include "kernel_call.hpp"

namespace cv::deepguided {

AdditiveSums::AdditiveSums(int width, int planeCount, int radius, RowSource leading, RowSource trailing)
    : width_(roundUp(width, lanes)), columnCount_(roundUp(width + 2 * radius, lanes)), windowSide_(2 * radius + 1),
      chunkHeight_(cvCeil(std::sqrt(windowSide_))), segmentCount_(divUp(width_, windowSide_)),
      leading_(std::move(leading)), trailing_(std::move(trailing)),
      suffixes_(columnCount_, planeCount, chunkHeight_, CV_64F),
      chunkTotals_(columnCount_, planeCount, windowSide_ / chunkHeight_ + 1, CV_64F)
{
    for (Planes* row : {&zeros_, &prefix_, &middle_, &columnSums_, &windowSums_})
        *row = Planes((segmentCount_ + 1) * windowSide_, planeCount, 1, CV_64F).clear();
}

void AdditiveSums::addRows(const View& first, const View& second, const View& sum) const
{
    call(kernels::slide_columns[1], first, getRow(zeros_, 0), second, sum);
}

void AdditiveSums::readLeadingRow()
{
    const View row = getRow(columnSums_, 0), prefix = getRow(prefix_, 0), middle = getRow(middle_, 0);
    leading_(row);
    if (++leadingRowCount_ % chunkHeight_ != 0)
        return addRows(row, prefix, prefix);
    const View total = getRow(chunkTotals_, (leadingRowCount_ / chunkHeight_ - 1) % chunkTotals_.height());
    addRows(row, prefix, total);
    addRows(total, middle, middle);
    prefix_.clear();
}

void AdditiveSums::readTrailingChunk()
{
    for (int i = 0; i < chunkHeight_; ++i)
        trailing_(getRow(suffixes_, i));
    for (int i = chunkHeight_ - 2; i >= 0; --i)
        addRows(getRow(suffixes_, i + 1), getRow(suffixes_, i), getRow(suffixes_, i));
    const View middle = getRow(middle_.clear(), 0);
    for (int chunk = topRow_ / chunkHeight_ + 1; chunk < leadingRowCount_ / chunkHeight_; ++chunk)
        addRows(getRow(chunkTotals_, chunk % chunkTotals_.height()), middle, middle);
}

View AdditiveSums::computeNextRow()
{
    while (leadingRowCount_ < topRow_ + windowSide_)
        readLeadingRow();
    if (topRow_ % chunkHeight_ == 0)
        readTrailingChunk();
    const View columnSums = getRow(columnSums_, 0);
    addRows(getRow(suffixes_, topRow_++ % chunkHeight_), getRow(middle_, 0), columnSums);
    addRows(getRow(prefix_, 0), columnSums, columnSums);

    const auto splitIntoSegments = [&](const Planes& row, int count) {
        return View(row.data(), CV_64F, {{windowSide_, 1}, {count, windowSide_}, {row.channels(), row.stride(1)}});
    };
    call(kernels::sum_segments, splitIntoSegments(columnSums_, segmentCount_ + 1),
         splitIntoSegments(windowSums_, segmentCount_));
    return windowSums_.crop(0, 0, width_).slice(2, 0);
}

} // namespace cv::deepguided
