// `upsample` and `restore`.
#include "commands.hpp"
#include "pictures.hpp"

#include <opencv2/deepguided.hpp>

#include <map>

namespace cli {

int JointFilter::run()
{
    const Companion guides(guide, batch), confidences(confidence, batch);
    batch.sideOutputs = {{alpha, ".tiff"}, {beta, ".tiff"}, {preview, ".png"}};

    std::map<std::string, cv::Ptr<cv::SVLRM>> loaded;
    const auto filterNamed = [&](const std::string& name) {
        cv::Ptr<cv::SVLRM>& filter = loaded[name];
        if (filter)
            return filter;
        const cv::Ptr<cv::SVLRM> fresh = cv::SVLRM::create(name, device);
        const auto set = [&](const std::optional<double>& value, void (cv::SVLRM::*setter)(double)) {
            if (value)
                (*fresh.*setter)(*value);
        };
        set(maxHoleDistance, &cv::SVLRM::setMaxHoleDistance);
        set(scale, &cv::SVLRM::setScale);
        set(mu, &cv::SVLRM::setMu);
        set(eta, &cv::SVLRM::setEta);
        if (keepZeros || (upsampling && !fresh->isForDepth())) // the baselines take pictures by default
            fresh->setZeroIsHole(!keepZeros);
        return filter = fresh;
    };
    if (!model.empty())
        filterNamed(model); // one error for a bad model, not one for each file

    return runBatch(batch, [&](const cv::Mat& read, const fs::path& path) {
        if (model.empty() && !guides.given() && likelyContent(read) == Content::measurements)
            throw std::runtime_error("looks like a depth map, which needs --guide; for a photo give --model denoise");
        const char* suited = !guides.given() ? "denoise" : isGrey(read) ? "depth_restore" : "flash_deblur";
        const cv::Ptr<cv::SVLRM> filter = filterNamed(model.empty() ? suited : model);
        const bool isDepth = upsampling || filter->isForDepth();
        const cv::Mat source = isDepth ? onePlane(read, "a depth map") : read, by = guides.of(path);
        const cv::Mat weights = onePlane(confidences.of(path), "a confidence");
        checkTurnedAlike(by, source);

        std::vector<Result> results(4, {{}, Content::measurements});
        filter->filter(by, source, results[0].picture, weights);
        if (!isDepth)
            results[0].content = likelyContent(source);
        if (!alpha.empty() || !beta.empty())
            filter->coefficients(by, source, results[1].picture, results[2].picture, cv::noArray(), weights);
        if (!preview.empty())
            results[3] = {colouredDepth(onePlane(results[0].picture, "a depth map"), filter->getZeroIsHole())};
        return results;
    });
}

} // namespace cli
