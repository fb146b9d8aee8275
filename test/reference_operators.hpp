// Double-precision twins of the operator architectures, from doc/architecture.md. Pictures are RGB planes in 0..1.
#pragma once

#include "reference.hpp"

namespace opencv_test::reference {

/// The guidance net's entries in a manifest; it is absent if `hiddenWeights` is empty.
struct Guidance
{
    cv::Mat_<float> hiddenWeights, normGains, normBiases, outputWeights, outputBiases;
    int kernelSize = 1;
    double passthrough = 0.75, normEps = 1e-3, leak = 0.2;
};

/// `net` is a 1x1 convolution. With a `fitEps` of 0 it gives the coefficients themselves.
Planes paperOperator(const Planes& rgb, const cv::Mat_<float>& net, double fitEps, const Guidance& guidance);

/// A `net` of 30 outputs, not 24, has gates for the spread.
Planes bandOperator(const Planes& rgb, const cv::Mat_<float>& net, bool grey);

Plane luma(const Planes& rgb);

} // namespace opencv_test::reference
