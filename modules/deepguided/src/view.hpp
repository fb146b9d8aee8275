// Strided arrays as the kernels see them.
#pragma once

#include <opencv2/deepguided/device.hpp>

#include <HalideRuntime.h>

#include <array>
#include <vector>

namespace cv::deepguided {

class DeviceMemory;

inline halide_type_t halideType(int depth)
{
    const bool real = depth == CV_32F || depth == CV_64F, isUnsigned = depth == CV_8U || depth == CV_16U;
    return {real ? halide_type_float : (isUnsigned ? halide_type_uint : halide_type_int),
            static_cast<uint8_t>(8 * CV_ELEM_SIZE1(depth))};
}

/// Samples of one OpenCV depth in up to three dimensions, which for a picture are (x, channel, y), on the
/// host or on a GPU. It owns nothing.
class View
{
public:
    struct Axis
    {
        int extent, stride; ///< the stride counts samples
    };

    View() = default;
    View(const void* data, int depth, std::initializer_list<Axis> axes);

    /// Interleaved pixels as (x, channel, y). `step` counts bytes.
    View(const void* data, Size size, int type, size_t step);
    explicit View(const Mat& picture) : View(picture.data, picture.size(), picture.type(), picture.step) {}

    template <typename T>
    explicit View(const std::vector<T>& values)
        : View(values.data(), traits::Depth<T>::value, {{static_cast<int>(values.size()), 1}})
    {}

    bool empty() const { return !base_ && !memory_; }
    int depth() const { return depth_; }
    int type() const { return CV_MAKETYPE(depth_, channels()); }
    int extent(int axis) const { return axes_[axis].extent; }
    int stride(int axis) const { return axes_[axis].stride; }
    int width() const { return extent(0); }
    int channels() const { return extent(1); }
    int height() const { return extent(2); }
    Size size() const { return {width(), height()}; }

    /// All the channels if a pixel's lie side by side, otherwise 1.
    int channelsTogether() const { return stride(0) >= channels() && stride(1) == 1 ? channels() : 1; }

    /// Null on a GPU.
    template <typename T = uchar>
    T* data() const
    {
        return base_ ? reinterpret_cast<T*>(base_ + offset_) : nullptr;
    }

    /// A Device.
    int device() const;

    /// Null on the host.
    const DeviceMemory* memory() const { return memory_; }
    ptrdiff_t byteOffset() const { return offset_; }

    /// How many samples lie from the first to the last. No stride may be negative.
    int64 span() const
    {
        int64 samples = 1;
        for (int d = 0; d < dimensions_; ++d)
            samples += int64{extent(d) - 1} * stride(d);
        return samples;
    }

    /// The same shape in other memory.
    View movedTo(const DeviceMemory& memory, ptrdiff_t byteOffset = 0) const
    {
        View moved = *this;
        moved.base_ = nullptr;
        moved.memory_ = &memory;
        moved.offset_ = byteOffset;
        return moved;
    }

    /// True for the very same samples, not for equal ones.
    bool operator==(const View& other) const
    {
        return data() == other.data() && memory_ == other.memory_ && (!memory_ || offset_ == other.offset_) &&
               depth_ == other.depth_ && axes_ == other.axes_;
    }

    /// `extent` positions from `first`, which becomes position 0.
    View crop(int axis, int first, int extent) const
    {
        View part = *this;
        part.offset_ += static_cast<ptrdiff_t>(first) * stride(axis) * CV_ELEM_SIZE1(depth_);
        part.axes_[axis].extent = extent;
        return part;
    }

    View crop(Rect area) const { return crop(0, area.x, area.width).crop(2, area.y, area.height); }

    /// The same samples, with the axis counted from `first` in place of 0.
    View numberedFrom(int axis, int first) const
    {
        View moved = *this;
        moved.axes_[axis].min = first;
        return moved;
    }

    /// One position of an axis, with that axis dropped.
    View slice(int axis, int position) const
    {
        View part = crop(axis, position, 1);
        for (int d = axis; d < 2; ++d)
            part.axes_[d] = axes_[d + 1];
        --part.dimensions_;
        return part;
    }

    /// (x, plane) on the host as (x, plane within its group, group).
    View grouped(int groupSize) const
    {
        return {data(), depth_, {{width(), 1}, {groupSize, stride(1)}, {extent(1) / groupSize, groupSize * stride(1)}}};
    }

    /// Position 0 of the axis, `extent` times over.
    View repeated(int axis, int extent) const
    {
        View copies = *this;
        copies.axes_[axis] = {0, extent, 0};
        return copies;
    }

    /// Evenly spaced positions of the axis, starting at 0: at most `maxCount` of them.
    View subsampleAxis(int axis, int maxCount) const
    {
        const int step = divUp(extent(axis), maxCount);
        View part = *this;
        part.axes_[axis] = {0, divUp(extent(axis), step), stride(axis) * step};
        return part;
    }

    /// The axis back to front, as from BGR to RGB.
    View reversed(int axis) const
    {
        View flipped = crop(axis, extent(axis) - 1, extent(axis));
        flipped.axes_[axis].stride *= -1;
        return flipped;
    }

    /// With axes 1 and 2 exchanged, as between (x, plane, y) and a blob's (x, y, plane).
    View transposed() const
    {
        View other = *this;
        std::swap(other.axes_[1], other.axes_[2]);
        return other;
    }

    /// Valid while this view lives. It says nothing of a GPU; see DeviceArgument.
    halide_buffer_t buffer() const
    {
        halide_buffer_t result{};
        result.host = data();
        result.type = halideType(depth_);
        result.dimensions = dimensions_;
        result.dim = const_cast<halide_dimension_t*>(axes_.data());
        return result;
    }

private:
    uchar* base_ = nullptr;
    const DeviceMemory* memory_ = nullptr;
    ptrdiff_t offset_ = 0; // bytes
    int depth_ = CV_8U, dimensions_ = 0;
    std::array<halide_dimension_t, 3> axes_{};
};

inline View::View(const void* data, int depth, std::initializer_list<Axis> axes)
    : base_(static_cast<uchar*>(const_cast<void*>(data))), depth_(depth)
{
    for (const Axis& axis : axes)
        axes_[dimensions_++] = {0, axis.extent, axis.stride};
}

inline View::View(const void* data, Size size, int type, size_t step)
    : View(data, CV_MAT_DEPTH(type),
           {{size.width, CV_MAT_CN(type)},
            {CV_MAT_CN(type), 1},
            {size.height, static_cast<int>(step / CV_ELEM_SIZE1(type))}})
{}

/// Interleaved pixels on the host.
inline Mat matOf(const View& picture)
{
    return {picture.size(), picture.type(), picture.data(),
            static_cast<size_t>(picture.stride(2)) * CV_ELEM_SIZE1(picture.depth())};
}

inline View withoutAlpha(const View& picture)
{
    return picture.crop(1, 0, std::min(picture.channels(), 3));
}

/// Three planes from one, three or four: grey is repeated and alpha left out.
inline View threeChannels(const View& picture)
{
    return picture.channels() == 1 ? picture.repeated(1, 3) : withoutAlpha(picture);
}

/// What brings a photo's samples to 0..1.
inline float unitScale(int depth)
{
    return depth == CV_8U ? 1.0f / 255 : depth == CV_16U ? 1.0f / 65535 : 1;
}

} // namespace cv::deepguided
