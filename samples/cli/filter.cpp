// `filter`.
#include "commands.hpp"
#include "pictures.hpp"

#include <opencv2/deepguided.hpp>

namespace cli {
namespace {

namespace dg = cv::deepguided;

/// 255 for 8 bits. Deeper pictures seldom fill their type, so theirs is measured.
double rangeOf(const cv::Mat& guide)
{
    if (guide.depth() == CV_8U)
        return 255;
    const cv::Mat samples = guide.reshape(1);
    double least = 0, greatest = 0;
    cv::minMaxLoc(samples, &least, &greatest, nullptr, nullptr, findValidSamples(samples));
    return greatest - least;
}

} // namespace

int GuidedFilter::run()
{
    const Companion guides(guide, batch), confidences(confidence, batch);
    return runBatch(batch, [&](const cv::Mat& read, const fs::path& path) {
        const cv::Mat picture = depth ? onePlane(read, "a depth map") : read;
        const cv::Mat by = guides.given() ? guides.of(path) : picture;
        const cv::Mat weights = depth ? picture > 0 : onePlane(confidences.of(path), "a confidence");
        const double regulariser = eps ? *eps : std::pow(0.1 * rangeOf(by), 2);
        cv::Mat result;
        if (weights.empty())
            dg::fastGuidedFilter(by, picture, result, radius, regulariser, subsample, -1, device);
        else
            dg::guidedFilter(by, picture, result, std::max(cvRound(1.0 * radius / subsample), std::min(radius, 1)),
                             regulariser, -1, 1.0 / subsample, weights, device);
        if (picture.channels() == 4) // keep alpha
            cv::mixChannels(picture, result, {3, 3});
        return std::vector{Result{result, depth ? Content::measurements : likelyContent(picture)}};
    });
}

} // namespace cli
