// Airlight estimation from haze lines (Berman et al. 2017).
#pragma once

#include <opencv2/core.hpp>

#include <optional>

namespace operators {

/// The colour at which the picture's haze lines meet, as BGR in [0, 1]; red may be 0. There is none if no two of the
/// picture's colours line up with any candidate, as in a flat picture.
std::optional<cv::Vec3f> estimateAirlight(const cv::Mat3b& bgr);

} // namespace operators
