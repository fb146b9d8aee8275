// Multiscale detail manipulation on a weighted-least-squares decomposition (Farbman et al. 2008).
#include "operators.hpp"
#include "picture.hpp"
#include "weighted_least_squares.hpp"

#include <Eigen/Core>
#include <opencv2/imgproc.hpp>

#include <array>
#include <cfloat>
#include <cmath>

namespace operators {
namespace {

/// The steepness of the boost of each layer, and the gain of the base before its boost.
struct Look
{
    float fine, medium, base, exposure;
};
constexpr std::array<Look, 3> looks{{{25, 1, 1, 1}, {1, 40, 1, 1}, {4, 1, 15, 1.1f}}};
constexpr float midLightness = 56; // the base is boosted around this, on CIELAB's scale of 0 to 100
constexpr float chromaGain = 1.1f;
constexpr float lightnessTolerance = 0.03f; // the boosts turn this into about a quarter of an 8-bit level

/// Decodes sRGB first: on encoded floats cv::cvtColor interpolates a coarse table, whose errors the boosts would show.
cv::Mat toLab(const cv::Mat& bgr)
{
    cv::Mat1f linearOfCode(1, 256);
    for (int code = 0; code < 256; ++code)
    {
        const double encoded = code / 255.0;
        linearOfCode(code) = encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4);
    }
    cv::Mat lab;
    cv::LUT(bgr, linearOfCode, lab);
    cv::cvtColor(lab, lab, cv::COLOR_LBGR2Lab);
    return lab;
}

cv::Mat1f smoothLightness(const cv::Mat1f& lightness, double lambda)
{
    cv::Mat1f logLightness;
    cv::log(lightness + DBL_EPSILON, logLightness);
    const auto edgeWeights = [lambda](const cv::Mat1f& difference) -> cv::Mat1f {
        cv::Mat1f contrast;
        cv::pow(difference, 1.2, contrast);
        return lambda / (contrast + 1e-4);
    };
    return solveWeightedLeastSquares(lightness, cv::Mat1f::ones(lightness.size()), logLightness, edgeWeights,
                                     lightnessTolerance);
}

/// A logistic curve through 0 that maps -50 and 50 to themselves.
cv::Mat1f boost(const cv::Mat1f& layer, float steepness)
{
    cv::Mat1f boosted = layer * (steepness / 200);
    Eigen::Map<Eigen::ArrayXf> values(boosted[0], boosted.rows * boosted.cols);
    values = values.tanh() * (50 / std::tanh(steepness / 4));
    return boosted;
}

} // namespace

cv::Mat enhanceDetail(const cv::Mat& bgr)
{
    requirePicture(bgr, CV_8UC3, "bgr");
    cv::Mat lab = toLab(bgr);
    cv::Mat1f lightness;
    cv::extractChannel(lab, lightness, 0);
    lab *= chromaGain; // the lightness channel is replaced below

    const cv::Mat1f smooth = smoothLightness(lightness, 0.125), base = smoothLightness(lightness, 0.5);
    const cv::Mat1f fineLayer = lightness - smooth, mediumLayer = smooth - base;

    cv::Mat sum = cv::Mat::zeros(bgr.size(), CV_32FC3), rendered;
    for (const Look& look : looks)
    {
        const cv::Mat1f boosted = midLightness + boost(look.exposure * base - midLightness, look.base) +
                                  boost(mediumLayer, look.medium) + boost(fineLayer, look.fine);
        cv::insertChannel(boosted, lab, 0);
        cv::cvtColor(lab, rendered, cv::COLOR_Lab2BGR); // clips each channel to [0, 1]
        sum += rendered;
    }
    cv::Mat result;
    sum.convertTo(result, CV_8U, 255.0 / looks.size());
    return result;
}

} // namespace operators
