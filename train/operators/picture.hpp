// How a picture enters an operator: the type check and the conversions to floating point.
#pragma once

#include <opencv2/core.hpp>

namespace operators {

/// Throws a cv::Exception that names the argument unless the picture is two-dimensional, not empty and of this type.
inline void requirePicture(const cv::Mat& picture, int type, const char* name)
{
    if (picture.empty() || picture.dims != 2)
        CV_Error_(cv::Error::StsBadSize, ("%s is empty or not two-dimensional; expected at least 1x1 pixels", name));
    if (picture.type() != type)
        CV_Error_(cv::Error::StsUnsupportedFormat,
                  ("%s has type %s; expected %s", name, cv::typeToString(picture.type()).c_str(),
                   cv::typeToString(type).c_str()));
}

/// 8-bit values as floats in [0, 1].
inline cv::Mat toUnitRange(const cv::Mat& picture)
{
    cv::Mat unit;
    picture.convertTo(unit, CV_32F, 1.0 / 255);
    return unit;
}

/// Grey of the encoded values with MATLAB's weights, as the operators' authors computed it. Keeps the depth.
inline cv::Mat toGrey(const cv::Mat& bgr)
{
    cv::Mat grey;
    cv::transform(bgr, grey, cv::Matx13d(0.1140, 0.5870, 0.2989));
    return grey;
}

} // namespace operators
