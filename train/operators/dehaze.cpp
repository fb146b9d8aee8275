// Non-local image dehazing (Berman et al. 2016).
#include "airlight.hpp"
#include "operators.hpp"
#include "picture.hpp"
#include "weighted_least_squares.hpp"

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <vector>

namespace operators {
namespace {

constexpr int lineCount = 1000;
constexpr float leastTransmission = 0.1f;
constexpr float transmissionTolerance = 1e-4f; // at the least transmission, about a quarter of an 8-bit level

/// Evenly spread directions from the airlight, one per haze line: a Fibonacci lattice on the sphere.
class Directions
{
public:
    Directions() : lattice(lineCount, 3)
    {
        const double goldenAngle = CV_PI * (3 - std::sqrt(5.0));
        for (int line = 0; line < lineCount; ++line)
        {
            const double height = (2 * line + 1.0) / lineCount - 1, radius = std::sqrt(1 - height * height);
            lattice.row(line) << radius * std::cos(line * goldenAngle), radius * std::sin(line * goldenAngle), height;
        }
    }

    /// The lattice is sorted by height, 0.002 apart, and no unit vector is further than 0.09 from it. So the nearest
    /// direction is within 45 places of the vector's own height.
    int nearest(const cv::Vec3f& unit) const
    {
        constexpr int window = 96;
        const int first = std::clamp(cvRound((unit[2] + 1) * lineCount / 2) - window / 2, 0, lineCount - window);
        const auto nearby = lattice.middleRows<window>(first);
        const Eigen::Array<float, window, 1> cosine =
            nearby.col(0) * unit[0] + nearby.col(1) * unit[1] + nearby.col(2) * unit[2];
        return first + static_cast<int>(std::find(cosine.begin(), cosine.end(), cosine.maxCoeff()) - cosine.begin());
    }

private:
    Eigen::ArrayX3f lattice;
};

/// Statistics of the distances from the airlight, or radii, of the pixels on one haze line.
struct HazeLine
{
    double count = 0, sum = 0, sumOfSquares = 0;
    float longest = 0;

    void add(float radius)
    {
        count += 1;
        sum += radius;
        sumOfSquares += double{radius} * radius;
        longest = std::max(longest, radius);
    }

    double deviation() const
    {
        return count < 2 ? 0 : std::sqrt(std::max(0.0, sumOfSquares - sum * sum / count) / (count - 1));
    }
};

/// Lines with many pixels, spread over a range of radii, most likely hold a haze-free pixel. In [0, 1].
std::vector<float> rateLines(const std::vector<HazeLine>& lines)
{
    double widest = 1e-6; // keeps the ratio finite when no line has any spread
    for (const HazeLine& line : lines)
        widest = std::max(widest, line.deviation());
    std::vector<float> ratings;
    ratings.reserve(lines.size());
    for (const HazeLine& line : lines)
        ratings.push_back(std::min(1.0, line.count / 50) *
                          std::min(1.0, 3 * std::max(0.001, line.deviation() / widest - 0.1)));
    return ratings;
}

/// Any lower transmission would make a channel of the scene negative.
float transmissionBound(const cv::Vec3f& colour, const cv::Vec3f& airlight)
{
    float bound = leastTransmission;
    for (int channel = 0; channel < 3; ++channel)
        if (airlight[channel] > 0)
            bound = std::max(bound, 1 - colour[channel] / airlight[channel]);
    return bound;
}

struct RawTransmission
{
    cv::Mat1f value, confidence;
};

/// Takes the pixel furthest from the airlight on each haze line to be free of haze.
RawTransmission measureAlongHazeLines(const cv::Mat3f& hazy, const cv::Vec3f& airlight)
{
    const Directions directions;
    const int pixels = hazy.rows * hazy.cols;
    std::vector<HazeLine> lines(lineCount);
    std::vector<int> lineOfPixel(pixels);
    std::vector<float> radius(pixels);
    for (int pixel = 0; pixel < pixels; ++pixel)
    {
        const cv::Vec3f offset = hazy[0][pixel] - airlight;
        radius[pixel] = std::max(1e-6f, std::sqrt(offset.dot(offset))); // a pixel may be the airlight itself
        lineOfPixel[pixel] = directions.nearest(offset / radius[pixel]);
        lines[lineOfPixel[pixel]].add(radius[pixel]);
    }

    const std::vector<float> ratings = rateLines(lines);
    RawTransmission raw{cv::Mat1f(hazy.size()), cv::Mat1f(hazy.size())};
    for (int pixel = 0; pixel < pixels; ++pixel)
    {
        const int line = lineOfPixel[pixel];
        raw.value[0][pixel] =
            std::max(radius[pixel] / lines[line].longest, transmissionBound(hazy[0][pixel], airlight));
        raw.confidence[0][pixel] = ratings[line];
    }
    double lowest = 0, highest = 0;
    cv::minMaxLoc(raw.confidence, &lowest, &highest);
    for (float& confidence : raw.confidence)
        confidence = (confidence - lowest) / (highest - lowest + 1e-5);
    return raw;
}

/// Takes doubtful pixels of the top row for sky, as distant as anything below them. This also makes sure that some
/// confidence is positive.
void anchorTopRow(RawTransmission& raw)
{
    cv::Mat1f columnMinimum;
    cv::reduce(raw.value, columnMinimum, 0, cv::REDUCE_MIN);
    const cv::Mat doubtful = raw.confidence.row(0) < 0.6;
    columnMinimum.copyTo(raw.value.row(0), doubtful);
    raw.confidence.row(0).setTo(0.8, doubtful);
}

cv::Mat3f removeHaze(const cv::Mat3f& hazy, const cv::Vec3f& airlight, const cv::Mat1f& transmission)
{
    constexpr float hazeLeft = 1.06f; // a little haze keeps the look natural
    cv::Mat3f scene(hazy.size());
    for (int y = 0; y < hazy.rows; ++y)
        for (int x = 0; x < hazy.cols; ++x)
        {
            const cv::Vec3f colour = (hazy(y, x) - (1 - hazeLeft * transmission(y, x)) * airlight) /
                                     std::max(transmission(y, x), leastTransmission);
            for (int channel = 0; channel < 3; ++channel)
                scene(y, x)[channel] = std::clamp(colour[channel], 0.f, 1.f);
        }
    return scene;
}

/// Reorders the plane, which is continuous.
float quantile(cv::Mat1f& plane, double fraction)
{
    float* const wanted = plane[0] + static_cast<size_t>(fraction * plane.total());
    std::nth_element(plane[0], wanted, plane[0] + plane.total());
    return *wanted;
}

/// Saturates half a percent of each channel at both ends, with the limits drawn together to keep the colour balance.
cv::Mat3b stretchContrast(cv::Mat3f& scene)
{
    cv::Mat values = scene.reshape(1);
    cv::normalize(values, values, 0, 1, cv::NORM_MINMAX);
    Eigen::Array3f low, high;
    cv::Mat1f plane;
    for (int channel = 0; channel < 3; ++channel)
    {
        cv::extractChannel(scene, plane, channel);
        low[channel] = quantile(plane, 0.005);
        high[channel] = std::max(0.2f, quantile(plane, 0.995));
    }
    low = 0.2f * low + 0.8f * low.min(low.mean());
    high = 0.2f * high + 0.8f * high.max(high.mean());
    const Eigen::Array3f gain = 255 / (high - low).max(1e-3f); // the limits meet if nearly all pixels are alike

    cv::Mat3b stretched(scene.size());
    for (int y = 0; y < scene.rows; ++y)
        for (int x = 0; x < scene.cols; ++x)
            for (int channel = 0; channel < 3; ++channel)
                stretched(y, x)[channel] =
                    cv::saturate_cast<uchar>((scene(y, x)[channel] - low[channel]) * gain[channel]);
    return stretched;
}

} // namespace

cv::Mat dehaze(const cv::Mat& bgr, double smoothness)
{
    requirePicture(bgr, CV_8UC3, "bgr");
    const std::optional<cv::Vec3f> airlight = estimateAirlight(bgr);
    if (!airlight)
        return bgr.clone();

    const cv::Mat3f hazy = toUnitRange(bgr);
    RawTransmission raw = measureAlongHazeLines(hazy, *airlight);
    anchorTopRow(raw);
    const auto edgeWeights = [smoothness](const cv::Mat1f& difference) -> cv::Mat1f {
        return smoothness / (difference.mul(difference) + 1e-5);
    };
    const cv::Mat1f transmission =
        solveWeightedLeastSquares(raw.value, raw.confidence, toGrey(hazy), edgeWeights, transmissionTolerance);
    cv::Mat3f scene = removeHaze(hazy, *airlight, transmission);
    return stretchContrast(scene);
}

} // namespace operators
