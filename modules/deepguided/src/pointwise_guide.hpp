// A guide plane made from each pixel's colour alone, by two layers: luma, R + G + B, or a learned one.
#pragma once

#include "planes.hpp"

namespace cv::deepguided {

struct PointwiseGuide
{
    /// A plain weighted sum.
    static PointwiseGuide weighted(float red, float green, float blue);

    /// `bgr` is three float planes in 0..1.
    void apply(const View& bgr, const View& plane) const;

    Mat_<float> units; ///< a row per hidden unit: weights of R, G and B, a bias, and the output's weight
    float bias = 0;
    float leak = 0; ///< the slope of a hidden unit under zero
};

} // namespace cv::deepguided
