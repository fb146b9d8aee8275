// Calling the generated kernels.
#pragma once

#include "device_memory.hpp"

#include <kernels.hpp>

#include <algorithm>
#include <tuple>
#include <type_traits>

namespace cv::deepguided {

/// Throws what Halide's runtime last reported on this thread.
[[noreturn]] void throwKernelError(int code);

namespace detail {

struct BufferArgument
{
    halide_buffer_t buffer;
    operator halide_buffer_t*() { return &buffer; }
};

template <typename T>
auto kernelArgument(const T& value)
{
    if constexpr (std::is_base_of_v<View, T>)
        return BufferArgument{value.buffer()};
    else
        return value;
}

template <typename T>
struct NumberArgument
{
    T buffer() const { return value; }
    void finish() const {}
    T value;
};

template <typename T>
auto deviceArgument(const T& value, [[maybe_unused]] int device)
{
    if constexpr (std::is_base_of_v<View, T>)
        return DeviceArgument(value, device);
    else
        return NumberArgument<T>{value};
}

template <typename T>
int deviceOf([[maybe_unused]] const T& value)
{
    if constexpr (std::is_base_of_v<View, T>)
        return value.device();
    else
        return DEVICE_CPU;
}

} // namespace detail

/// Runs a kernel on views and numbers. A failure becomes a cv::Exception.
template <typename Kernel, typename... Arguments>
void call(Kernel kernel, const Arguments&... arguments)
{
    if (const int code = kernel(detail::kernelArgument(arguments)...))
        throwKernelError(code);
}

/// Runs a kernel, compiled for each Device, on the GPU that holds any of the views, or else on the CPU.
template <typename Kernel, typename... Arguments>
void run(const Kernel (&kernels)[3], const Arguments&... arguments)
{
    const int device = std::max({detail::deviceOf(arguments)...});
    if (device == DEVICE_CPU)
        return call(kernels[device], arguments...);
    std::apply(
        [&](auto&&... reached) {
            call(kernels[device], reached.buffer()...);
            (reached.finish(), ...);
        },
        std::tuple{detail::deviceArgument(arguments, device)...});
}

/// Calls `task(i)` for i from 0 to count - 1, on OpenCV's threads.
template <typename Task>
void parallelTasks(int count, const Task& task)
{
    parallel_for_(Range(0, count), [&](const Range& range) {
        for (int i = range.start; i < range.end; ++i)
            task(i);
    });
}

/// Part `index` of `total` cut into `parts` nearly equal ones.
inline Range share(int total, int parts, int index)
{
    return {static_cast<int>(int64{total} * index / parts), static_cast<int>(int64{total} * (index + 1) / parts)};
}

/// Calls `task(rectangle)` for strips of the picture's rows in parallel, or on a GPU once for all of them.
template <typename Task>
void forEachStrip(const View& picture, const Task& task)
{
    const int strips = picture.memory() ? 1 : divUp(picture.height(), 64);
    const auto strip = [&](int i) {
        const Range rows = share(picture.height(), strips, i);
        task(Rect(0, rows.start, picture.width(), rows.size()));
    };
    strips == 1 ? strip(0) : parallelTasks(strips, strip);
}

/// Calls `task(rectangle)` for bands of rows in turn, each of which needs no more than `samples` for `planes` planes.
template <typename Task>
void forEachBand(Size size, int planes, int64 samples, const Task& task)
{
    const int rows = static_cast<int>(std::clamp<int64>(samples / planes / size.width, 1, size.height));
    for (int top = 0; top < size.height; top += rows)
        task(Rect(0, top, size.width, std::min(rows, size.height - top)));
}

/// What bounds a GPU's scratch memory: 256 MB of floats.
constexpr int64 gpuBandSamples = 64 << 20;

} // namespace cv::deepguided
