// Photographic style transfer by fast local Laplacian filtering (Aubry et al. 2014).
#include "operators.hpp"
#include "picture.hpp"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

namespace operators {
namespace {

constexpr int rounds = 4;
constexpr int intensitySamples = 10; // the remapping is evaluated around this many intensities, and interpolated
constexpr int sourceBins = 256;
constexpr int referenceBins = 65536;

using CumulativeCounts = std::vector<std::int64_t>;

/// Bin k is centred on k / (bins - 1); the end bins take the outliers.
CumulativeCounts countCumulatively(const cv::Mat1f& plane, int bins)
{
    CumulativeCounts counts(bins);
    for (int y = 0; y < plane.rows; ++y)
        for (int x = 0; x < plane.cols; ++x)
            ++counts[std::clamp(cvRound(plane(y, x) * (bins - 1)), 0, bins - 1)];
    std::partial_sum(counts.begin(), counts.end(), counts.begin());
    return counts;
}

/// The rising curve that gives a plane the histogram of a reference.
class HistogramMatch
{
public:
    HistogramMatch(const cv::Mat1f& source, const CumulativeCounts& reference)
    {
        const CumulativeCounts counts = countCumulatively(source, sourceBins);
        int match = 0;
        for (int bin = 0; bin < sourceBins; ++bin)
        {
            while (reference[match] * counts.back() < counts[bin] * reference.back())
                ++match;
            table[bin] = (match + 1.f) / referenceBins;
        }
        table.back() = 1;
    }

    /// The value is in [0, 1]. Dividing the fraction by 255 makes the curve nearly a staircase, as the authors' is.
    float operator()(float value) const
    {
        const float position = value * (sourceBins - 1);
        const int bin = std::clamp(static_cast<int>(position), 0, sourceBins - 1);
        return table[bin] + (position - bin) * (1.f / 255) * (table[bin + 1] - table[bin]);
    }

private:
    std::array<float, sourceBins + 1> table{};
};

void matchIntensities(cv::Mat1f& plane, const CumulativeCounts& reference)
{
    std::transform(plane[0], plane[0] + plane.total(), plane[0], HistogramMatch(plane, reference));
}

/// One row and one column smaller than the plane, so empty for a plane one pixel thin.
cv::Mat1f gradientMagnitude(const cv::Mat1f& plane)
{
    const cv::Rect inside(0, 0, plane.cols - 1, plane.rows - 1);
    cv::Mat1f magnitude;
    if (!inside.empty())
        cv::magnitude(plane(inside + cv::Point(1, 0)) - plane(inside), plane(inside + cv::Point(0, 1)) - plane(inside),
                      magnitude);
    return magnitude;
}

/// Moves between one pyramid level and the next. The authors' kernel is not that of cv::pyrDown, and at the border it
/// is cut and renormalised, not mirrored.
class Resampler
{
public:
    explicit Resampler(cv::Size fineSize)
        : coarseSize((fineSize.width + 1) / 2, (fineSize.height + 1) / 2), zeroStuffed(fineSize, 0.f),
          reduceGain(coarseSize, 1.f), expandGain(fineSize, 1.f)
    {
        reduceGain = 1 / reduce(cv::Mat1f::ones(fineSize));
        expandGain = 1 / expand(cv::Mat1f::ones(coarseSize));
    }

    cv::Mat1f reduce(const cv::Mat1f& fine)
    {
        blur(fine);
        cv::Mat1f coarse(coarseSize);
        for (int y = 0; y < coarse.rows; ++y)
            for (int x = 0; x < coarse.cols; ++x)
                coarse(y, x) = blurred(2 * y, 2 * x) * reduceGain(y, x);
        return coarse;
    }

    /// The result lasts until the next call on this object.
    const cv::Mat1f& expand(const cv::Mat1f& coarse)
    {
        for (int y = 0; y < coarse.rows; ++y)
            for (int x = 0; x < coarse.cols; ++x)
                zeroStuffed(2 * y, 2 * x) = coarse(y, x);
        blur(zeroStuffed);
        cv::multiply(blurred, expandGain, blurred);
        return blurred;
    }

private:
    void blur(const cv::Mat1f& plane)
    {
        const cv::Matx<float, 5, 1> kernel(0.05f, 0.25f, 0.4f, 0.25f, 0.05f);
        cv::sepFilter2D(plane, blurred, CV_32F, kernel, kernel, {-1, -1}, 0, cv::BORDER_CONSTANT);
    }

    cv::Size coarseSize;
    cv::Mat1f zeroStuffed, reduceGain, expandGain, blurred;
};

/// Adds a Laplacian level, fine - expanded, to the sum, weighted by how near the local intensity is to the sample.
void addNearSample(const cv::Mat1f& fine, const cv::Mat1f& expanded, const cv::Mat1f& intensity, float sample,
                   cv::Mat1f& sum)
{
    for (int y = 0; y < sum.rows; ++y)
        for (int x = 0; x < sum.cols; ++x)
        {
            const float nearness = 1 - (intensitySamples - 1) * std::abs(intensity(y, x) - sample);
            sum(y, x) += std::max(0.f, nearness) * (fine(y, x) - expanded(y, x));
        }
}

/// The fast local Laplacian filter. The remapped detail is added to the plane's own, not put in its place; collapsing
/// is linear, so only the added pyramid is collapsed.
void addRemappedDetail(cv::Mat1f& plane, const HistogramMatch& remap)
{
    const int detailLevels = cvCeil(std::log(std::min(plane.rows, plane.cols) / 2.0)) + 1; // natural, as the authors'
    std::vector<Resampler> resamplers;
    std::vector<cv::Mat1f> gaussian{plane}, added;
    for (int level = 0; level < detailLevels; ++level)
    {
        resamplers.emplace_back(gaussian[level].size());
        added.emplace_back(gaussian[level].size(), 0.f);
        gaussian.push_back(resamplers[level].reduce(gaussian[level]));
    }

    cv::Mat1f remapped(plane.size());
    for (int index = 0; index < intensitySamples; ++index)
    {
        const float sample = index / (intensitySamples - 1.f);
        std::transform(plane[0], plane[0] + plane.total(), remapped[0], [&](float value) {
            return value == sample ? 0.f : std::copysign(remap(std::abs(value - sample)), value - sample);
        });
        cv::Mat1f fine = remapped;
        for (int level = 0; level < detailLevels; ++level)
        {
            const cv::Mat1f coarse = resamplers[level].reduce(fine);
            addNearSample(fine, resamplers[level].expand(coarse), gaussian[level], sample, added[level]);
            fine = coarse;
        }
    }

    for (int level = detailLevels - 1; level > 0; --level)
        added[level - 1] += resamplers[level - 1].expand(added[level]);
    plane += added[0];
}

bool isFlat(const cv::Mat1f& plane)
{
    double lowest = 0, highest = 0;
    cv::minMaxLoc(plane, &lowest, &highest);
    return highest - lowest < 1e-5; // above rounding noise, below any difference that 8 bits can show
}

} // namespace

cv::Mat transferStyle(const cv::Mat& bgr, const cv::Mat& greyReference)
{
    requirePicture(bgr, CV_8UC3, "bgr");
    requirePicture(greyReference, CV_8UC1, "greyReference");
    if (greyReference.rows < 2 || greyReference.cols < 2)
        CV_Error_(cv::Error::StsBadSize, ("greyReference is %dx%d; expected at least 2x2, to have gradients",
                                          greyReference.cols, greyReference.rows));
    const cv::Mat1f reference = toUnitRange(greyReference);
    const CumulativeCounts intensities = countCumulatively(reference, referenceBins);
    const CumulativeCounts gradients = countCumulatively(gradientMagnitude(reference), referenceBins);

    // A flat plane has no histogram to reshape, and stretching it would only magnify rounding noise.
    cv::Mat1f styled = toGrey(toUnitRange(bgr));
    if (!isFlat(styled))
        matchIntensities(styled, intensities);
    for (int round = 0; round < rounds && !isFlat(styled); ++round)
    {
        addRemappedDetail(styled, HistogramMatch(gradientMagnitude(styled), gradients));
        cv::normalize(styled, styled, 0, 1, cv::NORM_MINMAX);
        matchIntensities(styled, intensities);
    }
    cv::Mat grey, result;
    styled.convertTo(grey, CV_8U, 255);
    cv::cvtColor(grey, result, cv::COLOR_GRAY2BGR);
    return result;
}

} // namespace operators
