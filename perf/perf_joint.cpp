#include "perf_precomp.hpp"

namespace opencv_test {
namespace {

using ModelOnDevice = TestBaseWithParam<tuple<std::string, Device>>;

PERF_TEST_P(ModelOnDevice, SVLRM_filter,
            testing::Combine(testing::Values("depth_upsample", "denoise", "flash_deblur", "closed_form"),
                             Device::all()))
{
    const Ptr<SVLRM> filter = SVLRM::create(get<0>(GetParam()), available(get<1>(GetParam())));
    const Mat guide = randomPicture(szVGA, CV_8UC3),
              src = filter->isForDepth() ? randomPicture(szVGA / 8, CV_16U) : guide;
    Mat dst;
    filter->filter(guide, src, dst);

    TEST_CYCLE() filter->filter(guide, src, dst);

    SANITY_CHECK_NOTHING();
}

PERF_TEST_P(ModelOnDevice, DeepGuidedFilter_refine,
            testing::Combine(testing::Values("refine_saliency", "layer_saliency"), Device::all()))
{
    const Ptr<DeepGuidedFilter> refiner = DeepGuidedFilter::create(get<0>(GetParam()), available(get<1>(GetParam())));
    const Mat image = randomPicture(sz1080p, CV_8UC3), mask = randomPicture({256, 256}, CV_8U);
    Mat dst;
    refiner->refine(image, mask, dst);

    TEST_CYCLE() refiner->refine(image, mask, dst);

    SANITY_CHECK_NOTHING();
}

} // namespace
} // namespace opencv_test
