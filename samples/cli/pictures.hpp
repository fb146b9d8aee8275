// Telling what a decoded picture holds, and converting it.
#pragma once

#include <opencv2/core.hpp>

namespace cli {

/// How to treat samples that the output's format cannot hold.
enum class Content
{
    photo,       ///< rescale them, and put transparent parts on white
    measurements ///< refuse: a depth map's values must come back as they are
};

/// Deep grey pictures are usually measurements, and floats outside 0..1 would be clipped as a photo.
Content likelyContent(const cv::Mat& picture);

/// The sample value of white in a photo of this depth.
double whiteLevel(int depth);

/// A photo with other channels or another depth. Without alpha, transparent parts are put on white.
cv::Mat asType(cv::Mat photo, int type);

/// True also of grey that was saved as opaque colour, as many programs save it.
bool isGrey(const cv::Mat& picture);

/// The one plane of such a picture, or of an empty one. `what` is what the error calls it.
cv::Mat onePlane(const cv::Mat& picture, const char* what);

/// Refuses a map that stands upright where its picture lies on its side, or the reverse.
void checkTurnedAlike(const cv::Mat& picture, const cv::Mat& map);

/// From blue for the least to red for the greatest, with holes black.
cv::Mat colouredDepth(const cv::Mat& depth, bool zeroIsHole);

/// Both at the height and type of `after`.
cv::Mat sideBySide(const cv::Mat& before, const cv::Mat& after, Content content);

/// A mask of the samples that are neither NaN nor a marker for missing data, such as FLT_MAX.
cv::Mat findValidSamples(const cv::Mat& plane);

} // namespace cli
