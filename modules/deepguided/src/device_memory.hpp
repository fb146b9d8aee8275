// Memory on a GPU, through Halide's runtime, which hides the difference between CUDA and OpenCL.
#pragma once

#include "view.hpp"

namespace cv::deepguided {

/// A run of samples of one depth. Views refer to it, so it does not move.
class DeviceMemory
{
public:
    /// Allocates; or with a `handle`, which is a CUDA address or a cl_mem, borrows.
    DeviceMemory(int device, int depth, int64 samples, uint64 handle = 0);
    DeviceMemory(const DeviceMemory&) = delete;
    DeviceMemory& operator=(const DeviceMemory&) = delete;
    ~DeviceMemory();

    int device() const { return device_; }
    const halide_buffer_t& buffer() const { return buffer_; }

    /// What tells this memory from any other: a CUDA address, or a cl_mem.
    uint64 handle() const;

private:
    int device_;
    bool borrowed_;
    halide_dimension_t axis_;
    halide_buffer_t buffer_{};
};

/// Copies everything from the first sample to the last, gaps included, between views of one shape on any devices.
/// A copy to the host has ended when this returns.
void copySpan(const View& from, const View& to);

/// Waits for all that this thread has asked of the view's GPU.
void waitForDevice(const View& view);

/// A view as a GPU kernel takes it. One that the kernel cannot reach where it is goes through a copy on the device:
/// host memory, and the middle of an OpenCL buffer.
class DeviceArgument
{
public:
    DeviceArgument(const View& view, int device);

    halide_buffer_t* buffer();

    /// Copies back what the kernel wrote.
    void finish() const;

private:
    View view_, reached_;
    std::unique_ptr<DeviceMemory> copy_;
    halide_buffer_t buffer_{};
};

} // namespace cv::deepguided
