#include "source_reader.hpp"

#include "kernel_call.hpp"
#include "resample.hpp"

#include <cfloat>

namespace cv::deepguided {
namespace {

Size halved(Size size)
{
    return {divUp(size.width, 2), divUp(size.height, 2)};
}

Planes filledFrom(const View& half, const View& weighted, Point origin = {}, Units units = {})
{
    Planes filled = Planes::beside(weighted, weighted.size(), 1);
    run(kernels::fill_from_half, weighted, half, origin.x, origin.y, units.centre, 1 / units.unit, filled);
    return filled;
}

Planes pushPull(const Planes& weighted)
{
    if (weighted.size() == Size(1, 1))
        return weighted;
    const Planes half = Planes::beside(weighted, halved(weighted.size()), 2);
    run(kernels::halve_weighted, weighted, half);
    return filledFrom(pushPull(half), weighted);
}

/// The pixels of the source that an area of the result needs.
Rect partFor(Size from, Size to, Rect area)
{
    return from == to ? area : resampledFrom(from, to, area);
}

Planes enlarged(const Planes& part, Size from, Size to, Rect area, Sampling sampling)
{
    return from == to ? part : resampleArea(part, from, to, area, sampling);
}

} // namespace

Units depthUnits(const ValueRange& range)
{
    const double span = std::min(range.span, 20 * std::min(range.above, range.below));
    // The floor keeps rounding from being taken for relief, and a blank map finite.
    const double least = std::max(1e-4 * std::abs(range.mean[0]), 1e-30);
    return {range.mean[0], static_cast<float>(std::clamp<double>(span, least, FLT_MAX / 16))};
}

SourceArea readSource(const View& source, Size size, Rect area, Units units)
{
    const std::vector<float> centre(source.channels(), units.centre);
    const Planes part = unpacked(source.crop(partFor(source.size(), size, area)), View(centre), 1.0 / units.unit);
    return {enlarged(part, source.size(), size, area, Sampling::cubic), {}, {}};
}

HoledSource::HoledSource(const View& plane, Size size, const HoleRule& rule)
    : plane_(plane), size_(size), rule_(rule),
      confidenceScale_(rule.confidence.empty() ? 1 : confidenceScale(rule.confidence))
{
    const Planes half = Planes::beside(plane, halved(plane.size()), 2);
    double least = HUGE_VAL;
    forEachBand(half.size(), 4, 1 << 20, [&](Rect band) {
        const Rect rows = Rect(0, 2 * band.y, plane.width(), 2 * band.height) & Rect({}, plane.size());
        const Planes samples = weighted(rows);
        run(kernels::halve_weighted, samples, half.crop(band));
        if (const ValueRange own = measureRange(samples.crop(1, 0, 1), samples.crop(1, 1, 1)); own.counted > 0)
            least = std::min(least, own.least);
    });
    range_ = measureRange(half.crop(1, 0, 1), half.crop(1, 1, 1));
    range_.least = std::min(range_.least, least);
    filledHalf_ = pushPull(half);
}

Planes HoledSource::weighted(Rect part) const
{
    const bool hasConfidence = !rule_.confidence.empty();
    const Planes values = unpacked(plane_.crop(part));
    Planes result = Planes::beside(plane_, part.size(), 2);
    run(kernels::weigh_depth, values,
        hasConfidence ? unpacked(rule_.confidence.crop(part), {}, confidenceScale_) : values, hasConfidence,
        rule_.zeroIsHole, result);
    return result;
}

Planes HoledSource::reachedIn(Rect part) const
{
    const Size from = plane_.size();
    const Size2f pitch(1.0f * size_.width / from.width, 1.0f * size_.height / from.height);
    const double reach = std::min(rule_.reach, std::hypot(size_.width, size_.height));
    const Point samples(std::min(cvFloor(reach / pitch.width + 0.5), from.width),
                        std::min(cvFloor(reach / pitch.height + 0.5), from.height));
    const Rect around = Rect(part.tl() - samples, part.br() + samples) & Rect({}, from);
    Planes reached = Planes::beside(plane_, part.size(), 1);
    run(kernels::within_reach, weighted(around), part.x - around.x, part.y - around.y, pitch.width, pitch.height,
        static_cast<float>(reach), samples.x, samples.y, reached);
    return reached;
}

SourceArea HoledSource::read(Rect area, Units units) const
{
    const Size from = plane_.size();
    const Rect part = partFor(from, size_, area);
    const Planes samples = weighted(part);
    SourceArea result;
    result.values = enlarged(filledFrom(filledHalf_, samples, part.tl(), units), from, size_, area, Sampling::cubic);

    const double leastWeight = measureRange(samples.crop(1, 1, 1)).least;
    if (leastWeight < 1)
        result.weight = enlarged(unpacked(samples.crop(1, 1, 1)), from, size_, area, Sampling::point);
    const bool reachesAll = rule_.reach >= std::hypot(size_.width, size_.height) && range_.counted > 0;
    if (leastWeight == 0 && !reachesAll)
        result.reached = enlarged(reachedIn(part), from, size_, area, Sampling::point);
    return result;
}

} // namespace cv::deepguided
