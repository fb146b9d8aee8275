// OpenCL in OpenCV's context and on its queue. The hooks replace the weak ones of Halide's runtime.
#include "device_memory.hpp"
#include "gpu_context.hpp"

#include <opencv2/core/ocl.hpp>

#include <mutex>

namespace cv::deepguided {
namespace {

// Plain pointers, since Halide's runtime asks for them at exit, when objects may be gone.
thread_local void *currentContext = nullptr, *currentQueue = nullptr;

} // namespace

void openOpenCl()
{
    if (!ocl::haveOpenCL())
        CV_Error(Error::OpenCLInitError, "DEVICE_OPENCL is not available: OpenCV finds no OpenCL platform");
    currentContext = ocl::Context::getDefault().ptr();
    currentQueue = currentContext ? ocl::Queue::getDefault().ptr() : nullptr;
    if (!currentQueue)
        CV_Error(Error::OpenCLInitError, "DEVICE_OPENCL is not available: OpenCV finds no OpenCL GPU "
                                         "(OPENCV_OPENCL_DEVICE can choose another kind of device)");
    static std::once_flag loaded; // Halide's runtime loads OpenCL on first use, with no lock
    std::call_once(loaded, [] { DeviceMemory(DEVICE_OPENCL, CV_8U, 1); });
}

void checkOpenClDoubles()
{
    if (ocl::Device::getDefault().doubleFPConfig() == 0)
        CV_Error(Error::OpenCLDoubleNotSupported,
                 "this OpenCL device has no double precision, which holes, outliers, a "
                 "tiny eps and the guided layer need; pass Mats, with DEVICE_CPU");
}

} // namespace cv::deepguided

extern "C" int halide_acquire_cl_context(void*, void** context, void** queue, bool create)
{
    *context = create ? cv::deepguided::currentContext : nullptr;
    *queue = create ? cv::deepguided::currentQueue : nullptr;
    return 0;
}

extern "C" int halide_release_cl_context(void*)
{
    return 0;
}
