#include "value_range.hpp"

#include "kernel_call.hpp"
#include "missing_samples.hpp"
#include "planes.hpp"

#include <algorithm>
#include <cfloat>
#include <span>

namespace cv::deepguided {
namespace {

struct Totals
{
    double least = FLT_MAX, greatest = -FLT_MAX, sum = 0, skipped = 0, usualSpan = 0;

    void add(const Totals& other)
    {
        least = std::min(least, other.least);
        greatest = std::max(greatest, other.greatest);
        sum += other.sum;
        skipped += other.skipped;
        usualSpan = std::max(usualSpan, other.usualSpan);
    }
};

constexpr int accumulators = 4 * lanes; // per channel

/// Reorders `values`.
double findMedian(std::span<double> values)
{
    std::ranges::nth_element(values, values.begin() + values.size() / 2);
    return values[values.size() / 2];
}

/// `statistic(i, k)` gives fold_range's statistic k of accumulator i, for i below `accumulatorCount`.
template <typename Statistic>
Totals combine(int accumulatorCount, const Statistic& statistic)
{
    Totals result;
    std::array<double, accumulators> spans{}, maxima{};
    size_t usedCount = 0;
    for (int i = 0; i < accumulatorCount; ++i)
    {
        const Totals one{statistic(i, 0), statistic(i, 1), statistic(i, 2), statistic(i, 3)};
        result.add(one);
        if (one.least <= one.greatest)
        {
            spans[usedCount] = one.greatest - one.least;
            maxima[usedCount++] = one.greatest;
        }
    }
    if (usedCount == 0)
        return result;
    // An accumulator of a short image may hold a single sample, so the spread between accumulators counts too.
    const std::span deviations(maxima.data(), usedCount);
    const double medianMaximum = findMedian(deviations);
    for (double& value : deviations)
        value = std::abs(value - medianMaximum);
    result.usualSpan = std::max(findMedian({spans.data(), usedCount}), 4 * findMedian(deviations));
    return result;
}

/// Running totals of channels that lie side by side, `step` samples from pixel to pixel.
class RowFolder
{
public:
    RowFolder(int step, int limitBits)
        : step_(step), period_(accumulators * step), limitBits_(limitBits), state_(4, period_, 0.0f)
    {
        state_.row(0) = FLT_MAX;
        state_.row(1) = -FLT_MAX;
    }

    /// Positions a period apart share an accumulator, and each row ends with a shorter period.
    void add(const View& rows)
    {
        const int length = (rows.width() - 1) * step_ + rows.channels(), periods = length / period_;
        const View totals = View(state_).slice(1, 0);
        const auto fold = [&](int firstPeriod, int positions, int count) {
            const View samples(rows.crop(0, firstPeriod * accumulators, 1).data(), rows.depth(),
                               {{positions, 1}, {count, period_}, {rows.height(), rows.stride(2)}});
            if (positions > 0 && count > 0)
                call(kernels::fold_range[depthIndex(rows.depth())], samples, limitBits_, totals,
                     totals.crop(0, 0, positions));
        };
        fold(0, period_, periods);
        fold(periods, length % period_, 1);
    }

    Totals totals(int channel) const
    {
        return combine(accumulators, [&](int i, int k) { return state_(k, i * step_ + channel); });
    }

private:
    int step_, period_, limitBits_;
    Mat_<float> state_;
};

void foldAll(const View& rows, int limitBits, Totals* channels)
{
    const int together = rows.channelsTogether();
    for (int group = 0; group < rows.channels(); group += together)
    {
        RowFolder folder(rows.stride(0), limitBits);
        folder.add(rows.crop(1, group, together));
        for (int c = 0; c < together; ++c)
            channels[group + c] = folder.totals(c);
    }
}

void foldConfident(const View& rows, const View& confidence, int limitBits, Totals* channels)
{
    const Planes samples = Planes(rows.width(), rows.channels(), 1).clear(),
                 weight = Planes(rows.width(), 1, 1).clear();
    std::vector<RowFolder> folders;
    std::generate_n(std::back_inserter(folders), rows.channels(), [&] { return RowFolder(1, limitBits); });
    for (int y = 0; y < rows.height(); ++y)
    {
        unpack(rows.crop(2, y, 1), samples);
        unpack(confidence.crop(2, y, 1), weight);
        const View row = padded(samples).slice(2, 0);
        call(kernels::blank_unweighted, row, padded(weight).slice(2, 0).slice(1, 0), row);
        for (int c = 0; c < rows.channels(); ++c)
            folders[c].add(samples.crop(1, c, 1));
    }
    for (int c = 0; c < rows.channels(); ++c)
        channels[c] = folders[c].totals(0);
}

void foldOnGpu(const View& picture, const View& confidence, int limitBits, std::vector<Totals>& totals)
{
    const int count = static_cast<int>(totals.size()), planes = 4 * picture.channels();
    const int accumulatorCount = std::min(accumulators, picture.width());
    const Mat_<float> state(4 * count, accumulatorCount);
    const float one = 1;
    const Planes weights = confidence.empty() ? Planes() : unpacked(confidence);
    run(kernels::gpu_fold_range[depthIndex(picture.depth())], picture,
        confidence.empty() ? uniform(one, picture.size()) : View(weights), limitBits,
        View(state.data, CV_32F,
             {{accumulatorCount, 1}, {planes, accumulatorCount}, {4 * count / planes, planes * accumulatorCount}}));
    for (int at = 0; at < count; ++at)
        totals[at] = combine(accumulatorCount, [&](int i, int k) { return state(4 * at + k, i); });
}

/// A float sample counts if its magnitude is below the float whose bit pattern is `limitBits`.
ValueRange measureRangeBelow(const View& image, const View& confidence, int limitBits)
{
    const int channels = image.channels(), strips = divUp(image.height(), 128);
    std::vector<Totals> totals(static_cast<size_t>(strips) * channels);
    const auto foldStrip = [&](int strip) {
        const Range rows = share(image.height(), strips, strip);
        const View part = image.crop(2, rows.start, rows.size());
        if (confidence.empty())
            foldAll(part, limitBits, &totals[strip * channels]);
        else
            foldConfident(part, confidence.crop(2, rows.start, rows.size()), limitBits, &totals[strip * channels]);
    };
    image.memory() ? foldOnGpu(image, confidence, limitBits, totals) : parallelTasks(strips, foldStrip);

    ValueRange range;
    Totals all;
    for (int c = 0; c < channels; ++c)
    {
        Totals channel;
        for (int strip = 0; strip < strips; ++strip)
            channel.add(totals[strip * channels + c]);
        all.add(channel);
        const double count = static_cast<double>(image.width()) * image.height() - channel.skipped;
        // A sum of huge values can overflow, so the mean is kept between the extremes.
        const double mean = count > 0 ? std::fmin(std::fmax(channel.sum / count, channel.least), channel.greatest) : 0;
        range.mean.push_back(static_cast<float>(mean));
        const double nearestToZero = count > 0 ? std::clamp(0.0, channel.least, channel.greatest) : 0;
        range.nearestToZero.push_back(static_cast<float>(nearestToZero));
        range.counted += count;
        if (count > 0)
        {
            range.above = std::max(range.above, channel.greatest - mean);
            range.below = std::max(range.below, mean - channel.least);
            range.span = std::max(range.span, channel.greatest - channel.least);
            range.dynamicRange = std::max(range.dynamicRange, std::max(-channel.least, channel.greatest) /
                                                                  std::max(std::abs(nearestToZero), 1.0));
        }
    }
    if (all.least <= all.greatest)
    {
        range.least = all.least;
        range.greatest = all.greatest;
    }
    range.usualSpan = all.usualSpan;
    range.allFinite = all.skipped == 0;
    return range;
}

} // namespace

ValueRange measureRange(const View& picture, const View& confidence)
{
    return measureRangeBelow(picture, confidence, infinityBits);
}

ValueRange measureValidRange(const View& image, const View& confidence)
{
    return measureRangeBelow(image, confidence, markerBits);
}

bool hasMissingSamples(const View& image)
{
    return image.depth() == CV_32F && !measureValidRange(image).allFinite;
}

double estimateLowMagnitude(const View& image, const View& confidence)
{
    const auto sampleGrid = [](const View& pixels) {
        constexpr int gridSide = 24;
        const View grid = pixels.subsampleAxis(0, gridSide).subsampleAxis(2, gridSide);
        Planes samples(grid.width(), grid.channels(), grid.height());
        unpack(grid, samples);
        return samples;
    };
    const Planes samples = sampleGrid(image), weights = confidence.empty() ? Planes() : sampleGrid(confidence);
    std::vector<float> magnitudes;
    for (int y = 0; y < samples.height(); ++y)
        for (int c = 0; c < samples.channels(); ++c)
        {
            const float* row = samples.slice(2, y).slice(1, c).data<float>();
            const float* rowWeights = weights.empty() ? nullptr : weights.slice(2, y).data<float>();
            for (int x = 0; x < samples.width(); ++x)
                if (row[x] != 0 && std::abs(row[x]) < minMarkerMagnitude && (!rowWeights || rowWeights[x] > 0))
                    magnitudes.push_back(std::abs(row[x]));
        }
    if (magnitudes.size() < 32)
        return 0;
    const auto quantile = magnitudes.begin() + magnitudes.size() / 32;
    std::ranges::nth_element(magnitudes, quantile);
    return *quantile;
}

double confidenceScale(const View& confidence)
{
    return 1 / std::max<double>(measureRange(confidence).greatest, FLT_MIN);
}

} // namespace cv::deepguided
