// Refines a coarse mask, depth map and label map, and draws each before and after.
// The predictions here are a generated scene's truth, blurred and reduced. A real one comes from cv::dnn::Net::forward.
#include "generated_scene.hpp"

#include <opencv2/deepguided.hpp>
#include <opencv2/imgcodecs.hpp>

#include <iostream>

static cv::Mat coarse(const cv::Mat& truth)
{
    cv::Mat prediction;
    truth.convertTo(prediction, CV_32F);
    cv::GaussianBlur(prediction, prediction, {}, 6);
    cv::resize(prediction, prediction, {48, 48}, 0, 0, cv::INTER_AREA);
    return prediction;
}

static cv::Mat beforeAndAfter(const cv::Mat& before, const cv::Mat& after, int interpolation)
{
    cv::Mat both;
    cv::resize(before, both, after.size(), 0, 0, interpolation);
    cv::vconcat(cv::Mat(both), after, both);
    cv::normalize(both, both, 0, 255, cv::NORM_MINMAX, CV_8U);
    cv::applyColorMap(both, both, cv::COLORMAP_VIRIDIS);
    return both;
}

int main(int argc, char** argv)
try
{
    const cv::CommandLineParser parser(argc, argv, "{@result | refined.png | the picture to write}");
    const GeneratedScene scene = generateScene();

    cv::Mat mask, depth, labels, coarseLabels;
    const cv::Mat coarseMask = coarse(scene.labels == 3), coarseDepth = coarse(scene.millimetres);
    cv::resize(scene.labels, coarseLabels, {48, 48}, 0, 0, cv::INTER_NEAREST_EXACT);
    cv::DeepGuidedFilter::create("refine_saliency")->refine(scene.picture, coarseMask, mask);
    cv::DeepGuidedFilter::create("refine_depth")->refine(scene.picture, coarseDepth, depth);
    cv::DeepGuidedFilter::create("refine_segmentation")->refineLabels(scene.picture, coarseLabels, labels);

    cv::Mat all;
    cv::hconcat(std::vector<cv::Mat>{beforeAndAfter(coarseMask, mask, cv::INTER_LINEAR),
                                     beforeAndAfter(coarseDepth, depth, cv::INTER_LINEAR),
                                     beforeAndAfter(coarseLabels, labels, cv::INTER_NEAREST_EXACT)},
                all);
    return cv::imwrite(parser.get<std::string>("@result"), all) ? 0 : 1;
}
catch (const std::exception& error)
{
    std::cerr << error.what() << '\n';
    return 1;
}
