#include "window_filter.hpp"

#include "gpu_context.hpp"
#include "window_rows.hpp"

#include <algorithm>

namespace cv::deepguided {
namespace {

/// The least eps, as a share of the guide's range squared. Double-precision sums are good to about 1e-15 of that.
constexpr double epsFloorShare = 1e-12;

/// A GPU's tile is 128 columns less two radii (TileSums in halide/gpu_window_sums.hpp).
constexpr int maxTiledRadius = 48;

/// A GPU's tile is at least 4 rows high, and a grid has at most 65535 of them, the halo included.
constexpr int64 maxGpuBandRows = 1 << 17;

/// From this share up, single precision stays within a fraction of an 8-bit level on the worst inputs that the tests
/// know: a full-range step with faint noise on it, guiding an unrelated source.
double singlePrecisionEpsShare(int guideDepth)
{
    return guideDepth == CV_8U ? 1e-5 : 5e-5; // sums of bytes are exact for longer
}

/// True of a picture with a few samples far from the rest, such as the lights in an HDR photo. Their rounding would
/// trail through single-precision running sums, and swamp the other pixels.
bool hasOutliers(const ValueRange& range)
{
    return std::max(range.above, range.below) > 200 * std::min(range.above, range.below) ||
           range.span > 50 * range.usualSpan;
}

/// The dynamic range above which single precision loses the small samples.
constexpr double maxFloatDynamicRange = 1e3;

/// The same for a source in double-precision running sums, whose slopes may amplify the rounding by another 1e6.
constexpr double maxDoubleDynamicRange = 1e6;

/// The power of two that brings `magnitude` just under 1.
double computeScale(double magnitude)
{
    int exponent = 0;
    std::frexp(magnitude, &exponent);
    return std::ldexp(1.0, std::clamp(-exponent, -126, 126));
}

} // namespace

WindowFilter::Operand::Operand(const View& picture, const View& confidence)
    : pixels(picture), range(picture.depth() == CV_8U
                                 ? ValueRange{0, 255, std::vector<float>(picture.channels(), 128), 127, 128, 255, 255}
                                 : measureValidRange(picture, confidence))
{
    // A whole centre and a scale that is a power of two keep integer samples exact.
    if (picture.depth() != CV_32F)
        for (float& mean : range.mean)
            mean = std::round(mean);
    scale = computeScale(range.span);

    if (picture.depth() != CV_32F || range.dynamicRange <= maxFloatDynamicRange)
        return;
    // Depth in millimeters with zeros passes that ratio too, but has no small values that need the precision.
    hasHighDynamicRange = range.dynamicRange > maxDoubleDynamicRange ||
                          range.getMaxMagnitude() > maxFloatDynamicRange * estimateLowMagnitude(picture, confidence);
    if (hasHighDynamicRange) // the mean may be far from all the small values
        range.mean = range.nearestToZero;
}

WindowFilter::WindowFilter(const WindowProblem& problem)
    : selfGuided_(problem.guide == problem.source), guide_(problem.guide, problem.confidence),
      source_(selfGuided_ ? guide_ : Operand(problem.source, problem.confidence)), confidence_(problem.confidence),
      radius_(problem.radius), border_(problem.border)
{
    if (!confidence_.empty())
        confidenceScale_ = confidenceScale(confidence_);
    holes_ = problem.hasHighResHoles || !confidence_.empty() || !guide_.range.allFinite || !source_.range.allFinite;

    const double span = guide_.range.span > 0 ? guide_.range.span : 1, epsFraction = problem.eps / (span * span);
    const bool guideHasOutliers = guide_.range.span > 0 && (guide_.hasHighDynamicRange || hasOutliers(guide_.range));
    const bool sourceHasOutliers = source_.hasHighDynamicRange || hasOutliers(source_.range);
    // With a larger radius, an outlier is within 2 * radius of every pixel.
    const bool hasDistantPixels = 2 * radius_ < std::max(size().width, size().height);
    const bool needsLocalEpsFloor = hasDistantPixels && guideHasOutliers && epsFraction < 1e3 * epsFloorShare;
    if (needsLocalEpsFloor || (hasDistantPixels && source_.range.dynamicRange > maxDoubleDynamicRange))
        sumMethod_ = SumMethod::additiveDouble;
    else if (holes_ || border_ == WindowBorder::cut || guideHasOutliers || sourceHasOutliers ||
             epsFraction < singlePrecisionEpsShare(guide_.pixels.depth()))
        sumMethod_ = SumMethod::runningDouble;
    needsLocalEpsFloor ? setLocalEps(problem.eps) : setGlobalEps(problem.eps);
}

void WindowFilter::setGlobalEps(double eps)
{
    const double span = guide_.range.span > 0 ? guide_.range.span * guide_.scale : 1;
    epsFloor_ = epsFloorShare * span * span;
    eps_ = std::clamp(eps * guide_.scale * guide_.scale, epsFloor_, 1e20); // beyond that no slope is left
}

/// Outliers set the guide's range, so that must not limit eps; factoriseWindow applies a floor to each window instead.
/// The guide is scaled to bring eps near 1, because GPU kernels take it as a float.
void WindowFilter::setLocalEps(double eps)
{
    const double contrast = std::max(std::sqrt(eps), 1e-12 * std::min(guide_.range.span, 1.0));
    guide_.scale = computeScale(contrast);
    if (selfGuided_)
        source_.scale = guide_.scale;
    epsFloor_ = 0;
    eps_ = std::pow(contrast * guide_.scale, 2);
}

/// Tiles do not depend on the thread count, so neither does the result.
template <typename Task>
void WindowFilter::forEachTile(const Task& task) const
{
    // At 1080p and r = 8 on Zen 5, rows narrow enough for the first-level cache lost more to the rim than they gained:
    // grey took 2.1 ms with 2560 below, and 1.6 ms from 10240 up.
    const int planes = (source_.pixels.channels() + 1) * planesPerSource() * (isWeighted() ? 2 : 1);
    const int wanted = std::max({16384 / planes, leastTileSide(), 128});
    const Size size = guide_.pixels.size();
    const int blocks = divUp(size.width, lanes), across = divUp(size.width, wanted);
    int down = divUp(size.height, std::max(leastTileSide(), 320));
    if (across * down % 2 && size.height >= 2 * std::max(4 * radius_, 32))
        ++down; // an even count shares out better
    parallelTasks(across * down, [&](int i) {
        const Range columns = share(blocks, across, i % across), rows = share(size.height, down, i / across);
        task(Rect(columns.start * lanes, rows.start, columns.size() * lanes, rows.size()) & Rect({}, size));
    });
}

void WindowFilter::runOnGpu(const View& dst, bool models) const
{
    if (isWeighted() && dst.device() == DEVICE_OPENCL)
        checkOpenClDoubles();
    const bool tiled = !isWeighted() && radius_ <= std::min({maxTiledRadius, size().width, size().height});
    const bool bytes = tiled && std::max({guide_.pixels.depth(), source_.pixels.depth(), dst.depth()}) == CV_8U;
    const int depth = bytes ? CV_8U : CV_32F, guides = guide_.pixels.channels();
    const auto& kernel = tiled ? kernels::gpu_tiled_windows[guides - 1][selfGuided_][bytes ? 2 : models]
                               : kernels::gpu_windows[guides - 1][isWeighted()][models];

    std::vector<Planes> copies;
    const auto readable = [&](const View& picture) {
        return picture.depth() == depth ? picture : View(copies.emplace_back(unpacked(picture)));
    };
    const float one = 1;
    const View guide = readable(guide_.pixels), source = selfGuided_ ? guide : readable(source_.pixels);
    const View confidence = confidence_.empty() ? uniform(one, guide.size()) : readable(confidence_);
    std::vector<float> centres = guide_.range.mean;
    centres.append_range(source_.range.mean);

    // A band that is low beside its windows would spend its time on their rim.
    const int planes = (sourceChannels() + 2) * planesPerSource() * (isWeighted() ? 4 : tiled ? 1 : 2);
    const int64 rowSamples = int64{planes} * dst.width();
    const int64 samples = std::clamp(gpuBandSamples, 4 * radius_ * rowSamples, maxGpuBandRows * rowSamples);
    const auto number = [](double value) { return static_cast<float>(value); };
    forEachBand(dst.size(), planes, samples, [&](Rect band) {
        const Planes floats = dst.depth() == depth ? Planes() : Planes::beside(guide, band.size(), dst.channels());
        run(kernel, guide, source, confidence, View(centres), number(guide_.scale), number(source_.scale),
            number(1 / source_.scale), number(confidenceScale_), number(eps_), number(epsFloor_), radius_, band.y,
            border_ == WindowBorder::cut, floats.empty() ? dst.crop(band) : View(floats));
        if (!floats.empty())
            pack(floats, dst.crop(band));
    });
}

Planes WindowFilter::fitOnGpu() const
{
    Planes planes = Planes::beside(guide_.pixels, size(), coefficientPlanes());
    runOnGpu(planes, true);
    return planes;
}

void WindowFilter::filter(const View& dst) const
{
    if (dst.memory())
        return runOnGpu(dst, false);
    const int guides = guide_.pixels.channels();
    forEachTile([&](Rect tile) {
        AveragedModelRows models(*this, tile);
        Planes guideRow(tile.width, guides, 1, depth()), result(tile.width, dst.channels(), 1);
        guideRow.clear();
        for (int y = tile.y; y < tile.br().y; ++y)
        {
            const Rect row(tile.x, y, tile.width, 1);
            prefetch(dst.crop(row));
            const View sums = models.next();
            unpackValid(guide_.pixels.crop(row), guideRow, View(guide_.range.mean), guide_.scale);
            call(kernels::apply_windows[guides - 1][isWeighted()], sums.grouped(planesPerSource()),
                 padded(guideRow).slice(2, 0), View(source_.range.mean), area(), 1 / source_.scale,
                 padded(result).slice(2, 0));
            pack(result, dst.crop(row));
        }
    });
}

WindowFilter::RowWriter WindowFilter::fit(Rect tile, bool averaged) const
{
    tile |= tile - Point(tile.x % lanes, 0); // whole blocks then end within the row's padding
    const int guides = guide_.pixels.channels();
    const auto writer = [&](const auto& models, double windows, std::vector<float> centre) -> RowWriter {
        return [=, this, centre = std::move(centre)](const View& whole) {
            const View row = padded(whole.crop(0, tile.x, tile.width));
            const View sums = models->next().grouped(planesPerSource());
            call(kernels::export_models[guides - 1][isWeighted()], sums, View(centre), View(source_.range.mean),
                 windows, guide_.scale, 1 / source_.scale, row.grouped(guides + 1).crop(2, 0, sums.extent(2)));
            if (holes_)
                call(kernels::export_hole_terms, sums.crop(1, guides + 1, 2), View(source_.range.mean),
                     1 / source_.scale, row.crop(1, sourceChannels() * (guides + 1), sourceChannels() + 1));
        };
    };
    if (averaged)
        return writer(std::make_shared<AveragedModelRows>(*this, tile), area(), std::vector<float>(guides));
    return writer(std::make_shared<ModelRows>(*this, Range(tile.x, tile.br().x), tile.y), 1, guide_.range.mean);
}

} // namespace cv::deepguided
