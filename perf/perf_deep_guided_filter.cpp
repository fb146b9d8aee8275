#include "perf_precomp.hpp"

namespace opencv_test {
namespace {

PERF_TEST_P(Size_MatType, DeepGuidedFilter_apply,
            testing::Combine(testing::Values(szVGA, sz1080p, sz2160p),
                             testing::Values(CV_8UC1, CV_8UC3, CV_8UC4, CV_16UC3, CV_32FC3)))
{
    const Mat src = randomPicture(get<0>(GetParam()), get<1>(GetParam()));
    const Ptr<DeepGuidedFilter> filter = DeepGuidedFilter::create("l0_smooth");
    Mat dst;
    filter->apply(src, dst); // the first call at a size lays the net out

    TEST_CYCLE() filter->apply(src, dst);

    SANITY_CHECK_NOTHING();
}

PERF_TEST(DeepGuidedFilter, create)
{
    TEST_CYCLE() DeepGuidedFilter::create("l0_smooth");

    SANITY_CHECK_NOTHING();
}

} // namespace
} // namespace opencv_test
