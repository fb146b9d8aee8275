#include "checks.hpp"

#include "value_range.hpp"

#include <algorithm>

namespace cv::deepguided {
namespace {

/// Kernels index in 32 bits.
constexpr int maxSide = 1 << 20;
constexpr int64 maxSamples = (int64{1} << 31) - 1;

template <typename Describe>
std::string listed(std::initializer_list<int> values, const Describe& describe)
{
    std::string text;
    for (const int& value : values)
        text += (text.empty() ? "" : &value == values.end() - 1 ? " or " : ", ") + std::string(describe(value));
    return text;
}

/// The slack lets through the overshoot of sharpening or cubic resizing.
bool isUnitRange(const ValueRange& range)
{
    return range.allFinite && range.least >= -0.5 && range.greatest <= 2;
}

} // namespace

void checkPicture(InputArray picture, const char* name, std::initializer_list<int> depths,
                  std::initializer_list<int> channels)
{
    if (picture.empty())
        CV_Error_(Error::StsBadArg, ("%s is empty; expected a picture of at least 1x1", name));
    if (picture.isMatVector() || picture.isUMatVector() || picture.isGpuMatVector())
        CV_Error_(Error::StsBadArg, ("%s is a vector of matrices; expected one matrix (see cv::merge)", name));
    const bool isRow = picture.dims() == 1 && !picture.isUMat(); // how OpenCV 5 presents a std::vector
    if (picture.dims() != 2 && !isRow)
        CV_Error_(Error::StsBadSize, ("%s has %d dimensions; expected 2", name, picture.dims()));
    if (!std::ranges::contains(depths, picture.depth()) ||
        (channels.size() > 0 && !std::ranges::contains(channels, picture.channels())))
    {
        const std::string counts = listed(channels, [](int count) { return std::to_string(count); });
        CV_Error_(Error::StsUnsupportedFormat,
                  ("%s has type %s; expected depth %s%s", name, typeToString(picture.type()).c_str(),
                   listed(depths, depthToString).c_str(),
                   counts.empty() ? "" : (" with " + counts + " channels").c_str()));
    }
    const Size size = picture.size();
    const bool strided = picture.isMat() || picture.isUMat() || picture.isGpuMat();
    const int64 rowSamples = strided ? static_cast<int64>(picture.step() / CV_ELEM_SIZE1(picture.depth())) : 0;
    const int64 samples = std::max(rowSamples, int64{size.width} * picture.channels()) * size.height;
    if (std::max(size.width, size.height) > maxSide || samples > maxSamples)
        CV_Error_(Error::StsOutOfRange,
                  ("%s is %dx%d and spans %lld samples; the limits are %d pixels a side and %lld samples", name,
                   size.width, size.height, static_cast<long long>(samples), maxSide,
                   static_cast<long long>(maxSamples)));
}

void checkSameSize(const View& picture, const char* name, const View& other, const char* otherName)
{
    if (picture.size() != other.size())
        CV_Error_(Error::StsUnmatchedSizes, ("%s is %dx%d; expected the size of %s, %dx%d", name, picture.width(),
                                             picture.height(), otherName, other.width(), other.height()));
}

void checkInRange(double value, const char* name, double least, double greatest)
{
    if (!(value >= least && value <= greatest))
        CV_Error_(Error::StsOutOfRange, ("%s is %g; expected %g to %g", name, value, least, greatest));
}

bool hasUnitRange(const View& image)
{
    return image.depth() == CV_32F ? isUnitRange(measureRange(withoutAlpha(image))) : image.depth() != CV_16S;
}

void checkUnitRange(const View& picture, const char* name)
{
    if (picture.depth() != CV_32F)
        return;
    const ValueRange range = measureRange(withoutAlpha(picture));
    if (!range.allFinite)
        CV_Error_(Error::StsOutOfRange, ("%s holds NaN or infinity; expected floats from 0 to 1", name));
    if (!isUnitRange(range))
        CV_Error_(Error::StsOutOfRange,
                  ("%s holds floats from %g to %g; expected 0 to 1 (divide a 0..255 picture by 255)", name, range.least,
                   range.greatest));
}

} // namespace cv::deepguided
