// Guides that are passed as a vector of channels.
#pragma once

#include "checks.hpp"

namespace cv::deepguided {

/// A guide argument as one array. As in ximgproc, a vector of Mats or UMats holds the guide's channels in order.
class MergedGuide
{
public:
    /// Channels of a vector beyond `maxChannelCount` are ignored.
    explicit MergedGuide(InputArray guide, int maxChannelCount = 3, const char* name = "guide") : array_(guide)
    {
        if (guide.isMatVector() && !guide.empty())
            mergeChannels(guide, maxChannelCount, name, mat_);
        else if (guide.isUMatVector() && !guide.empty())
            mergeChannels(guide, maxChannelCount, name, umat_);
    }
    MergedGuide(const MergedGuide&) = delete;
    MergedGuide& operator=(const MergedGuide&) = delete;

    InputArray getArray() const { return array_; }

private:
    template <typename Matrix>
    void mergeChannels(InputArray guide, int maxChannelCount, const char* name, Matrix& merged)
    {
        const auto getElement = [&](int index) {
            if constexpr (std::is_same_v<Matrix, UMat>)
                return guide.getUMat(index);
            else
                return guide.getMat(index);
        };
        std::vector<Matrix> channels;
        for (int i = 0; i < static_cast<int>(guide.total()); ++i)
        {
            const Matrix element = getElement(i), first = getElement(0);
            checkPicture(element, format("%s[%d]", name, i).c_str(), {CV_8U, CV_16U, CV_16S, CV_32F});
            if (element.size() != first.size() || element.depth() != first.depth())
                CV_Error_(Error::StsUnmatchedSizes,
                          ("%s[%d] is %dx%d %s; expected the size and depth of %s[0], %dx%d %s", name, i, element.cols,
                           element.rows, depthToString(element.depth()), name, first.cols, first.rows,
                           depthToString(first.depth())));
            for (int c = 0; c < element.channels() && std::ssize(channels) < maxChannelCount; ++c)
                extractChannel(element, channels.emplace_back(), c);
        }
        merge(channels, merged);
        array_ = _InputArray(merged);
    }

    Mat mat_;
    UMat umat_;
    _InputArray array_;
};

} // namespace cv::deepguided
