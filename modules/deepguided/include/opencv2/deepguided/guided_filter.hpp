#ifndef OPENCV_DEEPGUIDED_GUIDED_FILTER_HPP
#define OPENCV_DEEPGUIDED_GUIDED_FILTER_HPP

#include "opencv2/deepguided/device.hpp"

namespace cv {
namespace deepguided {

//! @addtogroup deepguided
//! @{

/** @brief The guided filter of He et al., with the arguments, border and result of cv::ximgproc::guidedFilter.

A pixel counts for nothing if its confidence is zero or any of its samples, in the source or the guide, is NaN or
has a magnitude of 1e35 or more, as infinity and FLT_MAX do. It is filled from the windows around it. A pixel more than
2 * radius from any that counts gets 0. Any smaller outlier is data, and changes only the pixels within 2 * radius.

@param guide One to four channels, of which a fourth is alpha and is ignored; 8U, 16U, 16S or 32F. It may also be
a vector of Mats or UMats of one size and depth, whose first three channels are used.
@param src The guide's size; any number of channels; 8U, 16U, 16S or 32F. Passing the guide itself is faster.
@param dst May be either input.
@param radius Windows are 2 * radius + 1 pixels a side, from 0 to 4096. The border is BORDER_REFLECT, and a view is
treated as a picture of its own.
@param eps In the guide's units squared: contrast well under its square root is smoothed away. It is raised to at
least 1e-12 of the guide's range squared, unless outliers set that range.
@param dDepth The depth of `dst`, a type whose depth is used, or -1 for the depth of `src`. Values are rounded and
saturated, not rescaled.
@param scale From 1/256 to 1. Under 1 the model is fitted on pictures shrunk by this factor, whose pixels `radius` then
counts.
@param confidence One channel of the source's size: a mask, or weights from 0 up on any scale.
@param device A deepguided::Device.
*/
CV_EXPORTS_W void guidedFilter(InputArray guide, InputArray src, OutputArray dst, int radius, double eps,
                               int dDepth = -1, double scale = 1, InputArray confidence = noArray(),
                               int device = DEVICE_CPU);

//! guidedFilter for many sources under one guide. Threads may share an object. Algorithm's `write` and `read` store
//! radius, eps and scale, but not the guide, and `clear` restores the values from its creation.
class CV_EXPORTS_W GuidedFilter : public Algorithm
{
public:
    //! The arguments are those of guidedFilter.
    CV_WRAP virtual void filter(InputArray src, OutputArray dst, int dDepth = -1,
                                InputArray confidence = noArray()) = 0;
};

//! The arguments are those of guidedFilter. The object keeps a copy of the guide.
CV_EXPORTS_W Ptr<GuidedFilter> createGuidedFilter(InputArray guide, int radius, double eps, double scale = 1,
                                                  int device = DEVICE_CPU);

/** @brief The fast guided filter of He and Sun: fitted on area means, applied at full size.

`radius` counts full-size pixels, and is rounded to small ones. `subsample`, from 1 to 256, is how many times smaller
the fit is. The other arguments are those of guidedFilter, whose `scale` serves a source that needs a confidence map.
*/
CV_EXPORTS_W void fastGuidedFilter(InputArray guide, InputArray src, OutputArray dst, int radius, double eps,
                                   int subsample, int dDepth = -1, int device = DEVICE_CPU);

/** @brief Enlarges a small map to the guide's size, with its edges on the guide's.

Zero is a number like any other here, so for a depth map with holes pass `depth > 0` as the confidence.

@param guide As for guidedFilter.
@param lowSrc No larger than the guide, at any ratio, and showing the same view: pixel centres align as in cv::resize.
@param dst Gets the guide's size, and the type and units of `lowSrc`.
@param radius In the pixels of `lowSrc`.
@param eps As for guidedFilter.
@param lowGuide The guide at the size of `lowSrc`; by default the area means of its valid pixels.
@param confidence As for guidedFilter, at the size of `lowSrc`.
@param device A deepguided::Device.
*/
CV_EXPORTS_W void guidedUpsample(InputArray guide, InputArray lowSrc, OutputArray dst, int radius, double eps,
                                 InputArray lowGuide = noArray(), InputArray confidence = noArray(),
                                 int device = DEVICE_CPU);

/** @brief The guided layer of Wu et al. at one resolution.

Unlike in guidedFilter, guide channel k guides only source channel k, and windows end at the picture's edge. The guide
has one channel or as many as the source. The other arguments are those of guidedFilter.
*/
CV_EXPORTS_W void guidedLayer(InputArray guide, InputArray src, OutputArray dst, int radius, double eps,
                              int dDepth = -1, InputArray confidence = noArray(), int device = DEVICE_CPU);

//! @}

} // namespace deepguided
} // namespace cv

#endif
