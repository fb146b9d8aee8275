// guidedFilter as a drop-in for cv::ximgproc::guidedFilter, on inputs where that one is numerically sound.
#include "../test_precomp.hpp"

#include <opencv2/ximgproc/edge_filter.hpp>

namespace opencv_test {
namespace {

/// ximgproc divides by a 12-bit approximate reciprocal for a gray guide, and sums in single precision.
constexpr double toleranceInLevels = 0.1;

TEST(Ximgproc, SameResultForEveryFormat)
{
    for (const int guideDepth : {CV_8U, CV_16U, CV_32F})
        for (const int guideChannels : {1, 2, 3})
            for (const int sourceType : {CV_8UC1, CV_8UC3, CV_32FC1, CV_32FC4})
                for (const int radius : {1, 8, 70}) // the last exceeds the image
                {
                    const Mat guide = embedded(makeScene({83, 61}, CV_MAKETYPE(guideDepth, guideChannels)));
                    const Mat source = embedded(makeScene(guide.size(), sourceType, 2));
                    const double eps = 0.02 * std::pow(whiteLevel(guideDepth), 2);
                    Mat expected, actual;
                    ximgproc::guidedFilter(guide, source, expected, radius, eps, CV_32F);
                    dg::guidedFilter(guide, source, actual, radius, eps, CV_32F);
                    EXPECT_LE(largestDifference(actual, expected) * 255 / whiteLevel(source.depth()), toleranceInLevels)
                        << typeToString(guide.type()) << ", " << typeToString(sourceType) << ", r = " << radius;
                }
}

TEST(Ximgproc, SameOutputTypeForEveryDepthArgument)
{
    const Mat guide = makeScene({83, 61}, CV_8UC3);
    for (const int sourceType : {CV_8UC1, CV_8UC3})
        for (const int dDepth : {-1, CV_8U, CV_8S, CV_16U, CV_16S, CV_32S, CV_32F, CV_64F, CV_16F, CV_8UC3, CV_32FC3})
        {
            const Mat source = makeScene(guide.size(), sourceType, 2);
            Mat expected, actual;
            ximgproc::createGuidedFilter(guide, 4, 650)->filter(source, expected, dDepth);
            dg::createGuidedFilter(guide, 4, 650)->filter(source, actual, dDepth);
            ASSERT_EQ(actual.type(), expected.type()) << dDepth;
            EXPECT_LE(largestDifference(actual, expected), 1) << dDepth; // rounding may fall on either side
        }
}

TEST(Ximgproc, SameResultForAVectorOfChannels)
{
    const auto makePart = [](int channels, int seed) { return makeScene({83, 61}, CV_8UC(channels), seed); };
    const Mat source = makePart(3, 9);
    const std::vector<Mat> guides[] = {{makePart(1, 1)},
                                       {makePart(1, 1), makePart(1, 2), makePart(1, 3)},
                                       {makePart(2, 1), makePart(3, 2), makePart(1, 3)}}; // the first three count
    for (const std::vector<Mat>& guide : guides)
    {
        Mat expected, actual;
        ximgproc::guidedFilter(guide, source, expected, 4, 650, CV_32F);
        dg::guidedFilter(guide, source, actual, 4, 650, CV_32F);
        EXPECT_LE(largestDifference(actual, expected), toleranceInLevels) << &guide - guides;
    }
}

} // namespace
} // namespace opencv_test
