// The guided filter at one resolution.
#include "devices.hpp"
#include "reference.hpp"

namespace opencv_test {
namespace {

Mat filtered(const Mat& guide, const Mat& source, int radius, double eps, const Mat& confidence = Mat())
{
    Mat result(source.size(), CV_32FC(source.channels()));
    result.reshape(1).setTo(NAN);
    on::guidedFilter(guide, source, result, radius, eps, CV_32F, 1, confidence);
    return result;
}

/// The largest difference from the reference, in 8-bit levels of the source's depth.
double levelsOff(const Mat& guide, const Mat& source, int radius, double eps)
{
    return largestDifference(filtered(guide, source, radius, eps),
                             reference::guidedFilter(guide, source, {radius, eps})) *
           255 / whiteLevel(source.depth());
}

/// Ordinary pictures are far inside the promise of one level.
constexpr double closeLevels = 0.02;

/// Runs with an eps for each precision of the kernels, as a `share` of the range squared.
#define AT_BOTH_PRECISIONS(name)                                                                                       \
    void name(double share);                                                                                           \
    DEVICE_TEST(GuidedFilter, name)                                                                                    \
    {                                                                                                                  \
        name(1e-2);                                                                                                    \
        name(1e-7);                                                                                                    \
    }                                                                                                                  \
    void name(double share)

AT_BOTH_PRECISIONS(EveryFormat)
{
    for (int guideDepth : {CV_8U, CV_16U, CV_16S, CV_32F})
        for (int guides = 1; guides <= 4; ++guides)
        {
            const Mat guide = makeScene({37, 19}, CV_MAKETYPE(guideDepth, guides));
            const double eps = share * std::pow(whiteLevel(guideDepth), 2);
            SCOPED_TRACE(typeToString(guide.type()));
            EXPECT_LE(levelsOff(guide, guide, 2, eps), closeLevels);
            for (int type : {CV_8UC1, CV_8UC3, CV_16UC2, CV_16SC4, CV_32FC3, CV_32FC(7)})
                EXPECT_LE(levelsOff(guide, makeScene(guide.size(), type, 2), 2, eps), closeLevels)
                    << typeToString(type);
        }
}

AT_BOTH_PRECISIONS(SizesAroundTheVectorWidthAndUnderTheWindow)
{
    for (int width : {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33})
        for (int height : {1, 2, 11})
            for (int radius : {0, 1, 7, 8, 20})
                EXPECT_LE(levelsOff(makeScene({width, height}, CV_32FC3), makeScene({width, height}, CV_8UC3, 2),
                                    radius, share),
                          closeLevels)
                    << width << "x" << height << ", radius " << radius;
}

AT_BOTH_PRECISIONS(NoSeamsBetweenTiles)
{
    for (const Size size : {Size(1400, 70), Size(50, 700)})
        for (int type : {CV_32FC1, CV_32FC3})
            EXPECT_LE(levelsOff(makeScene(size, type), makeScene(size, type, 2), 5, share), closeLevels) << size;
}

AT_BOTH_PRECISIONS(RadiusTooLargeToKeepItsRows)
{
    EXPECT_LE(levelsOff(makeScene({60, 50}, CV_32FC3), makeScene({60, 50}, CV_8UC3, 2), 300, share), closeLevels);
}

AT_BOTH_PRECISIONS(MirrorsAndTransposes)
{
    const Mat guide = makeScene({350, 90}, CV_32FC3), source = makeScene({350, 90}, CV_32FC2, 2);
    const Mat result = filtered(guide, source, 6, share);
    EXPECT_LE(largestDifference(filtered(guide.t(), source.t(), 6, share), result.t()), closeLevels / 255);
    for (int axis : {0, 1})
    {
        const auto mirrored = [&](const Mat& picture) {
            Mat other;
            flip(picture, other, axis);
            return other;
        };
        EXPECT_LE(largestDifference(filtered(mirrored(guide), mirrored(source), 6, share), mirrored(result)),
                  closeLevels / 255);
    }
}

AT_BOTH_PRECISIONS(LinearInTheSource)
{
    const Size size(90, 70);
    const Mat guide = makeScene(size, CV_32FC3), a = makeScene(size, CV_32F, 2), b = makeScene(size, CV_32F, 3);
    const auto run = [&](const Mat& source) { return filtered(guide, source, 4, share); };
    EXPECT_LE(largestDifference(run(2 * a - 3 * b + 100), 2 * run(a) - 3 * run(b) + 100), 5 * closeLevels / 255);
}

AT_BOTH_PRECISIONS(GuideOffsetAndUnitsDoNotMatter)
{
    const Mat guide = makeScene({90, 70}, CV_8UC3), source = makeScene({90, 70}, CV_8U, 2);
    const double eps = share * 255 * 255;
    const Mat result = filtered(guide, source, 4, eps);
    const auto expectSame = [&](const Mat& other, double scale) {
        EXPECT_LE(largestDifference(filtered(other, source, 4, eps * scale * scale), result), closeLevels) << scale;
    };
    expectSame(converted(guide, CV_16U, 1, 60000), 1);
    expectSame(converted(guide, CV_16S, 1, -30000), 1);
    expectSame(converted(guide, CV_32F) + Scalar(1e6, 0, -1e5), 1);
    expectSame(converted(guide, CV_16U, 257), 257);
    for (double scale : {1 / 255.0, 1e-30, 1e30})
        expectSame(converted(guide, CV_32F, scale), scale);
}

AT_BOTH_PRECISIONS(AnyThreadCount)
{
    const Mat guide = makeScene({700, 700}, CV_32FC3), source = makeScene({700, 700}, CV_32FC3, 2);
    expectSameForAnyThreadCount([&] { return filtered(guide, source, 5, share); });
}

DEVICE_TEST(GuidedFilter, GreyStoredAsBgr)
{
    Mat guide;
    cvtColor(makeScene({80, 60}, CV_8U), guide, COLOR_GRAY2BGR);
    for (double eps : {1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0})
        for (const Mat& picture : {guide, converted(guide, CV_32F, 1 / 255.0)})
        {
            EXPECT_LE(levelsOff(picture, picture, 3, eps), 0.5) << eps;
            EXPECT_LE(levelsOff(picture, makeScene({80, 60}, CV_8U, 2), 3, eps), 0.5) << eps;
        }
}

// The hardest case for single precision: large means, tiny variances, and a source that the guide does not explain.
DEVICE_TEST(GuidedFilter, FaintNoiseOnAFullStep)
{
    RNG random(1);
    Mat source(330, 200, CV_8U);
    random.fill(source, RNG::UNIFORM, 0, 256);
    for (int type : {CV_8UC3, CV_32FC1, CV_32FC3})
        for (double share : {1e-12, 1e-9, 1e-6, 1.01e-5, 5.01e-5})
            for (int radius : {1, 20})
            {
                Mat step(source.size(), CV_32FC(CV_MAT_CN(type)));
                random.fill(step, RNG::UNIFORM, 0, 0.004);
                step(Rect(60, 0, 80, 200)) += Scalar::all(0.996);
                source(Rect(60, 0, 80, 100)).setTo(255);
                const double white = whiteLevel(CV_MAT_DEPTH(type));
                EXPECT_LE(levelsOff(converted(step, CV_MAT_DEPTH(type), white), source, radius, share * white * white),
                          0.5)
                    << typeToString(type) << ", eps " << share << ", radius " << radius;
            }
}

DEVICE_TEST(GuidedFilter, ConstantsComeBack)
{
    for (const auto& [depth, value] :
         {std::pair{CV_8U, 200.0}, {CV_16U, 60000.0}, {CV_16S, -77.0}, {CV_32F, 0.3}, {CV_32F, 0.0}})
        for (double eps : {0.0, 1e-3, 100.0})
            for (int channels : {1, 3})
            {
                const Mat flat(40, 50, CV_MAKETYPE(depth, channels), Scalar::all(value));
                for (const Mat& guide : {flat, makeScene(flat.size(), CV_8UC3)})
                {
                    Mat result;
                    on::guidedFilter(guide, flat, result, 3, eps);
                    EXPECT_EQ(largestDifference(result, flat), 0) << value << ", eps " << eps;
                }
            }
}

DEVICE_TEST(GuidedFilter, FloatColourStepStays)
{
    Mat step(30, 40, CV_32FC3, Scalar(0.1, 0.2, 0.9));
    step.colRange(20, 40) = Scalar(0.8, 0.6, 0.1);
    EXPECT_LE(largestDifference(filtered(step, step, 4, 1e-3), step), 0.01);
    EXPECT_LE(levelsOff(step, step, 4, 1e-3), closeLevels);
}

DEVICE_TEST(GuidedFilter, OneBrightLightLeavesTheRestAlone)
{
    const Mat guide = makeScene({200, 200}, CV_32F);
    Mat lit = makeScene({200, 200}, CV_32F, 2);
    lit.at<float>(20, 20) = 1e5f;
    const Rect away(0, 30, 200, 170);
    for (const Mat& by : {guide, lit})
        EXPECT_LE(
            largestDifference(filtered(by, lit, 3, 0.02)(away), reference::guidedFilter(by, lit, {3, 0.02})(away)),
            closeLevels / 255);
}

DEVICE_TEST(GuidedFilter, OutliersOfBothSignsLeaveNoTrail)
{
    const Mat guide = makeScene({200, 200}, CV_32F);
    Mat source = makeScene({200, 200}, CV_32F, 2);
    source.at<float>(20, 20) = 1e6f;
    source.at<float>(10, 90) = -1e6f;
    const Rect away(0, 30, 200, 170);
    EXPECT_LE(largestDifference(filtered(guide, source, 3, 0.02)(away),
                                reference::guidedFilter(guide, source, {3, 0.02})(away)),
              closeLevels / 255);
}

DEVICE_TEST(GuidedFilter, WeightsOfVeryDifferentSizes)
{
    const Mat guide = makeScene({90, 70}, CV_8UC3), source = makeScene({90, 70}, CV_8U, 2);
    Mat weights = makeScene(source.size(), CV_32F, 3) + 0.001;
    weights.at<float>(5, 5) = 1e6f;
    EXPECT_LE(largestDifference(filtered(guide, source, 2, 100, weights),
                                reference::guidedFilter(guide, source, {2, 100, BORDER_REFLECT, weights})),
              closeLevels);
}

DEVICE_TEST(GuidedFilter, NanAndInfinityAreFilledAndDoNotSpread)
{
    const Mat clean = makeScene({90, 70}, CV_32FC3), other = makeScene({90, 70}, CV_32FC3, 2);
    for (float bad : {NAN, INFINITY, -INFINITY})
    {
        Mat spoilt = clean.clone();
        spoilt.at<Vec3f>(30, 40)[1] = bad;
        const auto expectLocal = [](const Mat& result, const Mat& expected) {
            EXPECT_TRUE(checkRange(result, true, nullptr, -0.5, 1.5));
            const Rect reach(40 - 6, 30 - 6, 13, 13);
            result(reach).copyTo(expected(reach));
            EXPECT_LE(largestDifference(result, expected), 2e-5); // the two precisions round differently
        };
        expectLocal(filtered(spoilt, spoilt, 3, 0.01), filtered(clean, clean, 3, 0.01));
        expectLocal(filtered(other, spoilt, 3, 0.01), filtered(other, clean, 3, 0.01));
        expectLocal(filtered(spoilt, other, 3, 0.01), filtered(clean, other, 3, 0.01));
    }
}

DEVICE_TEST(GuidedFilter, MaskedHoleInAPlane)
{
    Mat depth(40, 50, CV_16U, Scalar(1000)), result;
    depth(Rect(20, 20, 4, 4)) = 0;
    for (const Mat& guide : {depth, makeScene(depth.size(), CV_8UC3)})
        for (double eps : {0.0, 100.0})
        {
            on::guidedFilter(guide, depth, result, 2, eps, -1, 1, depth > 0);
            EXPECT_EQ(largestDifference(result, Mat(depth.size(), CV_16U, Scalar(1000))), 0) << eps;
        }
}

DEVICE_TEST(GuidedFilter, MaskedValuesCountForNothingHoweverLarge)
{
    const Mat guide = makeScene({70, 60}, CV_8UC3), clean = makeScene({70, 60}, CV_32F, 2);
    Mat mask(60, 70, CV_8U, Scalar(255));
    mask(Rect(30, 30, 4, 4)) = 0;
    for (float marker : {-9999.0f, 1e12f, FLT_MAX})
    {
        const Mat marked = clean.clone().setTo(marker, ~mask);
        EXPECT_EQ(largestDifference(filtered(guide, marked, 3, 100, mask), filtered(guide, clean, 3, 100, mask)), 0);
        const Mat selfGuided = filtered(marked, marked, 3, 0.01, mask).setTo(0, ~mask);
        EXPECT_EQ(largestDifference(selfGuided, filtered(clean, clean, 3, 0.01, mask).setTo(0, ~mask)), 0);
    }
}

DEVICE_TEST(GuidedFilter, WeightsAndEmptyWindows)
{
    const Mat guide = makeScene({300, 70}, CV_8UC3), source = makeScene({300, 70}, CV_8UC2, 2);
    Mat weights = makeScene(source.size(), CV_32F, 3) * 40;
    weights(Rect(100, 0, 30, 40)) = 0;
    const Mat result = filtered(guide, source, 3, 50, weights);
    EXPECT_LE(largestDifference(result, reference::guidedFilter(guide, source, {3, 50, BORDER_REFLECT, weights})),
              closeLevels);
    EXPECT_EQ(cv::norm(result(Rect(106, 0, 18, 34))), 0);
    EXPECT_EQ(cv::norm(filtered(guide, source, 3, 50, Mat::zeros(source.size(), CV_8U))), 0);
}

DEVICE_TEST(GuidedFilter, ResultDepthRoundsAndSaturates)
{
    const Mat guide = makeScene({45, 20}, CV_8UC3);
    for (int channels = 1; channels <= 5; ++channels)
    {
        const Mat source = converted(makeScene({45, 20}, CV_32FC(channels), 2), CV_32F, 150000, -50000);
        for (int depth : {CV_8U, CV_8S, CV_16U, CV_16S, CV_32S, CV_64F})
        {
            Mat result;
            on::guidedFilter(guide, source, result, 2, 100, depth);
            ASSERT_EQ(result.type(), CV_MAKETYPE(depth, channels));
            EXPECT_EQ(largestDifference(result, converted(filtered(guide, source, 2, 100), depth)), 0);
        }
    }
}

DEVICE_TEST(GuidedFilter, ViewsInPlaceAndTheObject)
{
    const Mat guide = makeScene({400, 350}, CV_32FC3), source = makeScene({400, 350}, CV_32FC3, 2);
    for (double scale : {1.0, 0.25})
    {
        Mat expected, result;
        on::guidedFilter(guide, source, expected, 4, 0.01, -1, scale);
        for (int overwritten : {0, 1})
        {
            Mat views[] = {embedded(guide), embedded(source)};
            on::guidedFilter(views[0], views[1], views[overwritten], 4, 0.01, -1, scale);
            EXPECT_EQ(largestDifference(views[overwritten], expected), 0);
        }
        Mat lent = guide.clone();
        const Ptr<dg::GuidedFilter> filter = dg::createGuidedFilter(lent, 4, 0.01, scale, device);
        lent.setTo(0);
        filter->filter(source, result);
        EXPECT_EQ(largestDifference(result, expected), 0);

        on::guidedFilter(source, source, expected, 4, 0.01, -1, scale);
        result = source.clone();
        on::guidedFilter(result, result, result, 4, 0.01, -1, scale);
        EXPECT_EQ(largestDifference(result, expected), 0);
    }
}

DEVICE_TEST(GuidedFilter, RefusesBadArguments)
{
    const Mat good = makeScene({8, 6}, CV_8UC3);
    Mat dst = good.clone();
    expectError([&] { on::guidedFilter(Mat(), good, dst, 1, 1); }, {"guide is empty"});
    expectError([&] { on::guidedFilter(Mat(6, 8, CV_8UC(5)), good, dst, 1, 1); }, {"guide", "1, 2, 3 or 4 channels"});
    expectError([&] { on::guidedFilter(good, Mat(6, 8, CV_64F), dst, 1, 1); }, {"src", "CV_64FC1", "CV_16S"});
    expectError([&] { on::guidedFilter(good, good.t(), dst, 1, 1); }, {"src is 6x8", "8x6"});
    expectError([&] { on::guidedFilter(good, good, dst, -1, 1); }, {"radius is -1", "0 to 4096"});
    expectError([&] { on::guidedFilter(good, good, dst, 1, NAN); }, {"eps"});
    expectError([&] { on::guidedFilter(good, good, dst, 1, 1, 9999); }, {"dDepth is 9999"});
    expectError([&] { dg::createGuidedFilter(good, 1, 1, 2); }, {"scale is 2"});
    expectError([&] { on::guidedFilter(good, good, dst, 1, 1, -1, 1, good); }, {"confidence", "1 channel"});
    expectError([&] { on::guidedFilter(good, good, dst, 1, 1, CV_32F, 1, Mat(6, 8, CV_32F, Scalar(-2))); },
                {"confidence holds -2"});
    expectError([&] { on::guidedLayer(Mat::zeros(6, 8, CV_8UC2), good, dst, 1, 1); }, {"guide has 2 channels"});
    EXPECT_EQ(largestDifference(dst, good), 0);
}

DEVICE_TEST(GuidedLayer, GuidesEachChannelAloneInCutWindows)
{
    for (const Size size : {Size(1, 1), Size(5, 4), Size(33, 17), Size(700, 80)})
        for (int guides : {1, 5})
        {
            const Mat guide = makeScene(size, CV_32FC(guides)), source = makeScene(size, CV_32FC(5), 2);
            Mat result;
            on::guidedLayer(guide, source, result, 4, 0.01);
            reference::Planes expected = reference::planesOf(source);
            for (int c = 0; c < 5; ++c)
                expected[c] = reference::guidedFilter(reference::planesOf(guide)[c % guides], expected[c],
                                                      {4, 0.01, BORDER_CONSTANT});
            EXPECT_LE(largestDifference(result, reference::merged(expected)), 1e-6) << size; // a float's rounding
        }
}

} // namespace
} // namespace opencv_test
