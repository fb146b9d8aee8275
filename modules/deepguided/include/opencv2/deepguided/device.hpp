#ifndef OPENCV_DEEPGUIDED_DEVICE_HPP
#define OPENCV_DEEPGUIDED_DEVICE_HPP

#include "opencv2/core.hpp"

namespace cv {
namespace deepguided {

//! @addtogroup deepguided
//! @{

/** @brief Where the kernels run. A device that is not available is an error; nothing falls back to another.

Mats are copied to a GPU and back. A UMat follows OpenCV's transparent API: with DEVICE_CPU it runs on OpenCL if
cv::ocl::useOpenCL() is on.
*/
enum Device
{
    DEVICE_CPU = 0,
    DEVICE_CUDA = 1,  //!< needs only NVIDIA's driver; see also opencv2/deepguided/cuda.hpp
    DEVICE_OPENCL = 2 //!< OpenCV's default context and queue
};

/** @brief The name of the processor behind a Device. Throws, saying why, if there is none.
@param device A deepguided::Device.
*/
CV_EXPORTS_W String describeDevice(int device);

/** @brief The instruction set that the CPU kernels use: "AVX-512", "AVX2", "SSE2" or "NEON".

It is chosen once per process, from cv::checkHardwareSupport, so `OPENCV_CPU_DISABLE` lowers it.
*/
CV_EXPORTS_W String cpuInstructions();

//! @}

} // namespace deepguided
} // namespace cv

#endif
