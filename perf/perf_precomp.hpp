// What every perf test uses.
#pragma once

#include <opencv2/deepguided.hpp>
#include <opencv2/ts.hpp>

namespace opencv_test {

using namespace perf;

using deepguided::DEVICE_CPU, deepguided::DEVICE_CUDA, deepguided::DEVICE_OPENCL;
CV_ENUM(Device, DEVICE_CPU, DEVICE_CUDA, DEVICE_OPENCL)

/// Skips the test, with the reason, if it is not.
inline int available(int device)
try
{
    deepguided::describeDevice(device);
    return device;
}
catch (const cv::Exception& error)
{
    throw SkipTestException(error.err);
}

inline Mat randomPicture(Size size, int type)
{
    Mat picture(size, type);
    cv::randu(picture, 0, CV_MAT_DEPTH(type) == CV_32F ? 1 : CV_MAT_DEPTH(type) == CV_8U ? 256 : 65536);
    return picture;
}

} // namespace opencv_test
