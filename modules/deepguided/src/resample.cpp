#include "resample.hpp"

#include "kernel_call.hpp"
#include "value_range.hpp"

#include <algorithm>
#include <cfloat>

namespace cv::deepguided {
namespace {

double centreAmong(int index, int results, int pixels)
{
    return (index + 0.5) * pixels / results - 0.5;
}

double keysCubic(double distance)
{
    const double d = std::abs(distance);
    return d < 1 ? (1.5 * d - 2.5) * d * d + 1 : ((2.5 - 0.5 * d) * d - 4) * d + 2;
}

/// Along one axis, the pixels that each of the `wanted` results draws on, counted from `origin`, and its share of each.
struct Spans
{
    Spans(int results, int pixels, Sampling sampling, Range wanted, int origin)
        : longest(sampling == Sampling::area ? divUp(pixels, results) + (pixels % results != 0) : 4),
          first(roundUp(wanted.size(), lanes)), count(wanted.size()),
          weights(roundUp(wanted.size(), lanes), roundUp(longest, 4), 0.0f)
    {
        for (int i = 0; i < wanted.size(); ++i)
        {
            const auto add = [&](int64 pixel, double weight) {
                const int at = static_cast<int>(std::clamp<int64>(pixel, 0, pixels - 1)) - origin;
                if (weight == 0)
                    return;
                if (count[i] == 0)
                    first[i] = at;
                count[i] = at - first[i] + 1;
                weights(i, at - first[i]) += static_cast<float>(weight);
            };
            const int index = wanted.start + i;
            const double centre = centreAmong(index, results, pixels);
            // In units of 1 / results of a pixel, so that every bound is whole.
            const int64 start = int64{index} * pixels, end = start + pixels;
            if (sampling == Sampling::area)
                for (int64 at = start / results * results; at < end; at += results)
                    add(at / results, static_cast<double>(std::min(at + results, end) - std::max(at, start)) / pixels);
            else if (sampling == Sampling::point)
                add((start + end) / (2 * int64{results}), 1);
            else if (sampling == Sampling::linear)
                for (int at = cvFloor(centre); at < cvFloor(centre) + 2; ++at)
                    add(at, 1 - std::abs(centre - at));
            else
                for (int at = cvFloor(centre) - 1; at < cvFloor(centre) + 3; ++at)
                    add(at, keysCubic(centre - at));
        }
        longest = std::ranges::max(count);
    }

    View weightView() const { return View(weights).slice(1, 0).crop(0, 0, longest); }

    int longest;
    std::vector<int> first, count;
    Mat_<float> weights; // a row per result, padded with zeros
};

class Resampler
{
public:
    /// For the `area` of the result, from the part `given` of the picture.
    Resampler(Size from, Size to, Sampling sampling, Rect area, Rect given)
        : from_(given.size()), to_(area.size()),
          across_(to.width, from.width, sampling, {area.x, area.br().x}, given.x),
          down_(to.height, from.height, sampling, {area.y, area.br().y}, given.y)
    {}

    Resampler(Size from, Size to, Sampling sampling) : Resampler(from, to, sampling, {{}, to}, {{}, from}) {}

    /// Calls `task(y, sums)` for each small row. `sums` is scratch for shrinkRows on pixels `step` samples apart.
    template <typename Task>
    void forEachRow(int step, const Task& task) const
    {
        const int strips = divUp(to_.height, 32);
        parallelTasks(strips, [&](int strip) {
            Planes sums((from_.width + across_.weights.cols) * step + 4, 2, 1);
            sums.clear();
            const Range rows = share(to_.height, strips, strip);
            for (int y = rows.start; y < rows.end; ++y)
                task(y, sums.slice(2, 0));
        });
    }

    /// The rows that small row y draws on.
    View rowsFor(int y, const View& picture) const { return picture.crop(2, down_.first[y], down_.count[y]); }

    /// From those rows to row y of the planes, (x, plane). If that has twice the channels, squares fill the rest.
    void shrinkRows(int y, const View& rows, float scale, const View& sums, const View& small) const
    {
        const int channels = rows.channels(), step = rows.stride(0), powers = small.extent(1) / channels;
        const int together = rows.channelsTogether();
        const int length = (rows.width() - 1) * step + together;
        for (int group = 0; group < channels; group += together)
        {
            const View samples(rows.crop(1, group, 1).data(), rows.depth(),
                               {{length, 1}, {rows.height(), rows.stride(2)}});
            call(kernels::sum_rows[depthIndex(rows.depth())][powers - 1], samples,
                 View(down_.weights[y], CV_32F, {{rows.height(), 1}}), scale,
                 sums.crop(0, 0, length).crop(1, 0, powers));
            for (int power = 0; power < powers; ++power)
                for (int c = 0; c < together; c += 4)
                    call(kernels::sum_spans[step == 1], sums.slice(1, power).crop(0, c, sums.width() - c), step,
                         View(across_.first), View(across_.weights).slice(1, 0), across_.longest,
                         padded(small).crop(1, power * channels + group + c, std::min(4, together - c)));
        }
    }

    Planes resample(const View& picture, float scale, int powers) const
    {
        Planes result = Planes::beside(picture, to_, picture.channels() * powers);
        if (picture.memory())
            // The vertical pass stores rows of the input's width, which can far exceed both images.
            forEachBand({from_.width, to_.height}, result.channels(), gpuBandSamples, [&](Rect rows) {
                run(kernels::gpu_resample[depthIndex(picture.depth())], picture, scale, View(across_.first),
                    View(down_.first).crop(0, rows.y, rows.height), across_.weightView(),
                    down_.weightView().crop(1, rows.y, rows.height), result.crop(2, rows.y, rows.height));
            });
        else
            forEachRow(picture.stride(0), [&](int y, const View& sums) {
                shrinkRows(y, rowsFor(y, picture), scale, sums, result.slice(2, y));
            });
        return result;
    }

private:
    Size from_, to_;
    Spans across_, down_;
};

/// Fills `planes` with the weights, then the pictures' channels, each cut by `part`.
template <typename Part>
void stack(const std::vector<View>& pictures, const View& confidence, double weightScale, const View& planes,
           const Part& part)
{
    int plane = 1;
    for (const View& picture : pictures)
    {
        unpack(part(picture), planes.crop(1, plane, picture.channels()));
        plane += picture.channels();
    }
    if (!confidence.empty())
        unpack(part(confidence), planes.crop(1, 0, 1), {}, weightScale);
}

} // namespace

Planes resample(const View& picture, Size size, Sampling sampling, float scale)
{
    return Resampler(picture.size(), size, sampling).resample(picture, scale, 1);
}

Planes reduceTo(const View& picture, Size size, Sampling sampling, float scale)
{
    const Size within(std::min(size.width, picture.width()), std::min(size.height, picture.height()));
    return within == picture.size() ? unpacked(picture, {}, scale) : resample(picture, within, sampling, scale);
}

Rect resampledFrom(Size from, Size to, Rect area)
{
    const auto before = [&](Point at) {
        return Point(cvFloor(centreAmong(at.x, to.width, from.width)),
                     cvFloor(centreAmong(at.y, to.height, from.height)));
    };
    return Rect(before(area.tl()) - Point(1, 1), before(area.br() - Point(1, 1)) + Point(3, 3)) & Rect({}, from);
}

Planes resampleArea(const View& pixels, Size from, Size to, Rect area, Sampling sampling)
{
    return Resampler(from, to, sampling, area, resampledFrom(from, to, area)).resample(pixels, 1, 1);
}

Planes shrinkWithSquares(const View& picture, Size size, float scale)
{
    return Resampler(picture.size(), size, Sampling::area).resample(picture, scale, 2);
}

bool mayHaveMissingSamples(const View& image, const View& areaMeans)
{
    if (image.depth() != CV_32F)
        return false;
    // At least a quarter of each pixel lies in one area, and the kernels read a missing sample as FLT_MAX.
    const double minMarkerMean = FLT_MAX / 8.0 * Size2d(areaMeans.size()).area() / Size2d(image.size()).area();
    const ValueRange range = measureRange(areaMeans);
    return !range.allFinite || range.getMaxMagnitude() >= minMarkerMean;
}

Planes shrinkAroundHoles(const std::vector<View>& pictures, const View& confidence, Size size)
{
    const int width = pictures[0].width();
    int channels = 0;
    for (const View& picture : pictures)
        channels += picture.channels();
    const double weightScale = confidence.empty() ? 1 : confidenceScale(confidence);
    if (pictures[0].memory())
    {
        const float one = 1;
        const Planes all = Planes::beside(pictures[0], pictures[0].size(), 1 + channels);
        stack(pictures, confidence.empty() ? uniform(one, all.size()) : confidence, weightScale, all,
              [](const View& picture) { return picture; });
        run(kernels::gpu_premultiply, all, false, all);
        Planes small = resample(all, size, Sampling::area);
        run(kernels::gpu_premultiply, small, true, small);
        return small;
    }

    const std::vector<float> ones(roundUp(width, lanes), 1);
    const auto weigh = [&](const View& row, bool undo) {
        const View samples = padded(row).crop(1, 1, channels);
        call(kernels::premultiply[undo], samples, padded(row).slice(1, 0), samples);
    };

    const Resampler shrinker(pictures[0].size(), size, Sampling::area);
    Planes small(size.width, 1 + channels, size.height);
    shrinker.forEachRow(1, [&](int y, const View& sums) {
        const Planes rows = Planes(width, 1 + channels, shrinker.rowsFor(y, pictures[0]).height()).clear();
        stack(pictures, confidence, weightScale, rows,
              [&](const View& picture) { return shrinker.rowsFor(y, picture); });
        for (int i = 0; i < rows.height(); ++i)
        {
            const View row = padded(rows).slice(2, i), weight = row.slice(1, 0);
            call(kernels::weigh[0], row.crop(1, 1, channels), confidence.empty() ? View(ones) : weight, 0x1p60, weight);
            weigh(row, false);
        }
        shrinker.shrinkRows(y, rows, 1, sums, small.slice(2, y));
        weigh(small.slice(2, y), true);
    });
    return small;
}

} // namespace cv::deepguided
