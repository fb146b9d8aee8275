#include "planes.hpp"

#include "kernel_call.hpp"

#include <cstring>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace cv::deepguided {

/// Large scratch comes fresh from the system on every call, and touching it in small pages costs as much as the work.
static void preferHugePages([[maybe_unused]] const Mat& storage)
{
#ifdef MADV_HUGEPAGE
    constexpr int hugePage = 2 << 20;
    uchar* const first = alignPtr(storage.data, hugePage);
    if (const ptrdiff_t pages = (storage.dataend - first) / hugePage; pages >= 2)
        madvise(first, pages * hugePage, MADV_HUGEPAGE);
#endif
}

Planes::Planes(int width, int planes, int height, int depth, int margin)
{
    // An odd number of blocks keeps the planes of one pixel out of each other's cache sets.
    const int lead = roundUp(margin, lanes), pitch = (lead + roundUp(width, lanes)) | lanes;
    storage_.create(planes * height, pitch, depth);
    preferHugePages(storage_);
    View::operator=({storage_.ptr(0, lead), depth, {{width, 1}, {planes, pitch}, {height, planes * pitch}}});
}

Planes Planes::beside(const View& other, Size size, int planes)
{
    if (!other.memory())
        return {size.width, planes, size.height};
    const int pitch = roundUp(size.width, lanes);
    Planes result;
    result.onDevice_ = std::make_shared<DeviceMemory>(other.device(), CV_32F, int64{pitch} * planes * size.height);
    const View shape(nullptr, CV_32F, {{size.width, 1}, {planes, pitch}, {size.height, planes * pitch}});
    static_cast<View&>(result) = shape.movedTo(*result.onDevice_);
    return result;
}

Planes& Planes::clear()
{
    std::memset(storage_.data, 0, storage_.total() * storage_.elemSize());
    return *this;
}

int depthIndex(int depth)
{
    return depth == CV_8U ? 0 : depth == CV_16U ? 1 : depth == CV_32F ? 2 : 3;
}

void unpack(const View& pixels, const View& planes, const View& centre, double scale)
{
    static const float zeros[maxPlanes] = {};
    const View offsets = centre.empty() ? View(zeros, CV_32F, {{pixels.channels(), 1}}) : centre;
    const View used = planes.crop(0, 0, pixels.width());
    if (pixels.memory() || planes.memory())
        run(kernels::gpu_unpack[depthIndex(pixels.depth())], pixels, offsets, static_cast<float>(scale), used);
    else
        call(kernels::unpack[depthIndex(pixels.depth())][planes.depth() == CV_64F], pixels, offsets, scale, used);
}

void unpackValid(const View& pixels, const View& planes, const View& centre, double scale)
{
    if (pixels.depth() == CV_32F && planes.depth() == CV_64F)
        call(kernels::unpack_valid[0], pixels, centre, scale, planes.crop(0, 0, pixels.width()));
    else
        unpack(pixels, planes, centre, scale);
}

Planes unpacked(const View& pixels, const View& centre, double scale)
{
    Planes planes = Planes::beside(pixels, pixels.size(), pixels.channels());
    forEachStrip(pixels, [&](Rect strip) { unpack(pixels.crop(strip), planes.crop(strip), centre, scale); });
    return planes;
}

Planes downloaded(const Planes& planes)
{
    if (!planes.memory())
        return planes;
    const Mat samples(1, static_cast<int>(planes.span()), CV_32F);
    const View dense(samples.data, CV_32F,
                     {{planes.width(), 1}, {planes.channels(), planes.stride(1)}, {planes.height(), planes.stride(2)}});
    copySpan(planes, dense);
    return unpacked(dense);
}

Planes movedBeside(const View& other, const Planes& planes)
{
    if (!other.memory())
        return planes;
    Planes moved = Planes::beside(other, planes.size(), planes.channels());
    unpack(planes, moved);
    return moved;
}

View uniform(const float& value, Size size)
{
    return {&value, CV_32F, {{size.width, 0}, {1, 0}, {size.height, 0}}};
}

void prefetch(const View& row)
{
    const int bytes = row.width() * row.stride(0) * CV_ELEM_SIZE1(row.depth());
    for (int at = 0; at < bytes; at += 64)
        __builtin_prefetch(row.data() + at, 0, 2);
}

void pack(const View& planes, const View& pixels)
{
    if (pixels.memory() || planes.memory())
        run(kernels::gpu_pack[depthIndex(pixels.depth())], planes, pixels);
    else
        call(kernels::pack[depthIndex(pixels.depth())], planes, pixels);
}

} // namespace cv::deepguided
