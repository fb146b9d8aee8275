// A model's net, run by cv::dnn.
#pragma once

#include "model_file.hpp"
#include "view.hpp"

#include <opencv2/dnn.hpp>

#include <functional>
#include <mutex>

namespace cv::deepguided {

/// A 1 x planes x height x width float blob as (x, y, plane).
View blobView(const Mat& blob);

Mat makeBlob(int planes, Size size);

/// A net that keeps its input's size. Threads may share it: a cv::dnn::Net holds its own activations, so each
/// concurrent call borrows a Net of its own.
class Network
{
public:
    Network(const ModelFile& file, int inputPlanes, int outputPlanes, int device);

    /// DEVICE_CUDA if that was asked for and cv::dnn has it, otherwise DEVICE_CPU.
    int device() const { return device_; }

    /// `use` gets the output blob, which is finite and lasts only for that call.
    void run(const Mat& blob, const std::function<void(const Mat&)>& use) const;

private:
    dnn::Net borrow() const;

    std::vector<uchar> onnx_;
    int inputPlanes_, outputPlanes_, device_;
    mutable std::mutex mutex_;
    mutable std::vector<dnn::Net> idle_;
};

} // namespace cv::deepguided
