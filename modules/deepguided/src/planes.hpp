// Planar scratch memory, and the way into it and out of it.
#pragma once

#include "view.hpp"

#include <memory>

namespace cv::deepguided {

/// Kernels work on scratch rows in whole blocks of this many samples (`lanes` in halide/buffers.hpp).
constexpr int lanes = 16;

/// The most planes of anything: a label map's classes.
constexpr int maxPlanes = 1024;

inline int roundUp(int value, int step)
{
    return (value + step - 1) / step * step;
}

/// A view (x, plane, y) that owns its samples. Each row is aligned and may be used up to a multiple of `lanes`.
class Planes : public View
{
public:
    Planes() = default;

    /// The samples start undefined. `margin` more of them lie before each row.
    Planes(int width, int planes, int height, int depth = CV_32F, int margin = 0);

    /// Float planes on the device that holds `other`.
    static Planes beside(const View& other, Size size, int planes);

    /// On the host, zeroes everything, padding and margins too.
    Planes& clear();

private:
    Mat storage_;
    std::shared_ptr<DeviceMemory> onDevice_;
};

/// The view with its rows lengthened to a multiple of `lanes`.
inline View padded(const View& scratch)
{
    return scratch.crop(0, 0, roundUp(scratch.width(), lanes));
}

/// The position of 8U, 16U, 16S or 32F in the kernel tables.
int depthIndex(int depth);

/// planes = (pixels - centre) * scale, for float planes, or on the CPU double ones. An empty centre is zero.
void unpack(const View& pixels, const View& planes, const View& centre = {}, double scale = 1);

/// The same on the CPU. Double planes get NaN for every missing sample (missing_samples.hpp).
void unpackValid(const View& pixels, const View& planes, const View& centre, double scale);

/// As unpack, into new float planes beside the pixels.
Planes unpacked(const View& pixels, const View& centre = {}, double scale = 1);

/// Float planes on the host: these, or a copy of them.
Planes downloaded(const Planes& planes);

/// Float planes from the host on the device that holds `other`: these, or a copy of them.
Planes movedBeside(const View& other, const Planes& planes);

/// The value at every position of one plane of this size, without the memory for it. Only GPU kernels take it.
View uniform(const float& value, Size size);

/// Starts fetching a row. A tile's rows are too short for the processor to see them coming.
void prefetch(const View& row);

/// Float planes to pixels of any depth, rounded and saturated.
void pack(const View& planes, const View& pixels);

} // namespace cv::deepguided
