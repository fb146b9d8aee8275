// The buffer contracts and pixel conventions that the generators share.
#pragma once

#include "../src/missing_samples.hpp"

#include <Halide.h>

#include <vector>

namespace generators {

using namespace Halide;

/// Rows of scratch planes hold a multiple of this many samples and start on a cache line (`lanes` in src/planes.hpp).
constexpr int lanes = 16;

/// Every dimension starts at 0.
template <typename Buffer>
void startsAtOrigin(Buffer& buffer)
{
    for (int d = 0; d < buffer.dimensions(); ++d)
        buffer.dim(d).set_min(0);
}

template <typename... Buffers>
void startAtOrigin(Buffers&... buffers)
{
    (startsAtOrigin(buffers), ...);
}

/// Dimensions (x, channel, y), with the channels of a pixel side by side.
template <typename Buffer>
void isInterleaved(Buffer& buffer, int channels)
{
    startsAtOrigin(buffer);
    buffer.dim(0).set_stride(channels);
    buffer.dim(1).set_stride(1).set_extent(channels);
}

/// The sample value that stands for white.
inline float whiteLevel(Type type)
{
    return type.is_float() ? 1.0f : static_cast<float>((1 << type.bits()) - 1);
}

/// Goes through int32, since x86 has no conversion from unsigned integers before AVX-512.
inline Expr toReal(Type real, const Expr& sample)
{
    return cast(real, sample.type().is_float() ? sample : cast<int>(sample));
}

/// True if the magnitude of the float32 `value` is below the float whose bit pattern is `limitBits`. False for NaN.
inline Expr isMagnitudeBelow(const Expr& value, const Expr& limitBits)
{
    return (reinterpret<int>(value) & 0x7fffffff) < limitBits;
}

/// False for a missing sample. A float64 sample is already scaled, and unpack_valid has replaced markers with NaN.
inline Expr isValidSample(const Expr& sample)
{
    return sample.type().bits() == 64 ? is_finite(sample) : isMagnitudeBelow(sample, cv::deepguided::markerBits);
}

inline Expr areValidSamples(const std::vector<Expr>& samples)
{
    Expr valid = isValidSample(samples[0]);
    for (size_t i = 1; i < samples.size(); ++i)
        valid = valid && isValidSample(samples[i]);
    return valid;
}

/// Replaces a missing float sample with FLT_MAX, so that markers of opposite signs do not cancel in a mean.
inline Expr normalizeMarker(const Expr& sample)
{
    return sample.type().is_float() ? select(isValidSample(sample), sample, std::numeric_limits<float>::max()) : sample;
}

/// `value` if `condition` holds, otherwise NaN. Store the result directly: arithmetic on it may be optimized away.
inline Expr selectOrNan(const Expr& condition, const Expr& value)
{
    const Type bits = Int(value.type().bits());
    return reinterpret(value.type(), select(condition, reinterpret(bits, value), cast(bits, -1)));
}

/// Rounds to nearest and saturates, as cv::saturate_cast does.
inline Expr toSample(Type sample, const Expr& value)
{
    if (sample.is_float())
        return cast(sample, value);
    return cast(sample, cast<int>(round(clamp(value, cast<float>(sample.min()), cast<float>(sample.max())))));
}

inline Expr luma(const Expr& red, const Expr& green, const Expr& blue)
{
    return 0.299f * red + 0.587f * green + 0.114f * blue;
}

inline Expr luma(const std::vector<Expr>& rgb)
{
    return luma(rgb[0], rgb[1], rgb[2]);
}

} // namespace generators
