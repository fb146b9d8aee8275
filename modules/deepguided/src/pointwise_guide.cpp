#include "pointwise_guide.hpp"

#include "kernel_call.hpp"

namespace cv::deepguided {

PointwiseGuide PointwiseGuide::weighted(float red, float green, float blue)
{
    return {Mat_<float>({1, 5}, {red, green, blue, 0, 1}), 0, 1};
}

void PointwiseGuide::apply(const View& bgr, const View& plane) const
{
    run(kernels::guide_plane, bgr, View(units).slice(1, 0), View(&bias, CV_32F, {{1, 1}}), leak, plane);
}

} // namespace cv::deepguided
