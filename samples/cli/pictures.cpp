#include "pictures.hpp"

#include <opencv2/imgproc.hpp>

namespace cli {
namespace {

cv::Mat onWhite(const cv::Mat& bgra)
{
    const double white = whiteLevel(bgra.depth());
    cv::Mat colour, alpha;
    cv::cvtColor(bgra, colour, cv::COLOR_BGRA2BGR);
    cv::extractChannel(bgra, alpha, 3);
    cv::cvtColor(alpha, alpha, cv::COLOR_GRAY2BGR);
    return cv::Scalar::all(white) - cv::Mat(cv::Scalar::all(white) - colour).mul(alpha, 1 / white);
}

} // namespace

Content likelyContent(const cv::Mat& picture)
{
    const bool measured = (picture.channels() == 1 && picture.depth() != CV_8U) || picture.depth() == CV_16S ||
                          (picture.depth() == CV_32F && !cv::checkRange(picture, true, nullptr, 0, 1.001));
    return measured ? Content::measurements : Content::photo;
}

double whiteLevel(int depth)
{
    return depth == CV_8U ? 255 : depth == CV_16U ? 65535 : depth == CV_16S ? 32767 : 1;
}

cv::Mat asType(cv::Mat photo, int type)
{
    const int channels = CV_MAT_CN(type), depth = CV_MAT_DEPTH(type);
    if (photo.channels() == 4 && channels != 4)
        photo = onWhite(photo);
    if (photo.channels() != channels)
        cv::cvtColor(photo, photo,
                     channels == 1           ? cv::COLOR_BGR2GRAY
                     : photo.channels() == 3 ? cv::COLOR_BGR2BGRA
                     : channels == 3         ? cv::COLOR_GRAY2BGR
                                             : cv::COLOR_GRAY2BGRA);
    if (photo.depth() != depth)
        photo.convertTo(photo, depth, whiteLevel(depth) / whiteLevel(photo.depth()));
    return photo;
}

bool isGrey(const cv::Mat& picture)
{
    std::vector<cv::Mat> planes;
    if (picture.channels() > 1)
        cv::split(picture, planes);
    for (size_t c = 1; c < planes.size(); ++c)
        if (cv::countNonZero(c == 3 ? planes[c] != whiteLevel(picture.depth()) : planes[c] != planes[0]))
            return false;
    return true;
}

cv::Mat onePlane(const cv::Mat& picture, const char* what)
{
    if (picture.channels() == 1)
        return picture;
    if (!isGrey(picture))
        throw std::runtime_error(cv::format("has %d channels that differ; %s has 1", picture.channels(), what));
    cv::Mat plane;
    cv::extractChannel(picture, plane, 0);
    return plane;
}

void checkTurnedAlike(const cv::Mat& picture, const cv::Mat& map)
{
    const double one = std::log(picture.size().aspectRatio()), other = std::log(map.size().aspectRatio());
    if (!picture.empty() && one * other < 0 && std::min(std::abs(one), std::abs(other)) > 0.1)
        throw std::runtime_error(
            cv::format("the picture is %dx%d and the map %dx%d, so one is on its side; a picture is "
                       "turned by its EXIF tag, which the map may lack",
                       picture.cols, picture.rows, map.cols, map.rows));
}

cv::Mat findValidSamples(const cv::Mat& plane)
{
    constexpr double minMarkerMagnitude = 1e35; // as the library documents it
    return (plane > -minMarkerMagnitude) & (plane < minMarkerMagnitude);
}

cv::Mat colouredDepth(const cv::Mat& depth, bool zeroIsHole)
{
    cv::Mat valid = findValidSamples(depth), levels = cv::Mat::zeros(depth.size(), CV_8U), colours;
    if (zeroIsHole)
        valid &= depth != 0;
    cv::normalize(depth, levels, 10, 245, cv::NORM_MINMAX, CV_8U, valid);
    cv::applyColorMap(levels, colours, cv::COLORMAP_TURBO);
    return colours.setTo(0, ~valid);
}

cv::Mat sideBySide(const cv::Mat& before, const cv::Mat& after, Content content)
{
    // Beside a photo, a mask or a depth map is only there to be looked at.
    const bool alike = before.type() == after.type();
    const int type = alike || after.channels() == 4 ? after.type() : CV_8UC3;
    const bool stretched = !alike && content == Content::measurements && after.channels() == 1;
    cv::Mat both;
    cv::resize(asType(before, type), both, after.size(), 0, 0, cv::INTER_NEAREST_EXACT);
    cv::hconcat(cv::Mat(both), asType(stretched ? colouredDepth(after, false) : after, type), both);
    return both;
}

} // namespace cli
