// What values a picture holds.
#pragma once

#include "view.hpp"

namespace cv::deepguided {

/// Of the samples that count; zeros where there is none.
struct ValueRange
{
    double least = 0, greatest = 0; ///< over all channels
    std::vector<float> mean;        ///< per channel
    double above = 0, below = 0;    ///< how far any sample lies over and under its channel's mean
    double span = 0;                ///< the widest channel's greatest less least
    double usualSpan = 0;           ///< the same with a few stray samples left out
    double counted = 0;             ///< how many there are
    bool allFinite = true;          ///< every sample counts

    std::vector<float> nearestToZero = {}; ///< per channel, the point of its range with the minimum magnitude
    /// The highest ratio of a channel's maximum magnitude to that minimum. The minimum counts as at least 1, since the
    /// tails of intensities and probabilities need no relative accuracy.
    double dynamicRange = 1;

    double getMaxMagnitude() const { return std::max(-least, greatest); }
};

/// Reads the whole picture, which is planar or has its channels side by side. A pixel whose confidence is
/// zero is taken as not finite.
ValueRange measureRange(const View& picture, const View& confidence = {});

/// The same, but a marker for missing data (missing_samples.hpp) is also taken as not finite.
ValueRange measureValidRange(const View& image, const View& confidence = {});

bool hasMissingSamples(const View& image);

/// The magnitude below which 1/32 of a float image's valid nonzero samples lie, estimated from a grid of them. It is 0
/// if the grid has too few.
double estimateLowMagnitude(const View& image, const View& confidence);

/// What brings the greatest weight to 1.
double confidenceScale(const View& confidence);

} // namespace cv::deepguided
