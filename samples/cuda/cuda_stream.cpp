// Runs two filters on memory and a stream of the CUDA runtime's own. OpenCV need not have been built with CUDA.
#include <opencv2/deepguided/cuda.hpp>
#include <opencv2/imgcodecs.hpp>

#include <cuda_runtime.h>

#include <iostream>

static void check(cudaError_t result)
{
    if (result != cudaSuccess)
        throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(result));
}

/// A header over memory that the caller must free.
static cv::cuda::GpuMat allocateLike(const cv::Mat& picture)
{
    void* pixels = nullptr;
    size_t pitch = 0;
    check(cudaMallocPitch(&pixels, &pitch, picture.cols * picture.elemSize(), picture.rows));
    return {picture.size(), picture.type(), pixels, pitch};
}

int main(int argc, char** argv)
try
{
    const cv::CommandLineParser parser(argc, argv,
                                       "{@photo  |             | the picture to read}"
                                       "{@result | on_gpu.png  | the picture to write}");
    cv::Mat photo = cv::imread(parser.get<std::string>("@photo"));
    if (photo.empty())
    {
        parser.printMessage();
        return 1;
    }
    const cv::Ptr<cv::DeepGuidedFilter> dehaze = cv::DeepGuidedFilter::create("dehaze", cv::deepguided::DEVICE_CUDA);
    cudaStream_t stream = nullptr;
    check(cudaStreamCreate(&stream));
    cv::cuda::GpuMat frame = allocateLike(photo), smooth = allocateLike(photo);
    const size_t rowBytes = photo.cols * photo.elemSize();

    check(cudaMemcpy2DAsync(frame.data, frame.step, photo.data, photo.step, rowBytes, photo.rows,
                            cudaMemcpyHostToDevice, stream));
    cv::deepguided::cuda::apply(*dehaze, frame, frame, stream);
    cv::deepguided::cuda::guidedFilter(frame, frame, smooth, 4, 100, -1, 1, cv::cuda::GpuMat(), stream);
    check(cudaMemcpy2DAsync(photo.data, photo.step, smooth.data, smooth.step, rowBytes, photo.rows,
                            cudaMemcpyDeviceToHost, stream));
    check(cudaStreamSynchronize(stream));

    check(cudaFree(frame.data));
    check(cudaFree(smooth.data));
    check(cudaStreamDestroy(stream));
    return cv::imwrite(parser.get<std::string>("@result"), photo) ? 0 : 1;
}
catch (const std::exception& error)
{
    std::cerr << error.what() << '\n';
    return 1;
}
