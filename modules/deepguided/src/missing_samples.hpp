// The definition of a missing sample, shared by the library and its generators.
#pragma once

#include <bit>
#include <limits>

namespace cv::deepguided {

/// A float of at least this magnitude, such as FLT_MAX, is a marker for missing data, as NaN and infinity are.
constexpr float minMarkerMagnitude = 1e35f;

/// Kernels compare bit patterns, because their compilers may assume that no float is NaN or infinite.
constexpr int markerBits = std::bit_cast<int>(minMarkerMagnitude);
constexpr int infinityBits = std::bit_cast<int>(std::numeric_limits<float>::infinity());

} // namespace cv::deepguided
