// `enhance`, and the list of models.
#include "commands.hpp"
#include "video_file.hpp"

#include <opencv2/deepguided.hpp>

#include <iostream>

namespace cli {

int Enhance::run()
{
    const cv::Ptr<cv::DeepGuidedFilter> filter = cv::DeepGuidedFilter::create(model, device);
    filter->setStrength(strength);
    const auto photo = [&](cv::Mat& picture, const fs::path&) {
        filter->apply(picture, picture);
        return std::vector{Result{picture}};
    };
    const auto video = [&]() -> FrameFilter {
        return [stream = filter->createStream()](cv::Mat& frame) { stream->apply(frame, frame); };
    };
    return runBatch(batch, photo, video);
}

void listModels(const std::vector<std::string>& names)
{
    for (const std::string& name : names.empty() ? cv::deepguided::builtInModels() : names)
    {
        const cv::deepguided::ModelInfo info = cv::deepguided::describeModel(name);
        std::cout << cv::format("%-20s %-9s format %d  %s\n", name.c_str(), info.kind.c_str(), info.formatVersion,
                                info.description.c_str());
    }
}

} // namespace cli
