#include "perf_precomp.hpp"

namespace opencv_test {
namespace {

using Size_Type_Radius_Subsample = TestBaseWithParam<tuple<Size, MatType, int, int>>;

PERF_TEST_P(Size_Type_Radius_Subsample, fastGuidedFilter,
            testing::Combine(testing::Values(szVGA, sz2160p), testing::Values(CV_8UC1, CV_8UC3, CV_32FC3),
                             testing::Values(8, 32), testing::Values(1, 4)))
{
    const auto [size, type, radius, subsample] = GetParam();
    const Mat guide = randomPicture(size, type), src = randomPicture(size, type);
    const double eps = guide.depth() == CV_32F ? 0.01 : 650;
    Mat dst = src.clone();

    TEST_CYCLE() deepguided::fastGuidedFilter(guide, src, dst, radius, eps, subsample);

    SANITY_CHECK_NOTHING();
}

PERF_TEST(GuidedUpsample, depth_with_holes)
{
    const Mat guide = randomPicture({1920, 1440}, CV_8UC3), depth = randomPicture({256, 192}, CV_16U);
    const Mat confidence = depth > 3000;
    Mat dst(guide.size(), CV_16U, Scalar(0));

    TEST_CYCLE() deepguided::guidedUpsample(guide, depth, dst, 1, 100, noArray(), confidence);

    SANITY_CHECK_NOTHING();
}

} // namespace
} // namespace opencv_test
