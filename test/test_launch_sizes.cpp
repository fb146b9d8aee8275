// Every public call on a GPU at real and extreme image sizes, compared with the CPU.
#include "call_cases.hpp"
#include "cuda_driver.hpp"
#include "devices.hpp"

namespace opencv_test {
namespace {

void expectCpuResult(const CallCase& call, Size size)
{
    SCOPED_TRACE(cv::format("%s at %dx%d", call.name.c_str(), size.width, size.height));
    const std::vector<Mat> inputs = call.makeInputs(size);
    const Mat expected = CallCase::runOnMats(call.create(dg::DEVICE_CPU), inputs);
    EXPECT_LE(call.measureError(CallCase::runOnMats(call.create(device), inputs), expected), 1);
}

GPU_TEST(LaunchSizes, Width8000)
{
    for (const CallCase& call : listCallCases(SvlrmNetworks::pointwise))
        expectCpuResult(call, {8000, 70});
}

GPU_TEST(LaunchSizes, OperatorSpansSeveralLaunches)
{
    for (const CallCase& call : listCallCases(SvlrmNetworks::pointwise))
        if (call.name.starts_with("apply"))
            expectCpuResult(call, {1, 1 << 20});
}

// PoCL would take too long for these sizes, so without a GPU only the mock driver sees them.
TEST(CUDA_LaunchSizes, EverySizeUpToTheLimits)
{
    runOn(dg::DEVICE_CUDA, [] {
        for (const CallCase& call : listCallCases(SvlrmNetworks::pointwise))
            for (const Size size : listLaunchSizes())
                expectCpuResult(call, size);
    });
}

} // namespace
} // namespace opencv_test
