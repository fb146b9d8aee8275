#include "window_rows.hpp"

#include <algorithm>
#include <cstring>

namespace cv::deepguided {
namespace {

/// Bytes per tile. Past this, the row that leaves the window is computed a second time and not remembered.
constexpr size_t ringLimit = 12 << 20;

Range widened(Range range, int by)
{
    return {range.start - by, range.end + by};
}

void clearColumns(const View& planes, int first, int count)
{
    for (int k = 0; k < planes.extent(1) && count > 0; ++k)
        std::memset(planes.crop(0, first, count).slice(1, k).data(), 0,
                    static_cast<size_t>(count) * CV_ELEM_SIZE1(planes.depth()));
}

/// Fills row[0, length) from its part [first, end), as BORDER_REFLECT does, however many reflections that takes.
template <typename T>
void mirrorOutwards(T* row, int first, int end, int length)
{
    for (const int period = end - first; first > 0 || end < length;)
    {
        const int left = std::min(period, first), right = std::min(period, length - end);
        std::reverse_copy(row + first, row + first + left, row + first - left);
        std::reverse_copy(row + end - right, row + end, row + end);
        first -= left;
        end += right;
    }
}

int mirrored(int position, int length)
{
    const int folded = (position < 0 ? -1 - position : position) % (2 * length);
    return folded < length ? folded : 2 * length - 1 - folded;
}

} // namespace

RunningSums::RunningSums(int width, int planes, int radius, int depth)
    : width_(roundUp(width, lanes)), radius_(radius), columns_(width_ + 2 * radius, planes, 1, depth, 2 * radius + 1),
      windows_(width_ + 2 * radius, planes, 1, depth, 1),
      columnView_(padded(columns_).crop(0, 0, roundUp(width + 2 * radius, lanes)).slice(2, 0))
{
    columns_.clear();
    windows_.clear();
}

View RunningSums::sumAcross()
{
    const int side = 2 * radius_ + 1, length = columnView_.width();
    const View windows = windows_.slice(2, 0);
    call(kernels::sum_across[windows.depth() == CV_64F],
         columnView_.crop(0, -side, length + side).numberedFrom(0, -side), side,
         windows.crop(0, -1, length + 1).numberedFrom(0, -1));
    return windows.crop(0, side - 1, width_);
}

WindowFilter::RowReader::RowReader(const WindowFilter& filter, Range columns)
    : filter_(filter), columns_(columns), inside_(columns & Range(0, filter.guide_.pixels.width())),
      row_(columns.size(),
           filter.isWeighted() + filter.guide_.pixels.channels() +
               (filter.selfGuided_ ? 0 : filter.source_.pixels.channels()),
           1, filter.depth())
{
    row_.clear();
    zeros_ = Planes(row_.width(), row_.channels(), 1, row_.depth()).clear();
    if (filter.isWeighted())
    {
        confidence_ = Planes(columns.size(), 1, 1, CV_64F);
        confidence_.clear();
        const Range counted = filter.border_ == WindowBorder::cut ? inside_ : columns;
        std::fill_n(confidence_.data<double>() + (counted.start - columns.start), counted.size(), 1.0);
    }
}

void WindowFilter::RowReader::extend(const View& planes) const
{
    if (filter_.border_ == WindowBorder::cut || inside_ == columns_)
        return;
    const int first = inside_.start - columns_.start, end = inside_.end - columns_.start;
    for (int k = 0; k < planes.extent(1); ++k)
        if (planes.depth() == CV_64F)
            mirrorOutwards(planes.slice(1, k).data<double>(), first, end, columns_.size());
        else
            mirrorOutwards(planes.slice(1, k).data<float>(), first, end, columns_.size());
}

View WindowFilter::RowReader::read(int y)
{
    const WindowFilter& f = filter_;
    const int height = f.guide_.pixels.height();
    if (f.border_ == WindowBorder::cut && (y < 0 || y >= height))
        return nothing();

    const Rect area(inside_.start, mirrored(y, height), inside_.size(), 1);
    const auto load = [&](const View& pixels, const View& planes, const View& centre, double scale) {
        const View inside = planes.crop(0, inside_.start - columns_.start, inside_.size());
        // A confidence, which has no center, may be as large as a marker.
        (centre.empty() ? unpack : unpackValid)(pixels.crop(area), inside, centre, scale);
        extend(planes);
        if (area.y + 1 < height)
            prefetch(pixels.crop(area + Point(0, 1)));
    };
    const int guides = f.guide_.pixels.channels();
    const View samples = padded(row_).crop(1, f.isWeighted(), row_.channels() - f.isWeighted());
    load(f.guide_.pixels, samples.crop(1, 0, guides), View(f.guide_.range.mean), f.guide_.scale);
    if (!f.selfGuided_)
        load(f.source_.pixels, samples.crop(1, guides, samples.channels() - guides), View(f.source_.range.mean),
             f.source_.scale);
    if (!f.confidence_.empty())
        load(f.confidence_, confidence_, {}, f.confidenceScale_);
    // At this resolution weights add and subtract exactly, so a window that has lost its last pixel sums to zero.
    if (f.isWeighted())
        call(kernels::weigh[1], samples.slice(2, 0), padded(confidence_).slice(2, 0).slice(1, 0),
             std::ldexp(1.0, 50 - std::ilogb(f.area())), padded(row_).slice(2, 0).slice(1, 0));
    return padded(row_).slice(2, 0);
}

WindowFilter::ModelRows::ModelRows(const WindowFilter& filter, Range columns, int firstRow)
    : filter_(filter), columns_(columns), firstRow_(firstRow), row_(firstRow),
      guidePlanes_(filter.guide_.pixels.channels() * (filter.guide_.pixels.channels() + 3) / 2 + filter.isWeighted()),
      sourcePlanes_(filter.selfGuided_ ? 0 : filter.source_.pixels.channels() * (filter.guide_.pixels.channels() + 1)),
      entering_(filter, widened(columns, filter.radius_)), leaving_(filter, widened(columns, filter.radius_)),
      sums_(columns.size(), guidePlanes_ + sourcePlanes_, filter.radius_, filter.depth())
{
    if (filter.sumMethod_ == SumMethod::additiveDouble)
        additiveSums_.emplace(columns.size(), guidePlanes_ + sourcePlanes_, filter.radius_, makeMomentSource(entering_),
                              makeMomentSource(leaving_));
    else
        for (int y = firstRow - filter.radius_; y < firstRow + filter.radius_; ++y)
            slide(entering_.read(y), leaving_.nothing(), sums_.columns());
}

AdditiveSums::RowSource WindowFilter::ModelRows::makeMomentSource(RowReader& reader)
{
    return [this, &reader, y = firstRow_ - filter_.radius_](const View& moments) mutable {
        clearColumns(moments, 0, moments.width());
        slide(reader.read(y++), reader.nothing(), moments);
    };
}

void WindowFilter::ModelRows::slide(const View& entering, const View& leaving, const View& columnSums) const
{
    const int guides = filter_.guide_.pixels.channels();
    const View guideSums = columnSums.crop(1, 0, guidePlanes_);
    const View sourceSums = columnSums.crop(1, guidePlanes_, sourcePlanes_).grouped(guides + 1);
    call(kernels::slide_moments[guides - 1][filter_.isWeighted()], entering, leaving, guideSums, sourceSums, guideSums,
         sourceSums);
}

void WindowFilter::ModelRows::next(const View& models)
{
    const WindowFilter& f = filter_;
    const int y = row_++, guides = f.guide_.pixels.channels();
    if (!additiveSums_)
        slide(entering_.read(y + f.radius_), y == firstRow_ ? leaving_.nothing() : leaving_.read(y - f.radius_ - 1),
              sums_.columns());
    const View sums = additiveSums_ ? additiveSums_->computeNextRow() : sums_.sumAcross();
    call(kernels::solve_windows[guides - 1][f.isWeighted()][f.selfGuided_], sums.crop(1, 0, guidePlanes_),
         sums.crop(1, guidePlanes_, sourcePlanes_).grouped(guides + 1), f.area(), f.eps_, f.epsFloor_,
         models.grouped(f.planesPerSource()));

    if (f.border_ == WindowBorder::cut) // no window is centred outside the picture
    {
        const Size size = f.guide_.pixels.size();
        const int inside = y >= 0 && y < size.height ? size.width - columns_.start : 0;
        clearColumns(models, 0, -columns_.start);
        clearColumns(models, inside, models.width() - inside);
    }
}

View WindowFilter::ModelRows::next()
{
    if (models_.empty())
        models_ =
            Planes(columns_.size(), filter_.source_.pixels.channels() * filter_.planesPerSource(), 1, filter_.depth());
    const View models = padded(models_).slice(2, 0);
    next(models);
    return models;
}

WindowFilter::AveragedModelRows::AveragedModelRows(const WindowFilter& filter, Rect tile)
    : filter_(filter), entering_(filter, widened({tile.x, tile.br().x}, filter.radius_), tile.y - filter.radius_),
      sums_(tile.width, filter.source_.pixels.channels() * filter.planesPerSource(), filter.radius_, filter.depth())
{
    const int width = sums_.columns().width(), planes = sums_.columns().extent(1), rows = 2 * filter.radius_ + 2;
    const bool isAdditive = filter.sumMethod_ == SumMethod::additiveDouble;
    if (isAdditive || static_cast<size_t>(width) * planes * rows * CV_ELEM_SIZE1(filter.depth()) > ringLimit)
        leaving_.emplace(filter, widened({tile.x, tile.br().x}, filter.radius_), tile.y - filter.radius_);
    if (isAdditive)
    {
        additiveSums_.emplace(
            tile.width, planes, filter.radius_, [this](const View& models) { entering_.next(models); },
            [this](const View& models) { leaving_->next(models); });
        return;
    }
    ring_ = Planes(width, planes, leaving_ ? 2 : rows, filter.depth());
    clearColumns(ring_.slice(2, ring_.height() - 1), 0, width);
    while (added_ < 2 * filter.radius_)
        slide();
}

void WindowFilter::AveragedModelRows::slide()
{
    // The ring's last row stays zero until the window is full.
    const int side = 2 * filter_.radius_ + 1, rows = ring_.height();
    const View entering = ring_.slice(2, leaving_ ? 0 : added_ % rows);
    const View leaving = ring_.slice(2, leaving_ || added_ < side ? rows - 1 : (added_ - side) % rows);
    entering_.next(entering);
    if (leaving_ && added_ >= side)
        leaving_->next(leaving);
    call(kernels::slide_columns[filter_.isWeighted()], entering, leaving, sums_.columns(), sums_.columns());
    ++added_;
}

View WindowFilter::AveragedModelRows::next()
{
    if (additiveSums_)
        return additiveSums_->computeNextRow();
    slide();
    return sums_.sumAcross();
}

} // namespace cv::deepguided
