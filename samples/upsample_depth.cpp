// Enlarges a depth map under a picture, and draws the picture, the input and its bicubic enlargement over
// alpha, beta and the result.
#include "generated_scene.hpp"

#include <opencv2/deepguided.hpp>
#include <opencv2/imgcodecs.hpp>

#include <iostream>

/// From blue at `least` to red at `greatest`.
static cv::Mat coloured(const cv::Mat& plane, double least, double greatest)
{
    cv::Mat picture;
    const double gain = 235 / std::max(greatest - least, 1e-30);
    plane.convertTo(picture, CV_8U, gain, 10 - gain * least);
    cv::applyColorMap(picture, picture, cv::COLORMAP_TURBO);
    return picture;
}

int main(int argc, char** argv)
try
{
    const cv::CommandLineParser parser(argc, argv,
                                       "{help    |               | print this}"
                                       "{@result | upsampled.png | the picture to write}"
                                       "{guide   |               | a picture; by default a generated scene}"
                                       "{depth   |               | its small depth map}");
    if (parser.has("help"))
    {
        parser.printMessage();
        return 0;
    }
    cv::Mat guide, small;
    if (parser.has("guide"))
    {
        guide = cv::imread(parser.get<std::string>("guide"));
        small = cv::imread(parser.get<std::string>("depth"), cv::IMREAD_ANYDEPTH);
    }
    else
    {
        const GeneratedScene scene = generateScene();
        guide = scene.picture;
        cv::resize(scene.millimetres, small, scene.picture.size() / 16, 0, 0, cv::INTER_AREA);
    }

    const cv::Ptr<cv::SVLRM> model = cv::SVLRM::create("depth_upsample");
    cv::Mat depth, alpha, beta;
    model->filter(guide, small, depth);
    model->coefficients(guide, small, alpha, beta);

    cv::Mat nearest, bicubic, top, bottom, all;
    cv::resize(small, nearest, guide.size(), 0, 0, cv::INTER_NEAREST_EXACT);
    cv::resize(small, bicubic, guide.size(), 0, 0, cv::INTER_CUBIC);
    double near = 0, far = 0;
    cv::minMaxLoc(small, &near, &far);
    const double span = far - near;
    cv::hconcat(std::vector<cv::Mat>{guide, coloured(nearest, near, far), coloured(bicubic, near, far)}, top);
    cv::hconcat(std::vector<cv::Mat>{coloured(alpha, -span / 2, span / 2), coloured(beta, near, far),
                                     coloured(depth, near, far)},
                bottom);
    cv::vconcat(top, bottom, all);
    return cv::imwrite(parser.get<std::string>("@result"), all) ? 0 : 1;
}
catch (const std::exception& error)
{
    std::cerr << error.what() << '\n';
    return 1;
}
