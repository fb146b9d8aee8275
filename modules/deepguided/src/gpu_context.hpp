// Which context and queue Halide's runtime uses on this thread: the caller's, never one of its own.
#pragma once

#include <opencv2/core.hpp>

namespace cv::deepguided {

/// Throws, saying why, unless the Device can be used. For CUDA it picks this thread's context: the primary one of the
/// GPU that holds `address`, or without one, of the current GPU.
void openDevice(int device, const void* address = nullptr);

void openCuda(const void* address);
void openOpenCl();

/// Throws unless it is memory of the GPU that this thread has opened. A kernel would ruin the context on any other.
void checkCudaAddress(const void* address);

/// Throws if this thread's OpenCL device has no double precision.
void checkOpenClDoubles();

/// Of the GPU that this thread has opened.
String cudaDeviceName();

} // namespace cv::deepguided
