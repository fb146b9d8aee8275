// The paper's guidance net at full size, which normalises its hidden layer by each picture's own statistics.
#pragma once

#include "model_file.hpp"
#include "planes.hpp"

namespace cv::deepguided {

class GuidanceNet
{
public:
    explicit GuidanceNet(const Manifest& entries);

    /// The side of the first layer's kernel: 1 or 3.
    int kernelSize() const { return kernelSize_; }
    float leak() const { return leak_; }
    View outputBiases() const { return View(outputBiases_); }

    /// A row per hidden unit, as apply_guidance takes them, with this picture's normalisation folded in.
    Mat_<float> unitsFor(const View& picture) const;

    /// Scratch memory for colourAround, for areas up to this size.
    Planes makeColourPlanes(Size size) const;

    /// The area and the rim that the first layer sees, as RGB planes in 0..1 that are zero outside the picture.
    View colourAround(const View& picture, Rect area, Planes& scratch) const;

private:
    int inputs() const { return 3 * kernelSize_ * kernelSize_; }
    Mat_<double> patchMoments(const View& picture) const;
    Mat_<double> patchMomentsOnGpu(const View& picture) const;

    int kernelSize_;
    std::vector<float> normGains_, normBiases_, hiddenWeights_, outputWeights_, outputBiases_;
    double passthrough_, normEps_;
    float leak_;
};

} // namespace cv::deepguided
