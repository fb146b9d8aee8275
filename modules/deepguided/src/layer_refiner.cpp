// The refinement of Wu et al.: the prediction is enlarged, and filtered at full size by the guided layer.
#include "kernel_call.hpp"
#include "pointwise_guide.hpp"
#include "refiner.hpp"
#include "resample.hpp"
#include "window_filter.hpp"

namespace cv::deepguided {
namespace {

std::vector<PointwiseGuide> learnedGuides(const Manifest& entries)
{
    const std::vector<float> hiddenBiases = entries.numbers("hidden_biases", 0, 256);
    const std::vector<float> outputBiases = entries.numbers("output_biases", 0, maxPlanes);
    const int count = static_cast<int>(hiddenBiases.size());
    const std::vector<float> hidden = entries.numbers("hidden_weights", 3 * hiddenBiases.size());
    const std::vector<float> output = entries.numbers("output_weights", outputBiases.size() * count);
    std::vector<PointwiseGuide> guides;
    for (const float bias : outputBiases)
    {
        Mat_<float> units(count, 5);
        for (int unit = 0; unit < count; ++unit)
        {
            std::copy_n(&hidden[3 * unit], 3, units[unit]);
            units(unit, 3) = hiddenBiases[unit];
            units(unit, 4) = output[guides.size() * count + unit];
        }
        guides.push_back({units, bias, 0});
    }
    return guides;
}

Planes guideFor(const View& picture, const PointwiseGuide& guide)
{
    Planes plane = Planes::beside(picture, picture.size(), 1);
    forEachStrip(picture, [&](Rect strip) {
        guide.apply(threeChannels(unpacked(withoutAlpha(picture.crop(strip)), {}, unitScale(picture.depth()))),
                    plane.crop(strip));
    });
    return plane;
}

class LayerRefiner final : public Refiner
{
public:
    explicit LayerRefiner(const Manifest& manifest)
        : guides_(manifest.has("guide") ? learnedGuides(manifest.section("guide")) : std::vector{plainSum()})
    {}

    void refine(const View& picture, const Prediction& prediction, const LayerSettings& settings,
                const View& dst) const override
    {
        checkChannels(prediction.view().channels());
        if (settings.secondPass && dst.depth() != CV_32F)
            CV_Error_(Error::StsUnsupportedFormat,
                      ("prediction has depth %s; the second pass expects CV_32F logits", depthToString(dst.depth())));
        Planes guide;
        for (int c = 0; c < dst.channels(); ++c)
            pack(filtered(picture, unpacked(prediction.view().crop(1, c, 1)), c, settings, guide), dst.crop(1, c, 1));
    }

    void label(const View& picture, const Prediction& prediction, const LayerSettings& settings,
               const View& dst) const override
    {
        const Classes classes(prediction, picture.size(), false);
        if (!prediction.isLabelMap())
            checkChannels(prediction.view().channels());
        else if (guides_.size() > 1 && (classes.labels[0] < 0 || classes.labels.back() >= guides_.size()))
            CV_Error_(Error::StsOutOfRange, ("the label map holds %g to %g; this model has guides for 0 to %zu",
                                             classes.labels[0], classes.labels.back(), guides_.size() - 1));
        const Planes best = Planes::beside(picture, picture.size(), 2);
        Planes guide;
        for (int i = 0; i < static_cast<int>(classes.labels.size()); ++i)
            run(kernels::best_class,
                filtered(picture, classes.plane(i), static_cast<int>(classes.labels[i]), settings, guide),
                View(classes.labels).crop(0, i, 1), best, i == 0, best);
        pack(best.crop(1, 1, 1), dst);
    }

private:
    static PointwiseGuide plainSum() { return PointwiseGuide::weighted(1, 1, 1); }

    void checkChannels(size_t channels) const
    {
        if (guides_.size() > 1 && channels != guides_.size())
            CV_Error_(Error::StsUnmatchedFormats,
                      ("the prediction has %zu channels; this model has guides for %zu", channels, guides_.size()));
    }

    /// `guide` keeps the plane from one channel to the next, where they share it.
    Planes filtered(const View& picture, const Planes& plane, int channel, const LayerSettings& settings,
                    Planes& guide) const
    {
        if (guide.empty() || guides_.size() > 1)
        {
            guide = {};
            guide = guideFor(picture, guides_[guides_.size() > 1 ? channel : 0]);
        }
        const Planes enlarged = resample(movedBeside(picture, plane), picture.size(), Sampling::linear);
        Planes result = Planes::beside(picture, picture.size(), 1);
        WindowFilter({guide, enlarged, settings.radius, settings.eps, {}, WindowBorder::cut}).filter(result);
        if (settings.secondPass)
        {
            run(kernels::squash, result, true, enlarged);
            WindowFilter(
                {guideFor(picture, plainSum()), enlarged, settings.radius, settings.eps, {}, WindowBorder::cut})
                .filter(result);
            run(kernels::squash, result, false, result);
        }
        return result;
    }

    std::vector<PointwiseGuide> guides_; // one for all channels, or one for each
};

} // namespace

std::unique_ptr<Refiner> makeLayerRefiner(const ModelFile& file)
{
    return std::make_unique<LayerRefiner>(file.manifest());
}

} // namespace cv::deepguided
