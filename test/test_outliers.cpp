// Missing samples and outliers in the guided filters: neither may change a pixel more than 2 * radius away.
#include "devices.hpp"
#include "reference.hpp"

namespace opencv_test {
namespace {

constexpr float markers[] = {NAN, INFINITY, FLT_MAX, -FLT_MAX, 1e35f};

/// A fiftieth of an 8-bit level of the valid range, which is 1 in these tests.
constexpr double tolerance = 0.02 / 255;

Mat replaceRegion(const Mat& image, Rect region, float value)
{
    Mat result = image.clone();
    result(region) = Scalar::all(value);
    return result;
}

/// The maximum difference among the pixels more than `distance` from `region`.
double measureDifferenceBeyond(const Mat& actual, const Mat& expected, Rect region, int distance)
{
    const Rect affected = Rect(region.tl() - Point(distance, distance), region.br() + Point(distance, distance)) &
                          Rect({}, actual.size());
    return largestDifference(replaceRegion(actual, affected, 0), replaceRegion(expected, affected, 0));
}

DEVICE_TEST(MissingSamples, MarkersAreHolesInEveryFunction)
{
    using Filter = void (*)(const Mat& guide, const Mat& source, Mat& dst);
    const Filter filters[] = {
        [](const Mat& guide, const Mat& source, Mat& dst) { on::guidedFilter(guide, source, dst, 4, 0.01); },
        [](const Mat& guide, const Mat& source, Mat& dst) { on::guidedLayer(guide, source, dst, 4, 0.01); },
        [](const Mat& guide, const Mat& source, Mat& dst) { on::guidedFilter(guide, source, dst, 2, 0.01, -1, 0.2); },
        [](const Mat& guide, const Mat& source, Mat& dst) { on::fastGuidedFilter(guide, source, dst, 64, 0.01, 64); },
        [](const Mat& guide, const Mat& source, Mat& dst) {
            on::guidedUpsample(guide, resized(source, {43, 30}, INTER_NEAREST), dst, 1, 0.01);
        }};
    const Mat clean = makeScene({130, 90}, CV_32F) + 1;
    for (const Filter& filter : filters)
        for (const Rect hole : {Rect(40, 30, 4, 4), Rect(60, 30, 1, 1)})
            for (const auto& [isInGuide, isInSource] : {std::pair{true, false}, {false, true}, {true, true}})
            {
                SCOPED_TRACE(testing::Message() << "filter " << &filter - filters << hole << isInGuide << isInSource);
                Mat expected, actual;
                for (const float marker : markers)
                {
                    const Mat marked = replaceRegion(clean, hole, marker);
                    filter(isInGuide ? marked : clean, isInSource ? marked : clean, actual);
                    if (expected.empty())
                        expected = actual.clone();
                    EXPECT_EQ(largestDifference(actual, expected), 0) << marker;
                }
                EXPECT_TRUE(
                    checkRange(expected, true, nullptr, 0.5, 2.5)); // the input spans 1..2, and models extrapolate
            }
}

DEVICE_TEST(MissingSamples, OppositeMarkersDoNotCancel)
{
    Mat_<float> image(64, 64, 1.0f);
    image(40, 40) = FLT_MAX;
    image(41, 40) = -FLT_MAX;
    Mat result;
    on::fastGuidedFilter(image, image, result, 8, 0.01, 4);
    EXPECT_LE(largestDifference(result, Mat::ones(64, 64, CV_32F)), tolerance);
}

DEVICE_TEST(MissingSamples, UpsamplingAveragesOnlyValidGuidePixels)
{
    const Mat source(8, 8, CV_32F, 1000);
    for (const float marker : markers)
        for (const int type : {CV_32FC1, CV_32FC3})
        {
            Mat guide = makeScene({64, 64}, type), result;
            for (int block = 0; block < 64; ++block)
                guide(Rect(block % 8 * 8 + 3, block / 8 * 8 + 5, 1, 1)) = Scalar::all(marker);
            guide(Rect(16, 24, 8, 8)) = Scalar::all(marker); // and one block without any valid pixel
            on::guidedUpsample(guide, source, result, 1, 0.01);
            EXPECT_LE(largestDifference(result, Mat(64, 64, CV_32F, 1000)), 1e-3) << marker; // float rounding
        }
}

DEVICE_TEST(MissingSamples, PixelWithoutGuideGetsTheLocalMean)
{
    // The slope is 1, so extrapolating to the guide's global mean would give about 500.
    Mat_<float> ramp(32, 1000);
    ramp.forEach([](float& value, const int* position) { value = static_cast<float>(position[1]); });
    const Mat guide = replaceRegion(ramp, {100, 16, 1, 1}, NAN), lowRes = resized(ramp, {250, 8});
    Mat_<float> results[4];
    on::fastGuidedFilter(guide, ramp, results[0], 8, 1e-3, 4);
    on::guidedFilter(guide, ramp, results[1], 2, 1e-3, -1, 0.25);
    on::guidedUpsample(guide, lowRes, results[2], 2, 1e-3);
    on::guidedUpsample(guide, lowRes, results[3], 2, 1e-3, lowRes);
    for (const Mat_<float>& result : results)
        EXPECT_NEAR(result(16, 100), 100, 1) << &result - results; // one step of the ramp
}

DEVICE_TEST(MissingSamples, ConfidenceAndLogitsMayReachFltMax)
{
    const Mat image = makeScene({60, 40}, CV_8UC3);
    Mat expected, actual;
    on::guidedFilter(image, image, expected, 2, 100);
    on::guidedFilter(image, image, actual, 2, 100, -1, 1, Mat(image.size(), CV_32F, FLT_MAX));
    EXPECT_LE(largestDifference(actual, expected), 1);

    for (const char* name : {"layer_segmentation", "refine_segmentation"})
    {
        DeepGuidedFilter::create(name, device)->refineLabels(image, Mat(8, 8, CV_32FC3, {-FLT_MAX, -3, -5}), actual);
        EXPECT_EQ(countNonZero(actual != 1), 0) << name;
    }
}

DEVICE_TEST(Outliers, ChangeNothingBeyondTwoRadii)
{
    const Size size(150, 110);
    for (const int type : {CV_32FC1, CV_32FC3})
    {
        const Mat guide = makeScene(size, type) + Scalar::all(1), source = makeScene(size, type, 2) + Scalar::all(1);
        for (const int radius : {0, 1, 4, 13})
        {
            const Mat expected = reference::guidedFilter(guide, source, {radius, 0.01});
            const Mat expectedSelfGuided = reference::guidedFilter(guide, guide, {radius, 0.01});
            for (const Rect region : {Rect(20, 20, 4, 4), Rect(0, 0, 150, 60)}) // a few pixels, and a background
                for (const float outlier : {-9999.0f, 65535.0f, 1e10f, -1e20f, 9e34f})
                {
                    SCOPED_TRACE(testing::Message() << typeToString(type) << region << outlier << ", r = " << radius);
                    const auto measureError = [&](const Mat& guideImage, const Mat& input, const Mat& expectedResult) {
                        Mat result;
                        on::guidedFilter(guideImage, input, result, radius, 0.01);
                        return measureDifferenceBeyond(result, expectedResult, region, 2 * radius);
                    };
                    const Mat guideWithOutliers = replaceRegion(guide, region, outlier);
                    EXPECT_LE(measureError(guide, replaceRegion(source, region, outlier), expected), tolerance);
                    EXPECT_LE(measureError(guideWithOutliers, source, expected), tolerance);
                    EXPECT_LE(measureError(guideWithOutliers, guideWithOutliers, expectedSelfGuided), tolerance);
                }
        }
    }
}

DEVICE_TEST(Outliers, StayLocalWhateverTheOtherValues)
{
    const Size size(150, 110);
    const Mat photo = makeScene(size, CV_32F), unit = makeScene(size, CV_32F, 2), zeros = Mat::zeros(size, CV_32F);
    struct Case
    {
        Mat guide, source;
        bool isInGuide;
        Rect region;
        float outlier;
        double eps;
    };
    const Rect pixel(0, 0, 1, 1), mostRows(0, 0, 150, 101);
    const Case cases[] = {{photo, zeros, false, {26, 18, 4, 4}, 1e20f, 0.01},
                          {photo, replaceRegion(zeros, {70, 70, 8, 8}, 1), false, pixel, 1e20f, 0.01},
                          {photo, unit + 1, false, mostRows, 1e10f, 0.01},
                          {photo, unit + 1, false, mostRows, 65504, 0.01},
                          {photo + 1000, unit, true, pixel, 9e5f, 0.01},
                          {photo / 1000 + 1, unit, true, pixel, 900, 1e-8}};
    for (const Case& test : cases)
    {
        Mat result;
        on::guidedFilter(test.isInGuide ? replaceRegion(test.guide, test.region, test.outlier) : test.guide,
                         test.isInGuide ? test.source : replaceRegion(test.source, test.region, test.outlier), result,
                         2, test.eps);
        const Mat expected = reference::guidedFilter(test.guide, test.source, {2, test.eps});
        EXPECT_LE(measureDifferenceBeyond(result, expected, test.region, 4), tolerance) << &test - cases;
    }
}

DEVICE_TEST(Outliers, TinyValuesDoNotChangeEps)
{
    for (const double white : {200.0, 2e7})
    {
        const Mat image = replaceRegion(makeScene({150, 110}, CV_32F) * white, {0, 0, 150, 50}, 1e-20f);
        const double eps = 0.01 * white * white;
        Mat result;
        on::guidedFilter(image, image, result, 4, eps);
        EXPECT_LE(largestDifference(result, reference::guidedFilter(image, image, {4, eps})), white * tolerance);
    }
}

DEVICE_TEST(Outliers, OfSeveralMagnitudesAreEachFilteredAccurately)
{
    const Mat guide = makeScene({700, 400}, CV_8UC3); // several tiles
    const Rect larger(10, 10, 3, 3), smaller(300, 10, 3, 3);
    const Mat source = replaceRegion(replaceRegion(makeScene(guide.size(), CV_32F, 2), larger, 1e30f), smaller, 1e10f);
    const Mat expected = reference::guidedFilter(guide, source, {5, 100});
    Mat result;
    on::guidedFilter(guide, source, result, 5, 100);
    EXPECT_LE(largestDifference(result, expected), 1e30 * tolerance);
    EXPECT_LE(measureDifferenceBeyond(result, expected, larger, 10), 1e10 * tolerance);
    EXPECT_LE(measureDifferenceBeyond(result, expected, larger | smaller, 10), tolerance);
}

DEVICE_TEST(Outliers, StayLocalInTheOtherFunctions)
{
    const Mat clean = makeScene({200, 160}, CV_32F) + 1;
    const Rect region(32, 32, 4, 4);
    for (const float outlier : {1e5f, 1e20f})
    {
        const Mat imageWithOutliers = replaceRegion(clean, region, outlier);
        const auto measureChange = [&](int distance, const auto& filter) {
            Mat expected, actual;
            filter(clean, expected);
            filter(imageWithOutliers, actual);
            return measureDifferenceBeyond(actual, expected, region, distance);
        };
        EXPECT_LE(measureChange(8, [](const Mat& in, Mat& out) { on::guidedLayer(in, in, out, 4, 0.01); }), tolerance);
        // Two radii of 8 pixels, and one low-resolution pixel for the interpolation.
        EXPECT_LE(measureChange(20, [](const Mat& in, Mat& out) { on::fastGuidedFilter(in, in, out, 8, 0.01, 4); }),
                  tolerance);
        EXPECT_LE(measureChange(
                      20, [](const Mat& in, Mat& out) { on::guidedUpsample(in, resized(in, {50, 40}), out, 2, 0.01); }),
                  tolerance);
    }
}

} // namespace
} // namespace opencv_test
