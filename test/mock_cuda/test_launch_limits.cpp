// Every public call and every kernel variant stays within a GPU's limits, and the mock driver enforces those limits.
#include "../call_cases.hpp"
#include "../cuda_driver.hpp"
#include "../test_precomp.hpp"
#include "driver.hpp"

namespace opencv_test {
namespace {

constexpr int cuda = dg::DEVICE_CUDA;

void expectAccepted(const std::function<void()>& call)
{
    mockDriver.log = {};
    try
    {
        call();
    }
    catch (const cv::Exception& error)
    {
        ADD_FAILURE() << error.err;
    }
    EXPECT_GT(mockDriver.log.launchCount, 0);
    EXPECT_EQ(mockDriver.log.rejections, std::vector<std::string>());
}

TEST(LaunchLimits, EveryPublicCallAtEverySize)
{
    for (const CallCase& call : listCallCases(SvlrmNetworks::pointwise))
    {
        const CallCase::Function function = call.create(cuda);
        for (const Size size : listLaunchSizes())
        {
            SCOPED_TRACE(cv::format("%s at %dx%d", call.name.c_str(), size.width, size.height));
            std::deque<CudaImage> inputs;
            std::vector<_InputArray> arrays(call.inputs.size());
            std::ranges::transform(call.inputs, arrays.begin(), [&](const CallCase::Input& input) {
                return _InputArray(inputs.emplace_back(input.getSize(size), input.type).header);
            });
            CudaImage output(size, call.outputType);
            expectAccepted([&] { function(arrays, output.header); });
            EXPECT_LE(mockDriver.log.maxAllocationBytes, size_t{1} << 30) << "a card may have only 4 GB in all";
        }
        SCOPED_TRACE(call.name + " on Mats");
        expectAccepted([&] { CallCase::runOnMats(function, call.makeInputs({1920, 1080})); });
    }
}

void launchGuidedFilterVariants(Size size, int type)
{
    const int depth = CV_MAT_DEPTH(type);
    CudaImage guide(size, type), source(size, depth), mask(size, CV_8U), output(size, depth), selfOutput(size, type);
    for (const int radius : {0, 48, 49}) // the narrowest and the widest tile, then no tiles
        for (const double scale : {1.0, 0.5})
        {
            dg::cuda::guidedFilter(guide.header, guide.header, selfOutput.header, radius, 1e8, -1, scale);
            dg::cuda::guidedFilter(guide.header, source.header, output.header, radius, 1e8, -1, scale);
            dg::cuda::guidedFilter(guide.header, source.header, output.header, radius, 1e8, -1, scale, mask.header);
        }
}

TEST(LaunchLimits, EveryKernelVariant)
{
    std::vector<Ptr<DeepGuidedFilter>> operators{DeepGuidedFilter::create("detail", cuda)};
    for (const int kernelSize : {0, 1, 3})
        operators.push_back(DeepGuidedFilter::createFromBuffer(encodePaperOperator(kernelSize), cuda));
    for (const Size size : {Size(7680, 4320), Size(1 << 20, 98), Size(98, 1 << 20)})
        for (const int depth : {CV_8U, CV_16U, CV_16S, CV_32F})
            for (const int channels : {1, 2, 3})
            {
                const int type = CV_MAKETYPE(depth, channels);
                SCOPED_TRACE(cv::format("%dx%d %s", size.width, size.height, typeToString(type).c_str()));
                expectAccepted([&] { launchGuidedFilterVariants(size, type); });
                CudaImage image(size, type);
                for (const Ptr<DeepGuidedFilter>& filter : operators)
                    if (depth != CV_16S && channels == 3)
                        expectAccepted([&] { dg::cuda::apply(*filter, image.header, image.header); });
            }

    // The remaining kernels have one variant for each model.
    for (const CallCase& call : listCallCases(SvlrmNetworks::pointwise))
        CallCase::runOnMats(call.create(cuda), call.makeInputs({640, 480}));
    const Ptr<DeepGuidedFilter> twoPasses = DeepGuidedFilter::create("layer_saliency", cuda);
    twoPasses->setSecondPass(true);
    for (const Size size : {Size(1 << 20, 1), Size(1, 1 << 20)})
    {
        CudaImage image(size, CV_8UC3), output(size, CV_32F);
        expectAccepted([&] { dg::cuda::refine(*twoPasses, image.header, Mat::zeros(1, 1, CV_32F), output.header); });
    }
    EXPECT_EQ(mockDriver.moduleCount, DEEPGUIDED_CUDA_KERNEL_COUNT) << "this test misses some kernel variants";
}

TEST(MockDriver, RejectsWhatHardwareRejects)
{
    using Dimensions = std::array<unsigned, 3>;
    const char* const ptx = ".entry kernel(.param .u32 count, .param .u64 .ptr .align 1 data)";
    void* kernel = nullptr;
    uintptr_t address = 0;
    callDriver("cuModuleGetFunction", &kernel, ptx, "kernel");
    callDriver("cuMemAlloc_v2", &address, size_t{100});
    const auto isAccepted = [&](Dimensions grid, Dimensions block, unsigned sharedBytes, uintptr_t pointer) {
        void* arguments[] = {&sharedBytes, &pointer};
        return tryDriver("cuLaunchKernel", kernel, grid[0], grid[1], grid[2], block[0], block[1], block[2], sharedBytes,
                         nullptr, &arguments[0]) == 0;
    };
    constexpr Dimensions one{1, 1, 1};
    EXPECT_TRUE(isAccepted({1 << 30, 65535, 65535}, {32, 32, 1}, 48 << 10, address + 99));
    for (const Dimensions grid : {Dimensions{1, 65536, 1}, {1, 1, 65536}, {0, 1, 1}})
        EXPECT_FALSE(isAccepted(grid, one, 0, address));
    for (const Dimensions block : {Dimensions{1025, 1, 1}, {33, 32, 1}, {1, 1, 65}})
        EXPECT_FALSE(isAccepted(one, block, 0, address));
    EXPECT_FALSE(isAccepted(one, one, (48 << 10) + 1, address));
    EXPECT_FALSE(isAccepted(one, one, 0, address + 100));

    mockDriver.log = {};
    char bytes[101] = {};
    EXPECT_NE(tryDriver("cuMemcpyHtoDAsync_v2", address, &bytes[0], sizeof bytes, nullptr), 0);
    callDriver("cuMemFree_v2", address);
    EXPECT_EQ(mockDriver.log.getWaitCount(), 2);
    EXPECT_FALSE(isAccepted(one, one, 0, address));
    EXPECT_NE(tryDriver("cuMemFree_v2", address), 0);
}

} // namespace
} // namespace opencv_test
