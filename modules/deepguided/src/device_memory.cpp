#include "device_memory.hpp"

#include "kernel_call.hpp"

#include <HalideRuntimeCuda.h>
#include <HalideRuntimeOpenCL.h>

namespace cv::deepguided {
namespace {

void check(int code)
{
    if (code)
        throwKernelError(code);
}

/// A view's span as a buffer of one dimension that starts at 0.
class Span
{
public:
    explicit Span(const View& view) : buffer_(view.buffer())
    {
        axis_ = {0, static_cast<int>(view.span()), 1};
        buffer_.dimensions = 1;
        buffer_.dim = &axis_;
        if (view.memory())
        {
            axis_.min = static_cast<int>(view.byteOffset() / CV_ELEM_SIZE1(view.depth()));
            check(halide_device_crop(nullptr, &view.memory()->buffer(), &buffer_));
            axis_.min = 0;
        }
    }
    Span(const Span&) = delete;
    Span& operator=(const Span&) = delete;

    ~Span()
    {
        if (buffer_.device)
            halide_device_release_crop(nullptr, &buffer_);
    }

    halide_buffer_t* get() { return &buffer_; }

private:
    halide_dimension_t axis_;
    halide_buffer_t buffer_;
};

} // namespace

DeviceMemory::DeviceMemory(int device, int depth, int64 samples, uint64 handle)
    : device_(device), borrowed_(handle != 0), axis_(0, static_cast<int>(samples), 1)
{
    if (samples > INT_MAX)
        CV_Error_(Error::StsOutOfRange, ("the call needs a GPU buffer of %lld samples; the limit is %d",
                                         static_cast<long long>(samples), INT_MAX));
    buffer_.type = halideType(depth);
    buffer_.dimensions = 1;
    buffer_.dim = &axis_;
    const auto* interface = device == DEVICE_CUDA ? halide_cuda_device_interface() : halide_opencl_device_interface();
    check(borrowed_ ? halide_device_wrap_native(nullptr, &buffer_, handle, interface)
                    : halide_device_malloc(nullptr, &buffer_, interface));
}

DeviceMemory::~DeviceMemory()
{
    borrowed_ ? halide_device_detach_native(nullptr, &buffer_) : halide_device_free(nullptr, &buffer_);
}

uint64 DeviceMemory::handle() const
{
    halide_buffer_t buffer = buffer_;
    return device_ == DEVICE_CUDA ? buffer.device : halide_opencl_get_cl_mem(nullptr, &buffer);
}

int View::device() const
{
    return memory_ ? memory_->device() : DEVICE_CPU;
}

void copySpan(const View& from, const View& to)
{
    Span source(from), target(to);
    check(halide_buffer_copy(nullptr, source.get(), target.get()->device_interface, target.get()));
    if (from.memory() && !to.memory())
        waitForDevice(from);
}

void waitForDevice(const View& view)
{
    halide_buffer_t buffer = view.memory()->buffer();
    check(halide_device_sync(nullptr, &buffer));
}

DeviceArgument::DeviceArgument(const View& view, int device) : view_(view), reached_(view)
{
    if (view.device() == device && (device == DEVICE_CUDA || view.byteOffset() == 0))
        return;
    copy_ = std::make_unique<DeviceMemory>(device, view.depth(), view.span());
    reached_ = view.movedTo(*copy_);
    copySpan(view, reached_);
}

halide_buffer_t* DeviceArgument::buffer()
{
    buffer_ = reached_.buffer();
    buffer_.device = reached_.memory()->buffer().device + reached_.byteOffset();
    buffer_.device_interface = reached_.memory()->buffer().device_interface;
    return &buffer_;
}

void DeviceArgument::finish() const
{
    if (copy_ && buffer_.device_dirty())
        copySpan(reached_, view_);
}

} // namespace cv::deepguided
