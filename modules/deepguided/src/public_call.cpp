#include "public_call.hpp"

#include "device_memory.hpp"
#include "gpu_context.hpp"
#include "value_range.hpp"

#include <opencv2/core/ocl.hpp>

#include <algorithm>

namespace cv::deepguided {
namespace {

/// _InputArray::getGpuMat throws in an OpenCV without CUDA.
const cv::cuda::GpuMat& gpuMatOf(InputArray array)
{
    return *static_cast<const cv::cuda::GpuMat*>(array.getObj());
}

bool overlap(const View& a, const View& b)
{
    if (a.empty() || b.empty() || a.device() != b.device() ||
        (a.device() == DEVICE_OPENCL && a.memory()->handle() != b.memory()->handle()))
        return false;
    const auto start = [](const View& view) {
        return view.memory() ? view.memory()->handle() + view.byteOffset() : reinterpret_cast<uintptr_t>(view.data());
    };
    const auto end = [&](const View& view) { return start(view) + view.span() * CV_ELEM_SIZE1(view.depth()); };
    return start(a) < end(b) && start(b) < end(a);
}

} // namespace

void openDevice(int device, const void* address)
{
    if (device == DEVICE_CUDA)
        openCuda(address);
    else if (device == DEVICE_OPENCL)
        openOpenCl();
    else if (device != DEVICE_CPU)
        CV_Error_(Error::StsBadArg, ("device is %d; expected DEVICE_CPU, DEVICE_CUDA or DEVICE_OPENCL", device));
}

String describeDevice(int device)
{
    openDevice(device);
    return device == DEVICE_CUDA     ? cudaDeviceName()
           : device == DEVICE_OPENCL ? ocl::Device::getDefault().name()
                                     : "CPU with " + cpuInstructions();
}

PublicCall::PublicCall(int device, std::initializer_list<const _InputArray*> arrays) : device_(device)
{
    const void* address = nullptr;
    for (const _InputArray* array : arrays)
    {
        if (array->isGpuMat() && device != DEVICE_CUDA)
            CV_Error(Error::StsBadArg, "an argument is a GpuMat; expected DEVICE_CUDA as the device");
        if (array->isGpuMat() && !address)
            address = gpuMatOf(*array).data;
        if (array->isUMat() && device == DEVICE_CPU && ocl::useOpenCL())
            device_ = DEVICE_OPENCL;
        const bool isOutput = array->getFlags() & ACCESS_WRITE;
        if (isOutput && (array->isMat() || array->isVector())) // an input may be a header over its memory
            (array->isMat() ? mats_ : outputVectors_).push_back(array->getMat());
    }
    openDevice(device_, address);
}

/// The array's own memory if that is on this call's GPU, otherwise an empty view.
View PublicCall::borrowed(InputArray array, AccessFlag access)
{
    uint64 handle = 0;
    size_t offset = 0, step = 0;
    if (array.isGpuMat())
    {
        handle = reinterpret_cast<uintptr_t>(gpuMats_.emplace_back(gpuMatOf(array)).data);
        step = gpuMats_.back().step;
        if (handle)
            checkCudaAddress(gpuMats_.back().data);
    }
    else if (array.isUMat())
    {
        const UMat& pixels = umats_.emplace_back(array.getUMat());
        handle = device_ == DEVICE_OPENCL ? reinterpret_cast<uintptr_t>(pixels.handle(access)) : 0;
        offset = pixels.offset;
        step = pixels.step;
    }
    if (!handle)
        return {};
    const int sampleSize = CV_ELEM_SIZE1(array.depth());
    if (step % sampleSize || (array.isGpuMat() && handle % sampleSize))
        CV_Error_(Error::StsBadArg,
                  ("a GpuMat's address or step is not a multiple of its %d-byte samples", sampleSize));
    const View shape(nullptr, array.size(), array.type(), step);
    const auto offsetBytes = static_cast<ptrdiff_t>(offset);
    for (const View& earlier : borrowedViews_) // one array passed twice gives equal views, which selects faster kernels
        if (earlier.memory()->handle() == handle && earlier == shape.movedTo(*earlier.memory(), offsetBytes))
            return earlier;
    auto memory = std::make_shared<DeviceMemory>(device_, array.depth(), offset / sampleSize + shape.span(), handle);
    memory_.push_back(memory);
    return borrowedViews_.emplace_back(shape.movedTo(*memory, offsetBytes));
}

View PublicCall::copyOn(int device, const View& picture)
{
    if (device == DEVICE_CPU)
        return View(mats_.emplace_back(matOf(picture).clone()));
    auto memory = std::make_shared<DeviceMemory>(device, picture.depth(), picture.span());
    memory_.push_back(memory);
    copySpan(picture, picture.movedTo(*memory));
    return picture.movedTo(*memory);
}

/// The array as a Mat of at least two dimensions that stays valid when an output is reallocated.
Mat PublicCall::getStableMat(InputArray array) const
{
    Mat pixels = array.getMat();
    if (pixels.dims == 1 && !pixels.empty())
        pixels = pixels.reshape(0, std::vector{1, static_cast<int>(pixels.total())});
    const auto overlaps = [&](const Mat& output) {
        return output.datastart < pixels.dataend && pixels.datastart < output.dataend;
    };
    return std::ranges::any_of(outputVectors_, overlaps) ? pixels.clone() : pixels;
}

View PublicCall::uploaded(const Mat& picture)
{
    for (const auto& [host, there] : uploads_)
        if (host == View(picture))
            return there;
    const View dense = picture.isContinuous() ? View(picture) : copyOn(DEVICE_CPU, View(picture));
    return uploads_.emplace_back(View(picture), copyOn(device_, dense)).second;
}

View PublicCall::input(InputArray picture, const char* name, std::initializer_list<int> depths,
                       std::initializer_list<int> channels)
{
    checkPicture(picture, name, depths, channels);
    if (const View there = borrowed(picture, ACCESS_READ); !there.empty())
        return there;
    const Mat pixels = mats_.emplace_back(getStableMat(picture));
    return device_ == DEVICE_CPU ? View(pixels) : uploaded(pixels);
}

View PublicCall::photo(InputArray picture, const char* name)
{
    const View view = input(picture, name, {CV_8U, CV_16U, CV_32F}, {1, 3, 4});
    checkUnitRange(view, name);
    return view;
}

View PublicCall::confidence(InputArray weights, const View& source, const char* sourceName)
{
    if (weights.empty())
        return {};
    const View view = input(weights, "confidence", {CV_8U, CV_16U, CV_16S, CV_32F}, {1});
    checkSameSize(view, "confidence", source, sourceName);
    if (view.depth() == CV_32F || view.depth() == CV_16S)
        if (const ValueRange range = measureRange(view); !range.allFinite || range.least < 0)
            CV_Error_(Error::StsOutOfRange, ("confidence holds %s; expected finite weights from 0 up",
                                             range.allFinite ? format("%g", range.least).c_str() : "NaN or infinity"));
    return view;
}

View PublicCall::output(OutputArray dst, Size size, int type)
{
    const bool fits = dst.isGpuMat() && !dst.empty() && dst.size() == size && dst.type() == type;
    if (dst.isGpuMat() && !fits && cv::cuda::getCudaEnabledDeviceCount() <= 0)
        CV_Error_(Error::StsBadArg,
                  ("an output GpuMat is %dx%d %s, and this OpenCV cannot allocate one; expected %dx%d %s", dst.cols(),
                   dst.rows(), typeToString(dst.type()).c_str(), size.width, size.height, typeToString(type).c_str()));
    if (dst.isVector() && std::min(size.width, size.height) > 1)
        CV_Error_(Error::StsBadSize, ("the output is a std::vector, which holds one row or column; expected a Mat for "
                                      "a result of %dx%d",
                                      size.width, size.height));
    if (!fits)
        dst.create(size, type);
    if (const View there = borrowed(dst, ACCESS_RW); !there.empty())
        return there;
    const Mat pixels = mats_.emplace_back(dst.isVector() ? Mat(size, type, dst.getMat().data) : dst.getMat());
    if (device_ == DEVICE_CPU)
        return View(pixels);
    const View shape(nullptr, size, type, size.width * pixels.elemSize());
    auto memory = std::make_shared<DeviceMemory>(device_, pixels.depth(), shape.span());
    memory_.push_back(memory);
    return downloads_.emplace_back(shape.movedTo(*memory), pixels).first;
}

View PublicCall::detached(const View& input, const View& output)
{
    return overlap(input, output) ? copyOn(input.device(), input) : input;
}

View PublicCall::detachedUnlessSame(const View& input, const View& output)
{
    const bool same = input.data() == output.data() && input.stride(2) == output.stride(2) &&
                      input.type() == output.type() &&
                      (!input.memory() || (output.memory() && input.memory()->handle() == output.memory()->handle() &&
                                           input.byteOffset() == output.byteOffset()));
    return same ? input : detached(input, output);
}

Mat PublicCall::onHost(InputArray array)
{
    if (!array.isGpuMat())
        return array.isUMat() ? array.getMat().clone() : getStableMat(array);
    const View there = borrowed(array, ACCESS_READ);
    const Mat padded(1, static_cast<int>(there.span()), there.depth());
    const View here(padded.data, there.size(), there.type(), gpuMatOf(array).step);
    copySpan(there, here);
    return matOf(here).clone();
}

void PublicCall::finish()
{
    for (const auto& [there, pixels] : downloads_)
    {
        const Mat dense = pixels.isContinuous() ? pixels : Mat(pixels.size(), pixels.type());
        copySpan(there, View(dense));
        dense.copyTo(pixels);
    }
    if (downloads_.empty() && !uploads_.empty()) // a copy from pinned memory may still be reading it
        waitForDevice(uploads_[0].second);
}

} // namespace cv::deepguided
