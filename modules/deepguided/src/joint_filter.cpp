#include "joint_filter.hpp"

#include "kernel_call.hpp"
#include "pointwise_guide.hpp"

#include <bit>

namespace cv::deepguided {
namespace {

struct Stretch
{
    Range read, kept;
};

/// Covers a length with as few tiles as `side` allows. They are all of one size once aligned, since a net that changes
/// size must lay itself out again.
std::vector<Stretch> stretches(int length, int side, int margin)
{
    if (length <= side)
        return {{{0, length}, {0, length}}};
    margin = roundUp(margin, tileAlignment);
    const int count = divUp(length - 2 * margin, std::max(side - 2 * margin, 2 * margin));
    const int step = roundUp(divUp(length - 2 * margin, count), tileAlignment), size = step + 2 * margin;
    std::vector<Stretch> result;
    for (int kept = 0; kept < length; kept = result.back().kept.end)
    {
        const int start = std::max(std::min(kept - margin, roundUp(length, tileAlignment) - size), 0);
        const int end = std::min(start + size, length);
        result.push_back({{start, end}, {kept, end == length ? length : end - margin}});
    }
    return result;
}

} // namespace

void filterJointly(const MapPredictor& predictor, const MapSettings& settings, const JointProblem& problem,
                   const JointResults& results)
{
    const Size size = problem.guide.size();
    const Size2d ratio(1.0 * size.width / problem.sourceSize.width, 1.0 * size.height / problem.sourceSize.height);
    const int side = predictor.tileSide(), margin = predictor.margin(settings);
    const auto holeBits = std::bit_cast<int>(problem.hole);

    for (const Stretch& down : stretches(size.height, side, margin))
        for (const Stretch& across : stretches(size.width, side, margin))
        {
            const Rect area(across.read.start, down.read.start, across.read.size(), down.read.size());
            const Rect kept(across.kept.start, down.kept.start, across.kept.size(), down.kept.size());
            const SourceArea source = problem.read(area);
            const Planes colours = problem.isGuidedBySource ? source.values
                                                            : unpacked(withoutAlpha(problem.guide.crop(area)), {},
                                                                       unitScale(problem.guide.depth()));
            const Planes luma = Planes::beside(colours, area.size(), 1);
            PointwiseGuide::weighted(0.299f, 0.587f, 0.114f).apply(threeChannels(colours), luma);
            const auto [alpha, beta] =
                predictor.predict({source.values, source.weight, threeChannels(colours), luma, area, ratio}, settings);

            const auto store = [&](const View& planes, const View& to) {
                const View from = planes.crop(kept - area.tl());
                forEachStrip(from, [&](Rect strip) { pack(from.crop(strip), to.crop(strip + kept.tl())); });
            };
            const View* const wanted[] = {&results.filtered, &results.alpha, &results.beta};
            const bool hasHoles = !source.reached.empty();
            for (int i = 0; i < 3; ++i)
                if (!wanted[i]->empty())
                {
                    const Planes planes = Planes::beside(alpha, area.size(), alpha.channels());
                    run(kernels::apply_maps, alpha, beta, luma, hasHoles ? source.reached : luma, hasHoles, holeBits,
                        problem.units.centre, problem.units.unit, problem.least, problem.greatest, i, planes);
                    store(planes, *wanted[i]);
                }
            if (!results.luma.empty())
                store(luma, results.luma);
        }
}

} // namespace cv::deepguided
