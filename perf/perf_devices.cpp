// Whole calls on each device, with the transfers of host pictures. The first call, which compiles, is left out.
#include "perf_precomp.hpp"

namespace opencv_test {
namespace {

using OnDevice = TestBaseWithParam<Device>;

PERF_TEST_P(OnDevice, guidedFilter, Device::all())
{
    const int device = available(GetParam());
    const Mat src = randomPicture(sz2160p, CV_8UC3);
    Mat dst;
    deepguided::guidedFilter(src, src, dst, 8, 650, -1, 1, noArray(), device);

    TEST_CYCLE() deepguided::guidedFilter(src, src, dst, 8, 650, -1, 1, noArray(), device);

    SANITY_CHECK_NOTHING();
}

PERF_TEST_P(OnDevice, DeepGuidedFilter_apply, Device::all())
{
    const Ptr<DeepGuidedFilter> filter = DeepGuidedFilter::create("l0_smooth", available(GetParam()));
    const Mat src = randomPicture(sz2160p, CV_8UC3);
    Mat dst;
    filter->apply(src, dst);

    TEST_CYCLE() filter->apply(src, dst);

    SANITY_CHECK_NOTHING();
}

} // namespace
} // namespace opencv_test
