// Minimum-variance colour quantisation.
#pragma once

#include <opencv2/core.hpp>

#include <vector>

namespace operators {

struct PaletteEntry
{
    cv::Vec3f colour; ///< the mean of its pixels, in [0, 1] and in the picture's channel order
    float share;      ///< of the picture's pixels; shares add up to 1
};

/// Splits the colour cube into at most maxColours occupied boxes, each time by the cut that removes the most variance
/// (after Wu 1991). Nothing is dithered.
std::vector<PaletteEntry> findPalette(const cv::Mat3b& picture, size_t maxColours);

} // namespace operators
