// Slow, plain, double-precision twins of the kernels. They share no code with the library.
#pragma once

#include <opencv2/core.hpp>

namespace opencv_test::reference {

using Plane = cv::Mat_<double>;
using Planes = std::vector<Plane>;

Planes planesOf(const cv::Mat& picture, double scale = 1);
cv::Mat merged(const Planes& planes);

/// The sum over each window, term by term. BORDER_CONSTANT cuts the window at the edge.
Plane windowSum(const Plane& plane, int radius, int border);

Plane shrinkByArea(const Plane& plane, cv::Size size);
Plane resizeBilinear(const Plane& plane, cv::Size size, bool alignCorners = false);

struct Windows
{
    int radius;
    double eps;
    int border = cv::BORDER_REFLECT;
    Plane weights = {}; ///< empty for all ones
};

/// A slope per guide channel, then the offset, then 1 where the window has weight; all zero elsewhere.
Planes fitWindows(const Planes& guide, const Plane& source, const Windows& windows);

/// fitWindows, averaged over the windows that have weight.
Planes averagedModel(const Planes& guide, const Plane& source, const Windows& windows);

Plane applyModel(const Planes& model, const Planes& guide);

cv::Mat guidedFilter(const cv::Mat& guide, const cv::Mat& source, const Windows& windows);

/// Fits the small pair, and applies the enlarged model to the full-size guide.
cv::Mat guidedUpsample(const cv::Mat& guide, const Planes& smallGuide, const Planes& smallSource,
                       const Windows& windows);

/// A 1x1 convolution; `weights` has a row per output, ending in its bias.
Planes pointwise(const Planes& input, const cv::Mat_<float>& weights);

} // namespace opencv_test::reference
