// DeepGuidedFilter with the shipped operators.
#include "test_precomp.hpp"

namespace opencv_test {
namespace {

Mat applied(const Ptr<DeepGuidedFilter>& filter, const Mat& picture)
{
    Mat result;
    filter->apply(picture, result);
    return result;
}

using ShippedOperator = testing::TestWithParam<std::string>;

TEST_P(ShippedOperator, FlatStaysFlat)
{
    const Ptr<DeepGuidedFilter> filter = DeepGuidedFilter::create(GetParam());
    for (const Scalar& colour : {Scalar::all(0), Scalar::all(1), Scalar(0.3, 0.5, 0.7)})
    {
        const Mat result = applied(filter, Mat(333, 517, CV_32FC3, colour));
        EXPECT_LE(largestDifference(result, Mat(result.size(), CV_32FC3, mean(result))), 0.25 / 255) << colour;
    }
}

TEST_P(ShippedOperator, DepthsAgree)
{
    const Ptr<DeepGuidedFilter> filter = DeepGuidedFilter::create(GetParam());
    const Mat picture = makeScene({400, 300}, CV_8UC3), result = applied(filter, picture);
    for (int depth : {CV_16U, CV_32F})
    {
        const double scale = whiteLevel(depth) / 255;
        EXPECT_LE(largestDifference(applied(filter, converted(picture, depth, scale)) / scale, result), 1);
    }
}

TEST_P(ShippedOperator, RemembersNothingOfOtherSizes)
{
    const Ptr<DeepGuidedFilter> used = DeepGuidedFilter::create(GetParam());
    for (const Size size : {Size(300, 200), Size(200, 300), Size(1, 1), Size(5000, 2), Size(300, 200)})
    {
        const Mat picture = makeScene(size, CV_8UC3);
        EXPECT_EQ(largestDifference(applied(used, picture), applied(DeepGuidedFilter::create(GetParam()), picture)), 0);
    }
}

INSTANTIATE_TEST_CASE_P(Models, ShippedOperator, testing::Values("l0_smooth", "detail", "style", "dehaze", "retouch"));

// The next five tests need no data set, and each fails for a model that returns its input.

/// A disc of 170 on 80, with fine texture of 3 levels, at the short side that the operators were trained for.
Mat makeTexturedStep()
{
    Mat step(1024, 1024, CV_8U, 80), image;
    circle(step, {712, 512}, 200, 170, FILLED);
    cvtColor(withNoise(step, 3), image, COLOR_GRAY2BGR);
    return image;
}

/// The standard deviation of the texture left of the disc.
double measureTexture(const Mat& image)
{
    const Mat region = converted(image(Rect(128, 384, 256, 256)), CV_32F);
    Mat base;
    cv::blur(region, base, {9, 9});
    return rmse(region, base);
}

double measureStepHeight(const Mat& image)
{
    return mean(image(Rect(514, 500, 4, 24)))[1] - mean(image(Rect(506, 500, 4, 24)))[1];
}

TEST(OperatorEffects, L0SmoothFlattensTextureAndKeepsEdges)
{
    const Mat image = makeTexturedStep(), result = applied(DeepGuidedFilter::create("l0_smooth"), image);
    EXPECT_LE(measureTexture(result), measureTexture(image) / 3); // the exact operator leaves none
    EXPECT_NEAR(measureStepHeight(result), 90, 9);                // and keeps the step; a tenth is the model's error
}

TEST(OperatorEffects, DetailAmplifiesTextureButNotEdges)
{
    const Mat image = makeTexturedStep(), result = applied(DeepGuidedFilter::create("detail"), image);
    EXPECT_GE(measureTexture(result), 2 * measureTexture(image));
    EXPECT_LE(measureStepHeight(result), 2 * 90); // a linear gain that doubles the texture would double the step
}

TEST(OperatorEffects, StyleIsGrayWithStrongerLocalContrast)
{
    const Ptr<DeepGuidedFilter> style = DeepGuidedFilter::create("style");
    const Mat image = makeTexturedStep();
    EXPECT_GE(measureTexture(applied(style, image)), 2 * measureTexture(image));
    std::vector<Mat> channels;
    split(applied(style, DepthScene({320, 240}).picture), channels);
    EXPECT_EQ(largestDifference(channels[0], channels[2]), 0);
}

TEST(OperatorEffects, DehazeRemovesUniformHaze)
{
    const Mat clear = makeScene({512, 384}, CV_8UC3), hazy = converted(clear, CV_8U, 0.5, 0.5 * 230);
    // Transmission is 0.5. Recovering a third of the error needs an estimate of both it and the airlight.
    EXPECT_LE(rmse(applied(DeepGuidedFilter::create("dehaze"), hazy), clear), rmse(hazy, clear) * 2 / 3);
}

TEST(OperatorEffects, RetouchBrightensAnUnderexposedImage)
{
    const Mat normal = makeScene({512, 384}, CV_8UC3), dark = converted(normal, CV_8U, 0.4);
    // The same third of the error as for dehazing.
    EXPECT_LE(rmse(applied(DeepGuidedFilter::create("retouch"), dark), normal), rmse(dark, normal) * 2 / 3);
}

TEST(DeepGuidedFilter, RetouchKeepsFineTexture)
{
    const auto textureShare = [](const Mat& picture) { // of the contrast
        Mat grey, smooth;
        cvtColor(converted(picture, CV_32F), grey, COLOR_BGR2GRAY);
        medianBlur(grey, smooth, 5);
        return cv::norm(grey, smooth, NORM_L1) / cv::norm(smooth - mean(smooth), NORM_L1);
    };
    const Mat picture = makeScene({1536, 1024}, CV_8UC3);
    EXPECT_NEAR(textureShare(applied(DeepGuidedFilter::create("retouch"), picture)) / textureShare(picture), 1, 0.15);
}

TEST(DeepGuidedFilter, AnyThreadCount)
{
    const Mat picture = makeScene({640, 360}, CV_32FC3);
    expectSameForAnyThreadCount([&] { return applied(DeepGuidedFilter::create("l0_smooth"), picture); });
}

TEST(DeepGuidedFilter, TakesUMat)
{
    const Ptr<DeepGuidedFilter> filter = DeepGuidedFilter::create("l0_smooth");
    const Mat picture = makeScene({90, 70}, CV_8UC3);
    UMat pixels;
    picture.copyTo(pixels);
    filter->apply(pixels, pixels);
    EXPECT_LE(largestDifference(pixels.getMat(ACCESS_READ), applied(filter, picture)), 1);
}

TEST(DeepGuidedFilter, RefusesBadArguments)
{
    const Ptr<DeepGuidedFilter> filter = DeepGuidedFilter::create("l0_smooth");
    const auto applying = [&](const Mat& picture) { return [&, picture] { applied(filter, picture); }; };
    expectError(applying(Mat()), {"src is empty", "1x1"});
    expectError(applying(Mat::zeros(4, 4, CV_64FC3)), {"src", "CV_64FC3", "CV_8U, CV_16U or CV_32F"});
    expectError(applying(Mat::zeros(4, 4, CV_8UC2)), {"src", "CV_8UC2", "1, 3 or 4 channels"});
    expectError(applying(Mat(std::vector<int>{2, 2, 2}, CV_8U)), {"src has 3 dimensions"});
    expectError(applying(Mat(1, (1 << 20) + 1, CV_8U)), {"src is 1048577x1", "1048576"});

    Mat floats = makeScene({300, 200}, CV_32FC3);
    floats.at<Vec3f>(199, 299)[2] = 255;
    expectError(applying(floats), {"src", "to 255", "0 to 1"});
    for (int x = 0; x < 83; ++x) // in every vector lane, and in the scalar tail
    {
        floats = Mat::zeros(1, 83, CV_32FC3);
        floats.at<Vec3f>(x)[x % 3] = x % 2 ? NAN : INFINITY;
        expectError(applying(floats), {"src", "NaN"});
    }

    expectError([&] { filter->setStrength(1.5); }, {"strength is 1.5", "0 to 1"});
    expectError([&] { filter->setStrength(NAN); }, {"strength"});
    expectError([] { DeepGuidedFilter::create("l0_smooth", 7); }, {"device is 7", "DEVICE_CPU"});
    EXPECT_EQ(filter->getStrength(), 1);
}

} // namespace
} // namespace opencv_test
