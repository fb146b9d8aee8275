// deepguided_operator: applies one teacher operator to one picture.
#include "operators.hpp"

#include <CLI/CLI.hpp>
#include <opencv2/imgcodecs.hpp>

#include <iostream>
#include <stdexcept>
#include <string>

namespace {

cv::Mat readPicture(const std::string& path, cv::ImreadModes mode)
{
    cv::Mat picture = cv::imread(path, mode);
    if (picture.empty())
        throw std::runtime_error("cannot read a picture from " + path);
    return picture;
}

cv::Mat applyOperator(const std::string& name, const cv::Mat& bgr, const std::string& referencePath, double smoothness)
{
    if (name == "l0_smooth")
        return operators::l0Smooth(bgr);
    if (name == "detail")
        return operators::enhanceDetail(bgr);
    if (name == "style")
        return operators::transferStyle(bgr, readPicture(referencePath, cv::IMREAD_GRAYSCALE));
    return operators::dehaze(bgr, smoothness);
}

int run(int argc, char** argv)
{
    std::string name, inputPath, outputPath, referencePath;
    double smoothness = operators::usualSmoothness;
    CLI::App app("Applies an exact image operator to a picture, to make a training target.");
    app.add_option("NAME", name, "The operator")
        ->required()
        ->check(CLI::IsMember({"l0_smooth", "detail", "style", "dehaze"}));
    app.add_option("INPUT", inputPath, "The picture, read as 8-bit colour")->required()->check(CLI::ExistingFile);
    app.add_option("OUTPUT", outputPath, "The result; the extension chooses the format")->required();
    app.add_option("--reference", referencePath, "The picture whose look to copy, read as grey; required for style")
        ->check(CLI::ExistingFile);
    app.add_option("--smoothness", smoothness, "For dehaze: the weight on the transmission's smoothness")
        ->check(CLI::PositiveNumber)
        ->capture_default_str();
    CLI11_PARSE(app, argc, argv);

    if (name == "style" && referencePath.empty())
        throw std::runtime_error("style needs --reference PICTURE");
    if (name != "style" && !referencePath.empty())
        throw std::runtime_error("--reference is only for style, not for " + name);
    if (!cv::haveImageWriter(outputPath))
        throw std::runtime_error("the extension of " + outputPath + " names no known picture format; try .png");
    if (!cv::imwrite(outputPath,
                     applyOperator(name, readPicture(inputPath, cv::IMREAD_COLOR), referencePath, smoothness)))
        throw std::runtime_error("cannot write " + outputPath);
    return 0;
}

} // namespace

int main(int argc, char** argv)
{
    try
    {
        return run(argc, argv);
    }
    catch (const std::exception& error)
    {
        std::cerr << "deepguided_operator: " << error.what() << '\n';
        return 1;
    }
}
