#include "fast_filter.hpp"

#include "enlarge.hpp"
#include "kernel_call.hpp"

namespace cv::deepguided {
namespace {

void applyOnGpu(const WindowFilter& filter, const View& guide, const View& dst, const Outcome& outcome)
{
    const Planes coefficients = filter.fitOnGpu();
    const int channels = filter.sourceChannels();
    const Mat columns = enlargementTable(coefficients.width(), guide.width(), Alignment::centres);
    const Mat rows = enlargementTable(coefficients.height(), guide.height(), Alignment::centres);
    forEachBand(guide.size(), channels + guide.channels(), gpuBandSamples, [&](Rect band) {
        const Planes results = Planes::beside(guide, band.size(), channels);
        run(kernels::gpu_apply_shared[guide.channels() - 1], coefficients, View(columns).slice(1, 0),
            View(rows).slice(1, 0).crop(0, band.y, band.height), unpacked(guide.crop(band), filter.guideCentre()),
            filter.hasHoles(), outcome.least, outcome.greatest, results);
        store(results, outcome, dst.crop(band));
    });
}

/// Each row is fitted just before it is enlarged, so the coefficients never leave the cache.
SmallRows fittedRows(const WindowFilter& filter)
{
    const auto open = [&](Rect part) -> SmallRows::Reader {
        Planes ring(filter.size().width, filter.coefficientPlanes(), std::min(part.height, 2));
        return [ring = ring.clear(), write = filter.fit(part, true), row = part.y](int y) mutable {
            for (; row < y + ring.height(); ++row)
                write(ring.slice(2, row % 2));
            return twoRows(y % 2 ? ring.reversed(2) : View(ring), 0);
        };
    };
    return {filter.size(), filter.leastTileSide(), open};
}

void applyFittedModels(const WindowFilter& filter, const View& guide, const View& dst, const Outcome& outcome)
{
    if (dst.memory())
        return applyOnGpu(filter, guide, dst, outcome);

    constexpr int piece = 4 * enlargedBlock; // columns whose planes stay in the first-level cache
    const int channels = filter.sourceChannels();
    const auto kernel = kernels::apply_shared[guide.channels() - 1][filter.hasHoles()];
    forEachEnlarged(fittedRows(filter), guide.size(), Alignment::centres, [&]() -> RowsTask {
        return [&, guidePlanes = Planes(piece, guide.channels(), enlargedHeight).clear(),
                results = Planes(piece, channels, enlargedHeight)](const EnlargedRows& all) {
            for (int x = 0; x < all.area.width; x += piece)
            {
                const EnlargedRows rows = all.columns(x, std::min(piece, all.area.width - x));
                const Rect used({}, rows.area.size());
                for (int y = 0; y < used.height && x + piece < all.area.width; ++y)
                    for (const View* picture : {&guide, &dst})
                        prefetch(picture->crop(Rect(rows.area.br().x, rows.area.y + y, piece, 1)));
                unpack(guide.crop(rows.area), guidePlanes.crop(used), filter.guideCentre());
                rows.run(kernel, guidePlanes, outcome.least, outcome.greatest, padded(results.crop(used)));
                store(results, outcome, dst.crop(rows.area));
            }
        };
    });
}

} // namespace

void store(const View& results, const Outcome& outcome, const View& dst)
{
    if (outcome.labels.empty())
        return pack(results, dst);
    const Planes best = Planes::beside(results, dst.size(), 2);
    run(kernels::best_class, results, View(outcome.labels), best, true, best);
    pack(best.crop(1, 1, 1), dst);
}

void fitAndEnlarge(const WindowProblem& small, const View& guide, const View& dst, const Outcome& outcome)
{
    applyFittedModels(WindowFilter(small), guide, dst, outcome);
}

void upsampleAroundHoles(WindowProblem lowRes, const View& guide, const View& dst)
{
    Planes areaMeans;
    if (lowRes.guide.empty())
    {
        lowRes.guide = areaMeans = resample(guide, lowRes.source.size(), Sampling::area);
        lowRes.hasHighResHoles = mayHaveMissingSamples(guide, areaMeans);
        if (lowRes.hasHighResHoles)
        {
            areaMeans = shrinkAroundHoles({guide}, {}, lowRes.source.size());
            lowRes.guide = areaMeans.crop(1, 1, guide.channels());
        }
    }
    else
        lowRes.hasHighResHoles = hasMissingSamples(guide);
    fitAndEnlarge(lowRes, guide, dst);
}

void filterSmall(const WindowProblem& problem, Size size, Sampling sampling, const View& dst)
{
    const bool selfGuided = problem.guide == problem.source;
    // Linear sampling skips pixels, so only area means reveal every missing sample.
    const bool hasKnownHoles = !problem.confidence.empty() ||
                               (sampling == Sampling::linear && (hasMissingSamples(problem.guide) ||
                                                                 (!selfGuided && hasMissingSamples(problem.source))));
    if (!hasKnownHoles)
    {
        const Planes guide = resample(problem.guide, size, sampling);
        const Planes source = selfGuided ? guide : resample(problem.source, size, sampling);
        if (sampling == Sampling::linear || (!mayHaveMissingSamples(problem.guide, guide) &&
                                             (selfGuided || !mayHaveMissingSamples(problem.source, source))))
            return fitAndEnlarge({guide, source, problem.radius, problem.eps, {}, problem.border}, problem.guide, dst);
    }
    const int guides = problem.guide.channels();
    const Planes small = shrinkAroundHoles({problem.guide, problem.source}, problem.confidence, size);
    fitAndEnlarge({small.crop(1, 1, guides), small.crop(1, 1 + guides, problem.source.channels()), problem.radius,
                   problem.eps, small.crop(1, 0, 1), problem.border},
                  problem.guide, dst);
}

} // namespace cv::deepguided
