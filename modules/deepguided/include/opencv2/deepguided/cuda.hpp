#ifndef OPENCV_DEEPGUIDED_CUDA_HPP
#define OPENCV_DEEPGUIDED_CUDA_HPP

#include "opencv2/core/cuda.hpp"
#include "opencv2/deepguided.hpp"

#ifndef OPENCV_BINDING_PARSER

namespace cv {
namespace deepguided {

/** @brief The filters on data that is already on an NVIDIA GPU, in the primary context and in a stream's order.

A `stream` is a cudaStream_t or a CUstream; cv::cuda::Stream::cudaPtr() gives one, and null is the default stream. In an
OpenCV without CUDA, a GpuMat is a header over your own device pointer, and an output must already have its size and
type. Objects must have been created for DEVICE_CUDA. The other arguments are those of the function of the same name.
*/
namespace cuda {

//! @addtogroup deepguided
//! @{

using cv::cuda::GpuMat;

//! While it lives, this thread's calls for DEVICE_CUDA use the stream. Any InputArray or OutputArray may be a GpuMat.
class CV_EXPORTS StreamScope
{
public:
    //! @param stream A cudaStream_t or a CUstream.
    explicit StreamScope(void* stream);
    StreamScope(const StreamScope&) = delete;
    StreamScope& operator=(const StreamScope&) = delete;
    ~StreamScope();

private:
    void* before_;
};

//! deepguided::guidedFilter.
inline void guidedFilter(const GpuMat& guide, const GpuMat& src, GpuMat& dst, int radius, double eps, int dDepth = -1,
                         double scale = 1, const GpuMat& confidence = GpuMat(), void* stream = nullptr)
{
    const StreamScope scope(stream);
    deepguided::guidedFilter(guide, src, dst, radius, eps, dDepth, scale, confidence, DEVICE_CUDA);
}

//! deepguided::fastGuidedFilter.
inline void fastGuidedFilter(const GpuMat& guide, const GpuMat& src, GpuMat& dst, int radius, double eps, int subsample,
                             int dDepth = -1, void* stream = nullptr)
{
    const StreamScope scope(stream);
    deepguided::fastGuidedFilter(guide, src, dst, radius, eps, subsample, dDepth, DEVICE_CUDA);
}

//! deepguided::guidedUpsample.
inline void guidedUpsample(const GpuMat& guide, const GpuMat& lowSrc, GpuMat& dst, int radius, double eps,
                           const GpuMat& lowGuide = GpuMat(), const GpuMat& confidence = GpuMat(),
                           void* stream = nullptr)
{
    const StreamScope scope(stream);
    deepguided::guidedUpsample(guide, lowSrc, dst, radius, eps, lowGuide, confidence, DEVICE_CUDA);
}

//! deepguided::guidedLayer.
inline void guidedLayer(const GpuMat& guide, const GpuMat& src, GpuMat& dst, int radius, double eps, int dDepth = -1,
                        const GpuMat& confidence = GpuMat(), void* stream = nullptr)
{
    const StreamScope scope(stream);
    deepguided::guidedLayer(guide, src, dst, radius, eps, dDepth, confidence, DEVICE_CUDA);
}

//! DeepGuidedFilter::apply.
inline void apply(DeepGuidedFilter& filter, const GpuMat& src, GpuMat& dst, void* stream = nullptr)
{
    const StreamScope scope(stream);
    filter.apply(src, dst);
}

//! DeepGuidedStream::apply.
inline void apply(DeepGuidedStream& video, const GpuMat& frame, GpuMat& dst, void* stream = nullptr)
{
    const StreamScope scope(stream);
    video.apply(frame, dst);
}

//! DeepGuidedFilter::refine. The prediction may be on the host.
inline void refine(DeepGuidedFilter& filter, const GpuMat& image, InputArray prediction, GpuMat& dst,
                   void* stream = nullptr)
{
    const StreamScope scope(stream);
    filter.refine(image, prediction, dst);
}

//! DeepGuidedFilter::refineLabels. The prediction may be on the host.
inline void refineLabels(DeepGuidedFilter& filter, const GpuMat& image, InputArray scoresOrLabels, GpuMat& labels,
                         void* stream = nullptr)
{
    const StreamScope scope(stream);
    filter.refineLabels(image, scoresOrLabels, labels);
}

//! SVLRM::filter.
inline void filter(SVLRM& model, const GpuMat& guide, const GpuMat& src, GpuMat& dst,
                   const GpuMat& confidence = GpuMat(), void* stream = nullptr)
{
    const StreamScope scope(stream);
    model.filter(guide, src, dst, confidence);
}

//! @}

} // namespace cuda
} // namespace deepguided
} // namespace cv

#endif
#endif
