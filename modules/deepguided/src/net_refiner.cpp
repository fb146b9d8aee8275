// The shipped refiners: a small net moves each channel's edges on a reduced picture, and a guided layer enlarges that.
#include "fast_filter.hpp"
#include "joint_filter.hpp"
#include "kernel_call.hpp"
#include "refiner.hpp"

namespace cv::deepguided {
namespace {

/// Samples of all the channels that are enlarged together. Each has four planes of coefficients.
constexpr double groupSamples = 5e6;

class NetRefiner final : public Refiner
{
public:
    NetRefiner(const ModelFile& file, int device)
        : workingPixels_(file.manifest().integer("working_pixels", 256, 1 << 22)),
          predictor_(makeCellPredictor(file, Task::prediction, device))
    {}

    void refine(const View& picture, const Prediction& prediction, const LayerSettings& settings,
                const View& dst) const override
    {
        const View& given = prediction.view();
        const Size size = workingSize(picture.size(), given.size());
        const Planes guide = reduceTo(withoutAlpha(picture), size);
        const ValueRange range = measureRange(given);
        const int together = static_cast<int>(std::clamp<double>(groupSamples / size.area(), 1, given.channels()));
        for (int first = 0; first < given.channels(); first += together)
        {
            const int count = std::min(together, given.channels() - first);
            const Planes sharpened = sharpen(guide, picture.depth(), strengthFor(picture.size(), given.size()), count,
                                             [&](int i) { return reduceTo(given.crop(1, first + i, 1), size); });
            enlarge(guide, sharpened, picture, settings, dst.crop(1, first, count),
                    {static_cast<float>(range.least), static_cast<float>(range.greatest), {}});
        }
    }

    void label(const View& picture, const Prediction& prediction, const LayerSettings& settings,
               const View& dst) const override
    {
        // Every class that could win is held at once, so more classes get fewer pixels.
        const auto sizeFor = [&](int classes) {
            return workingSize(picture.size(), prediction.view().size(), groupSamples / std::max(classes, 5));
        };
        Classes classes(prediction, sizeFor(prediction.view().channels()), true);
        const int count = static_cast<int>(classes.labels.size());
        const Size size = sizeFor(std::max(count, prediction.view().channels()));
        const Planes guide = reduceTo(withoutAlpha(picture), size);
        const Planes sharpened =
            sharpen(guide, picture.depth(), 1, count, [&](int i) { return reduceTo(classes.plane(i), size); });
        classes.plane = {};
        enlarge(guide, sharpened, picture, settings, dst, {-FLT_MAX, FLT_MAX, classes.labels});
    }

    const Network* network() const override { return predictor_->network(); }

private:
    /// The picture's shape, with at least as many pixels as the prediction, so that the net's reach follows the ratio.
    Size workingSize(Size picture, Size prediction, double mostPixels = HUGE_VAL) const
    {
        const double pixels = std::min(std::max<double>(workingPixels_, Size2d(prediction).area()), mostPixels);
        const double factor = std::min(std::sqrt(pixels / Size2d(picture).area()), 1.0);
        return {std::max(cvRound(picture.width * factor), 1), std::max(cvRound(picture.height * factor), 1)};
    }

    /// A prediction that has the picture's own resolution has had its say on every pixel, and keeps half of it.
    static double strengthFor(Size picture, Size prediction)
    {
        return std::clamp(std::sqrt(Size2d(picture).area() / Size2d(prediction).area()) / 2, 0.5, 1.0);
    }

    /// On the host, where the net and the prediction are.
    template <typename Plane>
    Planes sharpen(const Planes& guide, int depth, double strength, int count, const Plane& plane) const
    {
        const Planes colours = unpacked(downloaded(guide), {}, unitScale(depth));
        Planes result(guide.width(), count, guide.height());
        const auto one = [&](int i) {
            const Planes source = plane(i);
            const ValueRange range = measureRange(source);
            const Units units{range.mean[0], std::max(static_cast<float>(range.span), depthUnits(range).unit)};
            const auto read = [&](Rect area) { return readSource(source, guide.size(), area, units); };
            const JointProblem problem{colours,
                                       read,
                                       source.size(),
                                       units,
                                       static_cast<float>(range.least),
                                       static_cast<float>(range.greatest)};
            filterJointly(*predictor_, {}, problem, {result.crop(1, i, 1), {}, {}, {}});
            if (const Mat refined = matOf(result.crop(1, i, 1)); strength < 1)
                addWeighted(refined, strength, matOf(resample(source, guide.size(), Sampling::linear)), 1 - strength, 0,
                            refined);
        };
        // Small pictures share out better by channel than by layer; large ones would each need a net's memory.
        if (count > 1 && guide.size().area() < 1 << 17)
            parallelTasks(count, one);
        else
            for (int i = 0; i < count; ++i)
                one(i);
        return result;
    }

    static void enlarge(const Planes& guide, const Planes& sharpened, const View& picture,
                        const LayerSettings& settings, const View& dst, const Outcome& outcome)
    {
        const Planes source = movedBeside(guide, sharpened);
        if (guide.size() == picture.size())
            return store(source, outcome, dst);
        const double eps = settings.eps / std::pow(unitScale(picture.depth()), 2);
        fitAndEnlarge({guide, source, settings.radius, eps, {}}, withoutAlpha(picture), dst, outcome);
    }

    int workingPixels_;
    std::unique_ptr<MapPredictor> predictor_;
};

} // namespace

std::unique_ptr<Refiner> makeNetRefiner(const ModelFile& file, int device)
{
    return std::make_unique<NetRefiner>(file, device);
}

} // namespace cv::deepguided
