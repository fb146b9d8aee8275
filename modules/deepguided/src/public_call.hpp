// The arrays of one public call: checked, and brought to where its kernels run.
#pragma once

#include "checks.hpp"
#include "planes.hpp"

#include <opencv2/core/cuda.hpp>

namespace cv::deepguided {

class PublicCall
{
public:
    /// `device` is what the caller asked for; a UMat among the `arrays` turns the CPU into OpenCL if that is on.
    PublicCall(int device, std::initializer_list<const _InputArray*> arrays);

    int device() const { return device_; }

    /// A two-dimensional picture that is not empty, within the size limit, and of a listed depth and channel count. No
    /// list of channel counts accepts any.
    View input(InputArray picture, const char* name, std::initializer_list<int> depths,
               std::initializer_list<int> channels = {});

    /// Grey, BGR or BGRA, from black to white.
    View photo(InputArray picture, const char* name);

    /// Weights of the source's size, or an empty view if there are none.
    View confidence(InputArray weights, const View& source, const char* sourceName);

    /// Allocates `dst`. What is written to the view is there after `finish`.
    View output(OutputArray dst, Size size, int type);

    /// The input, or a copy of it if writing to `output` could change it.
    View detached(const View& input, const View& output);

    /// The same for a pass that reads each pixel only to write that pixel, and so can work in place.
    View detachedUnlessSame(const View& input, const View& output);

    /// An array of any shape as a Mat: itself, or a copy.
    Mat onHost(InputArray array);

    void finish();

private:
    View borrowed(InputArray array, AccessFlag access);
    Mat getStableMat(InputArray array) const;
    View uploaded(const Mat& picture);
    View copyOn(int device, const View& picture);

    int device_;
    // What the views refer to, which reallocating an output must not free. A Mat must go before the UMat that it maps.
    std::vector<UMat> umats_;
    std::vector<cv::cuda::GpuMat> gpuMats_;
    std::vector<Mat> mats_;
    std::vector<Mat> outputVectors_; // headers over the std::vector outputs, whose memory has no reference count
    std::vector<std::shared_ptr<void>> memory_;
    std::vector<View> borrowedViews_;
    std::vector<std::pair<View, View>> uploads_; // host, device
    std::vector<std::pair<View, Mat>> downloads_;
};

} // namespace cv::deepguided
