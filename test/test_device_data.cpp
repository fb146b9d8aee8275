// Data that is already on a device: UMat, and GpuMat headers over the caller's own memory.
#include "cuda_driver.hpp"
#include "devices.hpp"

#include <opencv2/core/ocl.hpp>

namespace opencv_test {
namespace {

UMat uploaded(const Mat& picture)
{
    UMat pixels;
    picture.copyTo(pixels);
    return pixels;
}

Mat downloaded(const UMat& pixels)
{
    return pixels.getMat(ACCESS_READ).clone();
}

void checkUMats()
{
    const DepthScene scene({131, 97});
    const Rect part(5, 3, 101, 75);
    const Ptr<DeepGuidedFilter> filter = DeepGuidedFilter::create("detail");

    // In place in the middle of a larger picture, between OpenCV's own operations on its queue.
    UMat pixels = uploaded(~scene.picture), view = pixels(part);
    bitwise_not(pixels, pixels);
    filter->apply(view, view);
    dg::guidedFilter(view, view, view, 3, 100);
    bitwise_not(pixels, pixels);
    Mat expected = scene.picture.clone(), inner = expected(part);
    filter->apply(inner, inner);
    dg::guidedFilter(inner, inner, inner, 3, 100);
    EXPECT_LE(largestDifference(downloaded(pixels), ~expected), 1);

    // The output is an input that must be reallocated, and a Mat is mixed in.
    const Mat small = converted(resized(scene.depth, {33, 25}), CV_16U);
    UMat depth = uploaded(small);
    dg::guidedUpsample(scene.picture, depth, depth, 1, 100);
    dg::guidedUpsample(scene.picture, small, expected, 1, 100);
    EXPECT_LE(largestDifference(downloaded(depth), expected), 1);

    depth = uploaded(small);
    SVLRM::create("depth_upsample")->filter(uploaded(scene.picture), depth, depth);
    SVLRM::create("depth_upsample")->filter(scene.picture, small, expected);
    EXPECT_LE(largestDifference(downloaded(depth), expected), 1);
}

TEST(UMats, WorkWithOpenClOff)
{
    const bool before = cv::ocl::useOpenCL();
    cv::ocl::setUseOpenCL(false);
    checkUMats();
    cv::ocl::setUseOpenCL(before);
}

TEST(OpenCL_UMats, FollowTheTransparentApi)
{
    runOn(dg::DEVICE_OPENCL, [] {
        cv::ocl::setUseOpenCL(true);
        checkUMats();
        UMat pixels = uploaded(makeScene({64, 48}, CV_8U)), result;
        dg::guidedFilter(pixels, pixels, result, 2, 100);
        EXPECT_TRUE(result.u->hostCopyObsolete()) << "the result was not made on the device";
    });
}

void checkGpuMats()
{
    const DepthScene scene({131, 97});
    const Mat small = converted(resized(scene.depth, {33, 25}), CV_16U), mask = resized(scene.depth < 3000, {33, 25});
    CudaImage picture(scene.picture), depth(small), coarse(mask), result(scene.picture);
    CudaImage largeDepth(Mat::zeros(97, 131, CV_16U)), largeMask(Mat::zeros(97, 131, CV_8U));
    void* stream = nullptr;
    callDriver("cuStreamCreate", &stream, 1u); // does not wait for the default stream
    const cv::cuda::GpuMat none;
    Mat expected;
    const auto expectAsOnCpu = [&](const CudaImage& on) {
        EXPECT_LE(largestDifference(on.download(stream), expected), 1);
    };

    dg::cuda::guidedFilter(picture.header, picture.header, result.header, 4, 100, -1, 1, none, stream);
    dg::guidedFilter(scene.picture, scene.picture, expected, 4, 100);
    expectAsOnCpu(result);

    cv::cuda::GpuMat view(result.header, Rect(5, 3, 101, 75));
    dg::cuda::apply(*DeepGuidedFilter::create("detail", dg::DEVICE_CUDA), view, view, stream);
    dg::cuda::fastGuidedFilter(view, view, view, 8, 100, 4, -1, stream);
    Mat inner = expected(Rect(5, 3, 101, 75));
    DeepGuidedFilter::create("detail")->apply(inner, inner);
    dg::fastGuidedFilter(inner, inner, inner, 8, 100, 4);
    EXPECT_LE(rmse(result.download(stream), expected), 0.2); // a chain of three, each within a level

    dg::cuda::filter(*SVLRM::create("depth_upsample", dg::DEVICE_CUDA), picture.header, depth.header, largeDepth.header,
                     none, stream);
    SVLRM::create("depth_upsample")->filter(scene.picture, small, expected);
    expectAsOnCpu(largeDepth);

    dg::cuda::refine(*DeepGuidedFilter::create("refine_saliency", dg::DEVICE_CUDA), picture.header, coarse.header,
                     largeMask.header, stream);
    DeepGuidedFilter::create("refine_saliency")->refine(scene.picture, mask, expected);
    expectAsOnCpu(largeMask);
    callDriver("cuStreamDestroy_v2", stream);
}

TEST(CUDA_GpuMats, RunOnTheCallersStream)
{
    runOn(dg::DEVICE_CUDA, checkGpuMats);
}

TEST(Devices, AMissingOneIsAnErrorThatSaysWhy)
{
    const Mat picture = makeScene({8, 8}, CV_8U);
    for (const auto& [asked, name] : {std::pair{dg::DEVICE_CUDA, "DEVICE_CUDA"}, {dg::DEVICE_OPENCL, "DEVICE_OPENCL"}})
        try
        {
            dg::describeDevice(asked);
            EXPECT_EQ(SVLRM::create("denoise", asked)->getDevice(), asked);
        }
        catch (const cv::Exception&)
        {
            const int missing = asked;
            Mat result;
            expectError([&] { DeepGuidedFilter::create("detail", missing); }, {name, "not available:"});
            expectError([&] { SVLRM::create("tv", missing); }, {name});
            expectError([&] { dg::guidedFilter(picture, picture, result, 1, 1, -1, 1, noArray(), missing); }, {name});
        }
    cv::cuda::GpuMat header(8, 8, CV_8U, picture.data);
    expectError([&] { dg::cuda::apply(*DeepGuidedFilter::create("detail"), header, header); },
                {"GpuMat", "DEVICE_CUDA"});
}

GPU_TEST(Devices, LargePicturesGoInBands)
{
    const Mat guide = makeScene({1500, 1200}, CV_8UC3), source = makeScene({1500, 1200}, CV_8UC(8), 2);
    for (double eps : {100.0, 0.01}) // in single and double precision
    {
        Mat result, expected;
        on::guidedFilter(guide, source, result, 2, eps);
        dg::guidedFilter(guide, source, expected, 2, eps);
        EXPECT_LE(largestDifference(result, expected), 1) << eps;
    }
}

GPU_TEST(Devices, RadiiOnBothSidesOfTheTilesLimits)
{
    for (const Size size : {Size(301, 75), Size(48, 47), Size(47, 48)})
    {
        const Mat guide = makeScene(size, CV_8UC3);
        for (const Mat& source : {guide, makeScene(size, CV_8UC3, 2)})
            for (int radius : {0, 8, 47, 48, 49})
            {
                Mat result, expected;
                on::guidedFilter(guide, source, result, radius, 100);
                dg::guidedFilter(guide, source, expected, radius, 100);
                EXPECT_LE(largestDifference(result, expected), 1) << size << ", radius " << radius;
            }
    }
}

} // namespace
} // namespace opencv_test
