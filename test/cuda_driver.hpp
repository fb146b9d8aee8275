// The little of NVIDIA's driver that the tests and timings need, with no toolkit.
#pragma once

#include <opencv2/deepguided/cuda.hpp>

#include <deque>
#include <dlfcn.h>

namespace opencv_test {

/// Returns the driver's result, which is 0 for success.
template <typename... Arguments>
int tryDriver(const char* function, Arguments... arguments)
{
    static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
    return reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, function))(arguments...);
}

template <typename... Arguments>
void callDriver(const char* function, Arguments... arguments)
{
    if (const int result = tryDriver(function, arguments...))
        CV_Error_(cv::Error::GpuApiCallError, ("%s failed with %d", function, result));
}

/// An image on the first GPU, in its primary context, with padded rows.
class CudaImage
{
public:
    /// The pixels are uninitialized.
    CudaImage(cv::Size size, int type)
    {
        void *context = nullptr, *pixels = nullptr;
        const size_t step = static_cast<size_t>(size.width + 64) * CV_ELEM_SIZE(type);
        callDriver("cuDevicePrimaryCtxRetain", &context, 0);
        callDriver("cuCtxSetCurrent", context);
        callDriver("cuMemAlloc_v2", &pixels, step * size.height);
        header = cv::cuda::GpuMat(size, type, pixels, step);
    }

    explicit CudaImage(const cv::Mat& image) : CudaImage(image.size(), image.type())
    {
        const cv::Mat padded = allocatePadded();
        image.copyTo(padded.colRange(0, image.cols));
        callDriver("cuMemcpyHtoD_v2", header.data, padded.data, getByteCount());
        callDriver("cuCtxSynchronize");
    }

    CudaImage(const CudaImage&) = delete;
    CudaImage& operator=(const CudaImage&) = delete;
    ~CudaImage() { tryDriver("cuMemFree_v2", header.data); } // fails after a kernel fault, which is reported elsewhere

    /// Waits for that stream alone.
    cv::Mat download(void* stream = nullptr) const
    {
        const cv::Mat padded = allocatePadded();
        callDriver("cuStreamSynchronize", stream);
        callDriver("cuMemcpyDtoH_v2", padded.data, header.data, getByteCount());
        return padded.colRange(0, header.cols).clone();
    }

    size_t getByteCount() const { return header.step * header.rows; }

    cv::cuda::GpuMat header;

private:
    cv::Mat allocatePadded() const
    {
        return cv::Mat(header.rows, static_cast<int>(header.step / header.elemSize()), header.type());
    }
};

/// Copies of host images on the GPU, as arguments for a call.
struct CudaInputs
{
    explicit CudaInputs(const std::vector<cv::Mat>& hostImages)
    {
        for (const cv::Mat& image : hostImages)
            arrays.emplace_back(images.emplace_back(image).header);
    }

    std::deque<CudaImage> images;
    std::vector<cv::_InputArray> arrays;
};

} // namespace opencv_test
