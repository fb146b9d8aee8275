#ifndef OPENCV_DEEPGUIDED_HPP
#define OPENCV_DEEPGUIDED_HPP

/** @defgroup deepguided Guided filters, plain and learned

Every method here ends in the same step, `dst = slope * guide + offset`. They differ in where the coefficients come
from. Pictures are BGR. Bad input raises a cv::Exception that names the argument.
*/

#include "opencv2/deepguided/deep_guided_filter.hpp"
#include "opencv2/deepguided/guided_filter.hpp"
#include "opencv2/deepguided/models.hpp"
#include "opencv2/deepguided/svlrm.hpp"

#endif
