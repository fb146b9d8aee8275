// Changing a picture's size, with pixel centres aligned. Pictures are planar or interleaved; results are float planes
// on the same device.
#pragma once

#include "planes.hpp"

namespace cv::deepguided {

enum class Sampling
{
    area,   ///< as INTER_AREA
    linear, ///< as INTER_LINEAR
    cubic,  ///< Keys' kernel with a = -0.5
    point   ///< the pixel under each result's centre; no mode of cv::resize keeps to that rule exactly
};

/// The samples times `scale`, a plane per channel.
Planes resample(const View& picture, Size size, Sampling sampling, float scale = 1);

/// The same for a picture that is kept as it is along an axis where it is no larger than `size`.
Planes reduceTo(const View& picture, Size size, Sampling sampling = Sampling::area, float scale = 1);

/// The pixels that an area of the result draws on, by any sampling but `area`.
Rect resampledFrom(Size from, Size to, Rect area);

/// That area of the result, from those pixels.
Planes resampleArea(const View& pixels, Size from, Size to, Rect area, Sampling sampling);

/// Area means of the samples times `scale`, a plane per channel, and as many again for the means of their squares.
Planes shrinkWithSquares(const View& picture, Size size, float scale);

/// False if the `areaMeans` of `image` prove that it has no missing sample. This is faster than reading the image.
bool mayHaveMissingSamples(const View& image, const View& areaMeans);

/// Area means that leave out the pixels which have no confidence or a missing sample. Plane 0 is the fraction that
/// counted, and the pictures' channels follow; they are NaN where that is 0. `confidence` may be empty.
Planes shrinkAroundHoles(const std::vector<View>& pictures, const View& confidence, Size size);

} // namespace cv::deepguided
