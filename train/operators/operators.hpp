// The exact, slow image operators that the networks learn to imitate.
//
// Each takes an 8-bit BGR picture of any size and returns one of the same size and type. An empty picture or another
// type raises a cv::Exception. The settings are those of Wu et al. (2018) and define the tasks.
#pragma once

#include <opencv2/core.hpp>

namespace operators {

/// L0 gradient minimisation (Xu et al. 2011) with lambda = 0.01 and kappa = 2. Differences wrap around the picture.
cv::Mat l0Smooth(const cv::Mat& bgr);

/// Multiscale detail manipulation (Farbman et al. 2008): the mean of a fine, a medium and a coarse boost of lightness.
cv::Mat enhanceDetail(const cv::Mat& bgr);

/// Photographic style transfer (Aubry et al. 2014): gives the picture the intensity and gradient histograms of
/// greyReference, which is CV_8UC1 and at least 2x2. The three channels of the result are equal.
cv::Mat transferStyle(const cv::Mat& bgr, const cv::Mat& greyReference);

/// The weight on the transmission's smoothness. Scaled with the short side, it keeps the look at 1024 at other sizes.
constexpr double usualSmoothness = 0.1;

/// Non-local dehazing (Berman et al. 2016), with the airlight found from haze lines (Berman et al. 2017).
cv::Mat dehaze(const cv::Mat& bgr, double smoothness = usualSmoothness);

} // namespace operators
