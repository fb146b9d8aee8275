// Which kernels the guided filter chooses. This program is linked with the library's internals.
#include "../test_precomp.hpp"
#include "window_filter.hpp"

CV_TEST_MAIN("cv")

namespace opencv_test {
namespace {

using enum dg::SumMethod;

dg::SumMethod getSumMethod(const Mat& guide, const Mat& source, double eps)
{
    return dg::WindowFilter({dg::View(guide), dg::View(source), 2, eps, {}}).getSumMethod();
}

// GuidedFilter.SizesAroundTheVectorWidthAndUnderTheWindow relies on this to cover both precisions.
TEST(SumMethod, FollowsEpsAtEverySize)
{
    for (const int type : {CV_32FC1, CV_32FC3, CV_16UC1, CV_16SC3})
        for (const int width : {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 64, 65, 300})
            for (const int height : {1, 2, 11, 300})
            {
                SCOPED_TRACE(cv::format("%dx%d %s", width, height, typeToString(type).c_str()));
                const Mat guide = makeScene({width, height}, type), source = makeScene(guide.size(), CV_8UC3, 2);
                const double whiteSquared = std::pow(whiteLevel(guide.depth()), 2);
                EXPECT_EQ(getSumMethod(guide, source, 1e-2 * whiteSquared), runningFloat);
                EXPECT_EQ(getSumMethod(source, guide, 650), runningFloat);
                if (guide.total() > 4) // otherwise the range may be tiny too
                {
                    EXPECT_EQ(getSumMethod(guide, source, 1e-7 * whiteSquared), runningDouble);
                }
            }
}

TEST(SumMethod, FollowsOutliersAtEverySize)
{
    for (const Size size : {Size(9, 40), Size(40, 1), Size(300, 200)})
        for (const auto& [outlier, expected] : {std::pair{1e3f, runningDouble}, {1e12f, additiveDouble}})
        {
            Mat source = makeScene(size, CV_32F, 2);
            source.at<float>(0, 3) = outlier;
            source.at<float>(0, 5) = -outlier;
            EXPECT_EQ(getSumMethod(makeScene(size, CV_8UC3), source, 650), expected) << size << outlier;
        }
}

TEST(SumMethod, OrdinaryRangesStayInSinglePrecision)
{
    const Mat guide = makeScene({320, 240}, CV_8UC3), unit = makeScene(guide.size(), CV_32F, 2);
    const Mat depthWithZeros = DepthScene(guide.size()).depth.clone().setTo(0, unit < 0.5);
    const Mat withTinyValues = Mat(255 * unit).setTo(1e-5, unit < 0.5);
    for (const Mat& source : {Mat(255 * unit), Mat(30 * unit - 15), depthWithZeros, withTinyValues})
        EXPECT_EQ(getSumMethod(guide, source, 650), runningFloat);
}

} // namespace
} // namespace opencv_test
