// Array arguments that are not plain Mats.
#include "devices.hpp"

namespace opencv_test {
namespace {

DEVICE_TEST(Arguments, InputSurvivesReallocationOfTheOutput)
{
    const Mat guide = makeScene({200000, 1}, CV_8UC3), source = makeScene({100000, 1}, CV_32F) + 1;
    const Ptr<SVLRM> prior = SVLRM::create("closed_form", device);
    const Ptr<DeepGuidedFilter> refiner = DeepGuidedFilter::create("layer_depth", device);
    const std::function<void(InputArray, OutputArray)> calls[] = {
        [&](InputArray src, OutputArray dst) { on::guidedUpsample(guide, src, dst, 1, 100); },
        [&](InputArray src, OutputArray dst) { prior->filter(guide, src, dst); },
        [&](InputArray src, OutputArray dst) { refiner->refine(guide, src, dst); }};
    for (const auto& call : calls)
    {
        SCOPED_TRACE(&call - calls);
        Mat expected, owner = source.clone();
        call(source, expected);
        call(Mat(owner.size(), owner.type(), owner.data), owner); // the header does not count as a reference
        EXPECT_EQ(largestDifference(owner, expected), 0);

        std::vector<float> values(source.begin<float>(), source.end<float>());
        call(values, values);
        EXPECT_EQ(largestDifference(Mat(1, static_cast<int>(values.size()), CV_32F, values.data()), expected), 0);
    }
}

TEST(Arguments, VectorOutputHoldsOneRowOrColumn)
{
    const Mat column = makeScene({1, 300}, CV_32F), square = makeScene({8, 8}, CV_32F);
    Mat expected;
    std::vector<float> values;
    dg::guidedFilter(column, column, expected, 3, 0.01);
    dg::guidedFilter(column, column, values, 3, 0.01);
    EXPECT_EQ(largestDifference(Mat(static_cast<int>(values.size()), 1, CV_32F, values.data()), expected), 0);
    expectError([&] { dg::guidedFilter(square, square, values, 3, 0.01); }, {"std::vector", "8x8"});
}

DEVICE_TEST(Arguments, GuideMayBeAVectorOfChannels)
{
    const Mat guide = makeScene({50, 40}, CV_8UC3), source = makeScene({50, 40}, CV_8UC3, 2);
    std::vector<Mat> channels;
    split(guide, channels);
    std::vector<UMat> umats(3);
    for (int c = 0; c < 3; ++c)
        channels[c].copyTo(umats[c]);
    const std::function<void(InputArray, Mat&)> calls[] = {
        [&](InputArray guideArray, Mat& dst) { on::guidedFilter(guideArray, source, dst, 3, 100); },
        [&](InputArray guideArray, Mat& dst) {
            dg::createGuidedFilter(guideArray, 3, 100, 1, device)->filter(source, dst);
        },
        [&](InputArray guideArray, Mat& dst) { on::fastGuidedFilter(guideArray, source, dst, 4, 100, 2); },
        [&](InputArray guideArray, Mat& dst) { on::guidedUpsample(guideArray, source, dst, 3, 100, guideArray); },
        [&](InputArray guideArray, Mat& dst) { on::guidedLayer(guideArray, source, dst, 3, 100); }};
    for (const auto& call : calls)
    {
        Mat expected, actual;
        call(guide, expected);
        call(channels, actual);
        EXPECT_EQ(largestDifference(actual, expected), 0) << &call - calls;
        call(umats, actual);
        EXPECT_LE(largestDifference(actual, expected), 1) << &call - calls; // UMats may select another device
    }

    Mat result;
    channels[2] = channels[2].colRange(0, 10);
    expectError([&] { calls[0](channels, result); }, {"guide[2] is 10x40", "50x40"});
    expectError([&] { calls[0](std::vector<Mat>(), result); }, {"guide is empty"});
}

} // namespace
} // namespace opencv_test
