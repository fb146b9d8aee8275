// How the library uses the CUDA driver: which context, which stream, what crosses the bus, and what it waits for.
#include "../cuda_driver.hpp"
#include "../test_precomp.hpp"
#include "driver.hpp"

CV_TEST_MAIN("cv")

namespace opencv_test {
namespace {

class DriverUse : public testing::Test
{
protected:
    void SetUp() override
    {
        callDriver("cuCtxSetCurrent", nullptr);
        log = {};
    }

    void expectAllOn(void* expectedStream) const
    {
        EXPECT_GT(log.launchCount, 0);
        EXPECT_EQ(log.callsOutsidePrimaryContext, 0);
        EXPECT_EQ(log.streams, std::set{expectedStream});
        EXPECT_EQ(log.rejections, std::vector<std::string>());
    }

    MockDriver::Log& log = mockDriver.log;
    const Mat picture = Mat::zeros(2160, 3840, CV_8UC3);
    const size_t bytes = picture.total() * 3;
    CudaImage frame{picture}, result{picture};
    void* const stream = &frame;
};

// doc/gpu.md lists these transfers and waits.
TEST_F(DriverUse, ResidentGuidedFilterWaitsOnlyForConstantsAndScratch)
{
    for (int call = 0; call < 2; ++call) // the second is warm
    {
        log = {};
        dg::cuda::guidedFilter(frame.header, frame.header, result.header, 8, 100, -1, 1, cv::cuda::GpuMat(), stream);
        expectAllOn(stream);
        EXPECT_LT(log.bytesToDevice, 1000u);
        EXPECT_EQ(log.bytesToHost, 0u);
        EXPECT_EQ(log.synchronizationCount, 0);
        EXPECT_GT(log.getWaitCount(), 0);
    }
    EXPECT_NO_THROW(frame.download());
    EXPECT_NO_THROW(result.download());
}

TEST_F(DriverUse, OnlyAnOperatorsSmallPicturesCross)
{
    const Ptr<DeepGuidedFilter> filter = DeepGuidedFilter::create("l0_smooth", dg::DEVICE_CUDA);
    dg::cuda::apply(*filter, frame.header, frame.header, stream);
    expectAllOn(stream);
    EXPECT_LT(log.bytesToDevice + log.bytesToHost, bytes / 2);
    EXPECT_EQ(filter->getDevice(), dg::DEVICE_CUDA);
}

TEST_F(DriverUse, HostPicturesCrossOnceOnTheDefaultStream)
{
    Mat filtered;
    dg::guidedFilter(picture, picture, filtered, 8, 100, -1, 1, noArray(), dg::DEVICE_CUDA);
    expectAllOn(nullptr);
    EXPECT_EQ(log.bytesToDevice / 1000, bytes / 1000);
    EXPECT_EQ(log.bytesToHost, bytes);
}

TEST_F(DriverUse, AnObjectOutlivesAFullDevice)
{
    const Ptr<SVLRM> filter = SVLRM::create("closed_form", dg::DEVICE_CUDA);
    const Mat larger(5000, 7000, CV_8U, 1); // than anything that Halide's runtime has pooled
    Mat filtered;
    mockDriver.isFull = true;
    expectError([&] { filter->filter(noArray(), larger, filtered); }, {"memory"});
    mockDriver.isFull = false;
    filter->filter(noArray(), larger(Rect(0, 0, 64, 64)), filtered);
    expectAllOn(nullptr);
}

TEST_F(DriverUse, PerThreadStreamsShareNoScratch)
{
    const auto before = mockDriver.allocations;
    void* const perThread = reinterpret_cast<void*>(2); // NOLINT(performance-no-int-to-ptr): CU_STREAM_PER_THREAD
    dg::cuda::guidedFilter(frame.header, frame.header, result.header, 2, 100, -1, 1, cv::cuda::GpuMat(), perThread);
    EXPECT_EQ(mockDriver.allocations, before);
}

TEST_F(DriverUse, BadHeadersAreRefused)
{
    cv::cuda::GpuMat onHost(8, 8, CV_8UC3, picture.data), unallocated;
    expectError([&] { dg::cuda::guidedFilter(onHost, onHost, onHost, 1, 1); }, {"device pointer"});
    const cv::cuda::GpuMat good(frame.header, Rect(0, 0, 8, 8));
    expectError([&] { dg::cuda::guidedFilter(good, good, onHost, 1, 1); }, {"device pointer"});
    if (cv::cuda::getCudaEnabledDeviceCount() == 0)
        expectError([&] { dg::cuda::guidedFilter(frame.header, frame.header, unallocated, 1, 1); },
                    {"3840x2160 CV_8UC3"});
}

} // namespace
} // namespace opencv_test
