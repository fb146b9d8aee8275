// Running one test on each device. A device that is missing skips its tests, with the reason.
#pragma once

#include "test_precomp.hpp"

namespace opencv_test {

/// The device of the test that is running.
inline int device = dg::DEVICE_CPU;

/// Where DEEPGUIDED_REQUIRE_DEVICE is set, a missing device is a failure.
inline void runOn(int wanted, void (*test)())
{
    try
    {
        dg::describeDevice(wanted);
    }
    catch (const cv::Exception& error)
    {
        ASSERT_FALSE(std::getenv("DEEPGUIDED_REQUIRE_DEVICE")) << error.err;
        throw SkipTestException(error.err);
    }
    device = wanted;
    const std::shared_ptr<void> restore(nullptr, [](void*) { device = dg::DEVICE_CPU; });
    test();
}

#define TEST_ON(prefix, wanted, suite, name)                                                                           \
    TEST(prefix##suite, name)                                                                                          \
    {                                                                                                                  \
        runOn(wanted, suite##name);                                                                                    \
    }

/// Defines OpenCL_suite.name and CUDA_suite.name.
#define GPU_TEST(suite, name)                                                                                          \
    void suite##name();                                                                                                \
    TEST_ON(OpenCL_, dg::DEVICE_OPENCL, suite, name)                                                                   \
    TEST_ON(CUDA_, dg::DEVICE_CUDA, suite, name)                                                                       \
    void suite##name()

/// Defines those and suite.name.
#define DEVICE_TEST(suite, name)                                                                                       \
    void suite##name();                                                                                                \
    TEST_ON(, dg::DEVICE_CPU, suite, name)                                                                             \
    GPU_TEST(suite, name)

/// The library's functions, on that device.
namespace on {

inline void guidedFilter(InputArray guide, InputArray src, OutputArray dst, int radius, double eps, int dDepth = -1,
                         double scale = 1, InputArray confidence = noArray())
{
    dg::guidedFilter(guide, src, dst, radius, eps, dDepth, scale, confidence, device);
}

inline void fastGuidedFilter(InputArray guide, InputArray src, OutputArray dst, int radius, double eps, int subsample)
{
    dg::fastGuidedFilter(guide, src, dst, radius, eps, subsample, -1, device);
}

inline void guidedUpsample(InputArray guide, InputArray lowSrc, OutputArray dst, int radius, double eps,
                           InputArray lowGuide = noArray(), InputArray confidence = noArray())
{
    dg::guidedUpsample(guide, lowSrc, dst, radius, eps, lowGuide, confidence, device);
}

inline void guidedLayer(InputArray guide, InputArray src, OutputArray dst, int radius, double eps)
{
    dg::guidedLayer(guide, src, dst, radius, eps, -1, noArray(), device);
}

} // namespace on
} // namespace opencv_test
