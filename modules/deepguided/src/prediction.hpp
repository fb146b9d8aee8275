// Another network's output, on the host: as numbers, or as classes.
#pragma once

#include "planes.hpp"

#include <functional>

namespace cv::deepguided {

/// A picture with a channel per class, or a blob of 1 x C x H x W or C x H x W.
class Prediction
{
public:
    /// With `isForLabels`, 32S samples are taken too, as floats, and so are scores as large as FLT_MAX.
    Prediction(const Mat& array, const char* name, bool isForLabels);

    /// (x, channel, y), all finite.
    const View& view() const { return view_; }

    /// As it was given.
    int depth() const { return depth_; }

    /// One channel of whole numbers, which name classes and do not measure anything.
    bool isLabelMap() const { return view_.channels() == 1 && depth_ != CV_32F; }

private:
    Mat samples_;
    View view_;
    int depth_;
};

/// The classes that could win somewhere.
struct Classes
{
    /// For a label map or for scores, which are first reduced if they are larger than `size`. With `probabilities`,
    /// scores outside 0..1 are taken for logits and go through a softmax.
    Classes(const Prediction& prediction, Size size, bool probabilities);

    std::vector<float> labels;
    std::function<Planes(int index)> plane; ///< how likely `labels[index]` is
};

} // namespace cv::deepguided
