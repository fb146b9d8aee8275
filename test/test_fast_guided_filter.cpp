// The guided filters that fit small and apply at full size.
#include "devices.hpp"
#include "reference.hpp"

namespace opencv_test {
namespace {

using reference::Planes;

/// A fiftieth of an 8-bit level, for float sources in 0..1.
constexpr double close = 0.02 / 255;

Planes shrunk(const Mat& picture, Size size, bool linear = false, int channels = CV_CN_MAX)
{
    Planes planes = reference::planesOf(picture);
    planes.resize(std::min(picture.channels(), channels));
    for (reference::Plane& plane : planes)
        plane = linear ? reference::resizeBilinear(plane, size) : reference::shrinkByArea(plane, size);
    return planes;
}

DEVICE_TEST(FastGuidedFilter, EveryFormatAndOddSizes)
{
    for (int guideType : {CV_8UC1, CV_8UC3, CV_8UC4, CV_16UC2, CV_16SC3, CV_32FC3})
        for (const Size size : {Size(2, 1), Size(15, 9), Size(65, 64), Size(259, 31)})
            for (int subsample : {2, 3, 4, 8})
            {
                const Mat guide = makeScene(size, guideType),
                          source = makeScene(size, CV_32FC(subsample == 3 ? 6 : 3), 2);
                const double eps = 1e-3 * std::pow(whiteLevel(guide.depth()), 2);
                const Size small(divUp(size.width, subsample), divUp(size.height, subsample));
                Mat result;
                on::fastGuidedFilter(guide, source, result, 2 * subsample, eps, subsample);
                const Mat expected =
                    reference::guidedUpsample(guide, shrunk(guide, small, false, 3), shrunk(source, small), {2, eps});
                EXPECT_LE(largestDifference(result, expected), close) << typeToString(guideType) << size << subsample;
            }
}

DEVICE_TEST(FastGuidedFilter, ScaleSamplesLinearlyAndKeepsTheRadius)
{
    const Mat guide = makeScene({2203, 51}, CV_8UC3), source = makeScene({2203, 51}, CV_32F, 2);
    for (double scale : {0.25, 0.7})
    {
        const Size small(static_cast<int>(2203 * scale), static_cast<int>(51 * scale));
        Mat result;
        on::guidedFilter(guide, source, result, 3, 100, -1, scale);
        EXPECT_LE(largestDifference(result, reference::guidedUpsample(guide, shrunk(guide, small, true),
                                                                      shrunk(source, small, true), {3, 100})),
                  close);
    }
}

TEST(FastGuidedFilter, TilesMeetWithoutSeams)
{
    for (const auto& [size, radius] : {std::pair{Size(4301, 131), 1}, {{4301, 37}, 120}, {{75, 901}, 2}})
    {
        const Mat guide = makeScene(size, CV_8UC3), source = makeScene(size, CV_32F, 2);
        const Size small(divUp(size.width, 3), divUp(size.height, 3));
        Mat result;
        dg::fastGuidedFilter(guide, source, result, 3 * radius, 100, 3);
        const Mat expected =
            reference::guidedUpsample(guide, shrunk(guide, small), shrunk(source, small), {radius, 100});
        EXPECT_LE(largestDifference(result, expected), close) << size;
    }
}

DEVICE_TEST(FastGuidedFilter, SubsampleOneIsTheFullFilter)
{
    const Mat picture = makeScene({70, 50}, CV_8UC3);
    Mat fast, full;
    on::fastGuidedFilter(picture, picture, fast, 5, 100, 1);
    on::guidedFilter(picture, picture, full, 5, 100);
    EXPECT_EQ(largestDifference(fast, full), 0);
}

DEVICE_TEST(FastGuidedFilter, HolesAreNeverAveragedIn)
{
    const Mat guide = makeScene({130, 90}, CV_8UC3), wall(90, 130, CV_32F, Scalar(1000));
    Mat depth = wall.clone(), result;
    depth(Rect(41, 41, 10, 7)) = 0;
    on::guidedFilter(guide, depth, result, 2, 100, -1, 0.25, depth > 0);
    EXPECT_LE(largestDifference(result, wall), 0.01);
    depth.setTo(NAN, depth == 0);
    for (const Mat& by : {guide, depth})
    {
        on::fastGuidedFilter(by, depth, result, 8, 100, 4);
        EXPECT_LE(largestDifference(result, wall), 0.01);
    }
}

DEVICE_TEST(FastGuidedFilter, SparseDepthIsNotPassedOver)
{
    Mat depth = Mat::zeros(64, 64, CV_16U), result;
    for (int y = 0; y < depth.rows; y += 4)
        depth.row(y) = 1000;
    on::guidedFilter(makeScene(depth.size(), CV_8UC3), depth, result, 2, 100, -1, 0.25, depth > 0);
    EXPECT_EQ(countNonZero(result != 1000), 0);
}

DEVICE_TEST(FastGuidedFilter, GuideOffsetDoesNotMatter)
{
    const Mat guide = makeScene({90, 70}, CV_8UC3), source = makeScene({90, 70}, CV_32F, 2);
    Mat plain, lifted;
    on::fastGuidedFilter(guide, source, plain, 6, 10, 3);
    on::fastGuidedFilter(converted(guide, CV_16U, 1, 60000), source, lifted, 6, 10, 3);
    EXPECT_LE(largestDifference(lifted, plain), 0.25 / 255); // the small guide is float, with 24 bits for both
}

TEST(FastGuidedFilter, AnyThreadCount)
{
    const Mat picture = makeScene({2100, 700}, CV_32FC3);
    expectSameForAnyThreadCount([&] {
        Mat result;
        on::fastGuidedFilter(picture, picture, result, 8, 0.01, 2);
        return result;
    });
}

DEVICE_TEST(GuidedUpsample, AnyRatioKeepsUnitsAndDepth)
{
    const Mat guide = makeScene({240, 180}, CV_8UC3);
    for (const Size small : {Size(32, 24), Size(1, 1), Size(101, 7), Size(240, 180)})
    {
        const Mat depth = makeScene(small, CV_16U, 2) / 10 + 2000, lowGuide = makeScene(small, CV_8UC3, 3);
        Mat result;
        on::guidedUpsample(guide, depth, result, 1, 400);
        ASSERT_EQ(result.type(), CV_16UC1);
        EXPECT_LE(largestDifference(result, cv::max(reference::guidedUpsample(guide, shrunk(guide, small),
                                                                              shrunk(depth, small), {1, 400}),
                                                    0.0)),
                  0.6);
        on::guidedUpsample(guide, depth, result, 1, 400, lowGuide);
        EXPECT_LE(largestDifference(result, cv::max(reference::guidedUpsample(guide, shrunk(lowGuide, small),
                                                                              shrunk(depth, small), {1, 400}),
                                                    0.0)),
                  0.6);
    }
}

TEST(GuidedUpsample, SmallInputsMayLieWithinTheResult)
{
    const Mat guide = makeScene({240, 180}, CV_8U);
    Mat all = makeScene(guide.size(), CV_8U, 2), expected;
    const Mat source = all(Rect(0, 0, 60, 45)), lowGuide = all(Rect(60, 0, 60, 45)), weights = all(Rect(0, 45, 60, 45));
    dg::guidedUpsample(guide, source, expected, 1, 400, lowGuide, weights);
    dg::guidedUpsample(guide, source, all, 1, 400, lowGuide, weights);
    EXPECT_EQ(largestDifference(all, expected), 0);
}

DEVICE_TEST(GuidedUpsample, EdgesSnapToTheGuide)
{
    Mat guide(90, 120, CV_8UC3, Scalar(30, 60, 200)), truth(90, 120, CV_32F, Scalar(1.5)), small, result;
    circle(guide, {60, 45}, 25, Scalar(200, 180, 40), FILLED);
    circle(truth, {60, 45}, 25, 4.0, FILLED);
    resize(truth, small, {16, 12}, 0, 0, INTER_AREA);
    on::guidedUpsample(guide, small, result, 1, 1);
    EXPECT_LE(largestDifference(result, truth), 0.05);
}

DEVICE_TEST(GuidedUpsample, SmallHolesFillAndLargeOnesStayZero)
{
    const Mat guide = makeScene({320, 240}, CV_8UC3);
    Mat depth(30, 40, CV_16U, Scalar(1000)), result;
    depth(Rect(3, 3, 2, 2)) = 0;
    depth(Rect(20, 10, 12, 12)) = 0;
    on::guidedUpsample(guide, depth, result, 1, 100, noArray(), depth > 0);
    Mat expected(guide.size(), CV_16U, Scalar(1000));
    const Rect unreached(22 * 8, 12 * 8, 64, 64);
    EXPECT_EQ(countNonZero((result != 0) & (result != 1000)), 0);
    EXPECT_EQ(countNonZero(result(unreached + Point(4, 4) - Size(8, 8))), 0);
    result(unreached).copyTo(expected(unreached));
    EXPECT_EQ(largestDifference(result, expected), 0);
}

DEVICE_TEST(GuidedUpsample, RefusesBadArguments)
{
    const Mat large = makeScene({16, 12}, CV_8UC3), small = makeScene({4, 3}, CV_16U);
    Mat dst;
    expectError([&] { on::guidedUpsample(small, large, dst, 1, 1); }, {"lowSrc is 16x12", "4x3"});
    expectError([&] { on::guidedUpsample(large, small, dst, 1, 1, small); }, {"lowGuide has type CV_16UC1", "CV_8UC3"});
    expectError([&] { on::guidedUpsample(large, small, dst, 1, 1, noArray(), Mat(12, 16, CV_8U)); },
                {"confidence is 16x12", "lowSrc"});
    expectError([&] { on::fastGuidedFilter(large, large, dst, 1, 1, 0); }, {"subsample is 0", "1 to 256"});
}

} // namespace
} // namespace opencv_test
