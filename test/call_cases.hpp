// Every public call, with inputs of any size: for the mock driver, the device tests and the GPU benchmark.
#pragma once

#include "test_images.hpp"

#include <functional>

namespace opencv_test {

struct CallCase
{
    enum class Content
    {
        photo,
        otherPhoto,
        depth, ///< millimeters, with holes of 0
        mask,
        scores
    };

    struct Input
    {
        Size getSize(Size imageSize) const
        {
            return {divUp(imageSize.width, divisor), divUp(imageSize.height, divisor)};
        }

        Content content;
        int type;
        int divisor = 1; ///< of the image's sides
    };

    /// Each array is a Mat, a UMat or a GpuMat.
    using Function = std::function<void(const std::vector<_InputArray>& inputs, OutputArray dst)>;

    std::vector<Mat> makeInputs(Size size) const;

    /// Calls `function` on host arrays.
    static Mat runOnMats(const Function& function, const std::vector<Mat>& inputs);

    /// The maximum difference as a multiple of the tolerance between devices, so that 1 or less passes.
    double measureError(const Mat& actual, const Mat& expected) const;

    std::string name;
    std::vector<Input> inputs;
    int outputType;
    std::function<Function(int device)> create; ///< loads the model, if there is one
    bool hasLabelOutput = false;
};

enum class SvlrmNetworks
{
    shipped,
    pointwise ///< the same kernels around a single 1x1 convolution, which is fast at any size
};

std::vector<CallCase> listCallCases(SvlrmNetworks networks);

/// From 1x1 through 8K to the limit of 2^20 pixels a side.
std::vector<Size> listLaunchSizes();

/// An operator of the paper's architecture, with a guidance net unless `guidanceKernelSize` is 0.
std::vector<uchar> encodePaperOperator(int guidanceKernelSize);

} // namespace opencv_test
