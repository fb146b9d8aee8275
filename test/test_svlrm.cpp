// SVLRM: what it promises of depth maps, of pictures and of its maps.
#include "devices.hpp"
#include "model_builder.hpp"

namespace opencv_test {
namespace {

Ptr<SVLRM> model(const char* name)
{
    return SVLRM::create(name, device);
}

Mat filtered(const Ptr<SVLRM>& filter, const Mat& guide, const Mat& source, const Mat& confidence = Mat())
{
    Mat result;
    filter->filter(guide, source, result, confidence);
    return result;
}

Mat lumaOf(const Mat& picture)
{
    Mat luma;
    cvtColor(converted(picture, CV_32F, 1 / whiteLevel(picture.depth())), luma, COLOR_BGR2GRAY);
    return luma;
}

/// Each model, with a source that suits it.
std::vector<std::pair<const char*, Mat>> everyModel(const DepthScene& scene)
{
    Mat holed = converted(withNoise(scene.depth, 30), CV_16U), withAlpha;
    holed(Rect(5, 5, 45, 45)) = 0;
    cvtColor(withNoise(scene.picture, 15), withAlpha, COLOR_BGR2BGRA);
    return {{"depth_upsample", resized(scene.depth, scene.depth.size() / 5)},
            {"depth_restore", holed},
            {"denoise", withAlpha},
            {"scale_aware", lumaOf(scene.picture)},
            {"flash_deblur", converted(withNoise(scene.picture, 5), CV_16U, 200)},
            {"closed_form", scene.picture},
            {"tv", resized(scene.picture, scene.picture.size() / 2)}};
}

DEVICE_TEST(Svlrm, ResultIsAlphaTimesGuidePlusBeta)
{
    const DepthScene scene({101, 75});
    for (const auto& [name, source] : everyModel(scene))
    {
        Mat alpha, beta, luma, repeated;
        model(name)->coefficients(scene.picture, source, alpha, beta, luma);
        const Mat result = filtered(model(name), scene.picture, source);
        ASSERT_EQ(result.type(), source.type());
        merge(std::vector<Mat>(source.channels(), luma), repeated);
        const double rounding = source.depth() == CV_32F ? 0 : 0.5; // to an integer; 1e-5 below is single precision
        EXPECT_LE(largestDifference(alpha.mul(repeated) + beta, result), rounding + 1e-5 * cv::norm(result, NORM_INF))
            << name;
        EXPECT_GT(cv::norm(alpha, NORM_INF), 0) << name;
    }
}

GPU_TEST(Svlrm, AgreesWithTheCpu)
{
    const DepthScene scene({101, 75});
    for (const auto& [name, source] : everyModel(scene))
    {
        // One level in 8 bits; otherwise a ten-thousandth of the greatest value, besides the rounding.
        const double tolerance = (source.depth() != CV_32F) + 1e-4 * cv::norm(source, NORM_INF);
        EXPECT_LE(largestDifference(filtered(model(name), embedded(scene.picture), embedded(source)),
                                    filtered(SVLRM::create(name), scene.picture, source)),
                  tolerance)
            << name;
    }
}

DEVICE_TEST(Svlrm, TinyPicturesAndInPlace)
{
    for (const char* name : {"depth_restore", "denoise", "tv"})
        for (const Size size : {Size(1, 1), Size(2, 35), Size(17, 3), Size(33, 31)})
        {
            Mat picture = makeScene(size, CV_8U);
            const Mat expected = filtered(model(name), picture, picture);
            model(name)->filter(picture, picture, picture);
            EXPECT_EQ(largestDifference(picture, expected), 0) << name << size;
        }
}

TEST(Svlrm, AnyThreadCount)
{
    const DepthScene scene({200, 150});
    expectSameForAnyThreadCount([&] { return filtered(model("depth_restore"), scene.picture, scene.depth); },
                                4000 * 1e-6); // cv::dnn rounds differently
}

DEVICE_TEST(Svlrm, TilesLeaveNoSeams)
{
    // The middle of a long strip, which takes three tiles, against that part as one tile. The stripes give both the
    // same range.
    DepthScene scene({2400, 48});
    scene.depth = converted(makeScene(scene.depth.size(), CV_32F) > 0.5, CV_32F, 4, 2000);
    scene.depth.rowRange(0, 16) = 1000;
    scene.depth.rowRange(32, 48) = 4000;
    // The manual promises seams under a quarter of an 8-bit level of the range.
    const Range part(480, 1376), inner(200, 696);
    const auto expectSeamless = [&](const char* name, const Mat& source, int ratio, double tolerance) {
        const Mat whole = filtered(model(name), scene.picture, source).colRange(part);
        const Mat alone =
            filtered(model(name), scene.picture.colRange(part), source.colRange(part.start / ratio, part.end / ratio));
        EXPECT_LE(largestDifference(whole.colRange(inner), alone.colRange(inner)), tolerance) << name;
    };
    expectSeamless("depth_upsample", resized(scene.depth, {300, 6}), 8, 3000 * 0.25 / 255);
    for (const char* name : {"denoise", "scale_aware", "flash_deblur", "tv"})
        expectSeamless(name, converted(withNoise(scene.picture, 20), CV_32F, 1 / 255.0), 1, 0.25 / 255);
}

TEST(DepthUpsampling, BeatsBicubicAtAnyRatioAndSampling)
{
    const DepthScene scene({320, 240});
    const Ptr<SVLRM> filter = model("depth_upsample");
    for (const double ratio : {2.0, 3.3, 4.0, 7.5, 16.0})
        // On the public sets the model has 0.5 to 0.6 of bicubic's error. Between point samples an edge may lie
        // anywhere, and the guide is not trusted to the pixel, so there it only has to win by a clear 5%.
        for (const auto& [sampling, share] : {std::pair{INTER_AREA, 0.6}, {INTER_NEAREST_EXACT, 0.95}})
        {
            const Mat small = resized(scene.depth, {cvRound(320 / ratio), cvRound(240 / ratio)}, sampling);
            EXPECT_LE(rmse(filtered(filter, scene.picture, small), scene.depth),
                      share * rmse(resized(small, {320, 240}, INTER_CUBIC), scene.depth))
                << ratio << ", sampling " << sampling;
        }
    // At a ratio of 1 the change stays under the network's deviation floor, 0.005 of the range.
    EXPECT_LE(rmse(filtered(filter, scene.picture, scene.depth), scene.depth), 3000 * 0.005);
    // A network that ignored the guide would give a ratio of 1; the public sets give 1.03 to 1.14.
    const Mat small = resized(scene.depth, {40, 30}), flat(240, 320, CV_8U, 128);
    EXPECT_GE(rmse(filtered(filter, flat, small), scene.depth),
              1.1 * rmse(filtered(filter, scene.picture, small), scene.depth));
}

TEST(DepthUpsampling, UnitsDoNotMatter)
{
    const DepthScene scene({160, 120});
    const Mat small = converted(resized(scene.depth, {40, 30}), CV_16U);
    const Ptr<SVLRM> filter = model("depth_upsample");
    const Mat expected = filtered(filter, scene.picture, converted(small, CV_32F));
    EXPECT_LE(largestDifference(filtered(filter, scene.picture, small), expected), 0.5); // rounding to 16U
    // Changing the unit rounds each sample to 24 bits, or 2e-4 mm; the network may amplify that to a tenth of a step.
    for (const double unit : {1e-3, 1e-20, 1e20})
        EXPECT_LE(
            largestDifference(
                converted(filtered(filter, scene.picture, converted(small, CV_32F, unit)), CV_64F, 1 / unit), expected),
            0.1)
            << unit;
}

TEST(DepthUpsampling, TextureLeavesAWallFlat)
{
    const Mat guide = withNoise(makeScene({320, 240}, CV_8UC3), 20), wall(30, 40, CV_16U, 1000);
    Mat slope(30, 40, CV_32F);
    slope.forEach<float>([](float& depth, const int* at) { depth = 1000.0f + 20 * at[1] + 5 * at[0]; });
    const Rect inside(16, 16, 288, 208); // texture under half an 8-bit level of the slope's range is invisible
    for (const char* name : {"depth_upsample", "depth_restore"})
    {
        EXPECT_EQ(countNonZero(filtered(model(name), guide, wall) != 1000), 0) << name;
        EXPECT_LE(rmse(filtered(model(name), guide, slope)(inside), resized(slope, guide.size(), INTER_LINEAR)(inside)),
                  945 * 0.5 / 255)
            << name;
    }
}

DEVICE_TEST(DepthHoles, SmallOnesFillAndLargeOnesStay)
{
    const Mat guide = makeScene({320, 240}, CV_8UC3);
    Mat depth(60, 80, CV_16U, 1000), expected(240, 320, CV_16U, 1000);
    depth(Rect(3, 3, 6, 6)) = 0;
    depth(Rect(40, 20, 30, 30)) = 0;
    const Ptr<SVLRM> filter = model("depth_upsample");
    expected(Rect(44 * 4, 24 * 4, 22 * 4, 22 * 4)) = 0; // 16 pixels are four samples
    EXPECT_EQ(largestDifference(filtered(filter, guide, depth), expected), 0);

    const Mat withNan = converted(depth, CV_32F).setTo(NAN, depth == 0);
    Mat result = filtered(filter, guide, withNan);
    patchNaNs(result, -1);
    EXPECT_LE(largestDifference(result, converted(expected, CV_32F).setTo(-1, expected == 0)),
              0.01); // 1e-5 of the depth
    EXPECT_EQ(largestDifference(filtered(filter, guide, depth.clone().setTo(65535, depth == 0), depth > 0), expected),
              0);

    filter->setMaxHoleDistance(0);
    EXPECT_EQ(largestDifference(filtered(filter, guide, depth), resized(depth, guide.size(), INTER_NEAREST)), 0);
    filter->setMaxHoleDistance(HUGE_VAL);
    EXPECT_EQ(countNonZero(filtered(filter, guide, depth) != 1000), 0);
    EXPECT_EQ(countNonZero(filtered(filter, guide, Mat::zeros(60, 80, CV_16U))), 0);
    filter->setZeroIsHole(false);
    EXPECT_LE(filtered(filter, guide, depth).at<ushort>(140, 220), 5); // the deviation floor, 0.005 of the range
}

TEST(DepthHoles, NoSurfaceBecomesOneAndDoubtIsHonoured)
{
    const DepthScene scene({160, 120});
    const Mat near = converted(resized(scene.depth > 3000, {40, 30}, INTER_NEAREST), CV_8U, 250 / 255.0, 1);
    EXPECT_EQ(countNonZero(filtered(model("depth_upsample"), scene.picture, near)), 160 * 120);

    Mat small = resized(scene.depth, {40, 30}), weights(30, 40, CV_32F, 7);
    const Mat expected = filtered(model("depth_upsample"), scene.picture, small);
    // Uniform weights of 7 scale to 1 within a float's rounding, which must not move the result by a 16U step.
    EXPECT_LE(largestDifference(filtered(model("depth_upsample"), scene.picture, small, weights), expected), 0.5);
    // Ignoring the weights would give a ratio of 1. The patch stays a half-size sample, so it cannot vanish entirely.
    const Rect wrong(18, 12, 2, 2);
    small(wrong) += 2000;
    weights(wrong) = 0.07;
    EXPECT_LE(rmse(filtered(model("depth_upsample"), scene.picture, small, weights), expected),
              0.5 * rmse(filtered(model("depth_upsample"), scene.picture, small), expected));
}

TEST(DepthHoles, AThinNearObjectStaysNearAndMarkersAreHoles)
{
    Mat guide(120, 160, CV_8U, 200), depth(30, 40, CV_32F, 4000);
    guide.colRange(84, 92) = 30;
    depth.colRange(21, 23) = 400;
    depth.at<float>(5, 5) = FLT_MAX;
    const Mat result = filtered(model("depth_upsample"), guide, depth);
    // Overshoot is limited to half the minimum depth; losing the object would give thousands.
    EXPECT_NEAR(mean(result.colRange(86, 90))[0], 400, 200);
    EXPECT_NEAR(result.at<float>(22, 22), 4000, 20); // the deviation floor, 0.005 of the range
}

TEST(DepthRestoration, RemovesNoiseAtAnySize)
{
    const DepthScene scene({320, 240});
    // Regression limits: about a third of the noise of 200 may remain at full size, and two thirds with a sixteenth of
    // the samples.
    for (const auto& [ratio, most] : {std::pair{1, 70.0}, {4, 130.0}})
    {
        Mat noisy = withNoise(resized(scene.depth, scene.depth.size() / ratio), 200);
        noisy.setTo(0, withNoise(Mat::zeros(noisy.size(), CV_32F), 1, 2) > 1.3); // a tenth is lost
        EXPECT_LE(rmse(filtered(model("depth_restore"), scene.picture, noisy), scene.depth), most) << ratio;
    }
}

TEST(SvlrmPhotos, DenoisingNeedsNoLevelAndSparesCleanPictures)
{
    Mat colour = DepthScene({200, 150}).picture, grey;
    GaussianBlur(colour, colour, {}, 0.8);
    cvtColor(colour, grey, COLOR_BGR2GRAY);
    // A clean image changes by under 2 levels RMS. Noisy inputs have 24.6 and 14.2 dB, and must gain 10 and 15 dB.
    for (const Mat& clean : {grey, colour})
        for (const auto& [sigma, least] : {std::pair{0, 44}, {15, 35}, {50, 29}})
            EXPECT_GE(cv::PSNR(filtered(model("denoise"), Mat(), withNoise(clean, sigma)), clean), least) << sigma;
}

TEST(SvlrmPhotos, DenoisingReachesEveryBorder)
{
    // Regression limit: under a sixth of the noise may remain in the rows and columns next to the padding.
    for (const int side : {96, 97, 103, 111})
    {
        const Mat clean(side, side, CV_8U, 128), result = filtered(model("denoise"), Mat(), withNoise(clean, 25));
        EXPECT_LE(rmse(result.rowRange(side - 4, side), clean.rowRange(0, 4)), 4) << side;
        EXPECT_LE(rmse(result.colRange(side - 4, side), clean.colRange(0, 4)), 4) << side;
    }
}

TEST(SvlrmPhotos, AlphaIsKept)
{
    const Mat picture = makeScene({50, 40}, CV_16UC4);
    Mat before, after;
    extractChannel(picture, before, 3);
    for (const char* name : {"denoise", "flash_deblur", "tv", "closed_form"})
    {
        extractChannel(filtered(model(name), picture, picture), after, 3);
        EXPECT_EQ(largestDifference(after, before), 0) << name;
    }
}

TEST(SvlrmPhotos, ScaleSaysWhatIsTexture)
{
    Mat_<uchar> structure(160, 160, 90), striped(160, 160);
    circle(structure, {80, 80}, 50, 170, FILLED);
    striped.forEach([&](uchar& v, const int* at) { v = structure(at) + ((at[0] + at[1]) % 20 < 10 ? 20 : -20); });
    const Ptr<SVLRM> filter = model("scale_aware");
    filter->setScale(20);
    EXPECT_LE(rmse(filtered(filter, Mat(), striped), structure), 20 / 3.0); // a third of the stripes
    filter->setScale(3);
    EXPECT_LE(rmse(filtered(filter, Mat(), striped), striped), 5); // three quarters of the stripes stay
}

TEST(SvlrmPhotos, DeblurringKeepsTheAmbientColours)
{
    const Mat flash = DepthScene({200, 150}).picture,
              ambient = flash.mul(Mat(flash.size(), CV_8UC3, Scalar(5, 7, 9)), 0.1);
    Mat shaken;
    cv::filter2D(ambient, shaken, -1, Mat::eye(11, 11, CV_32F) / 11);
    const Mat result = filtered(model("flash_deblur"), flash, withNoise(shaken, 2.5));
    EXPECT_GE(cv::PSNR(result, ambient), cv::PSNR(shaken, ambient) + 3); // half the squared error
    EXPECT_LE(cv::norm(mean(result) - mean(ambient), NORM_INF), 1.5);    // the flash differs by 10% to 50%
}

// The formula tests allow 1e-5 for single precision on values in 0..1.
DEVICE_TEST(SvlrmPriors, ClosedFormIsTheFormula)
{
    const Mat guide = makeScene({70, 50}, CV_32F), source = makeScene({70, 50}, CV_32F, 2);
    const Ptr<SVLRM> filter = model("closed_form");
    filter->setMu(0.1);
    filter->setEta(0.05);
    Mat alpha, beta;
    filter->coefficients(guide, source, alpha, beta);
    const Mat denominator = 0.05 * guide.mul(guide) + 0.1 + 0.1 * 0.05;
    EXPECT_LE(largestDifference(alpha, 0.05 * guide.mul(source) / denominator), 1e-5);
    EXPECT_LE(largestDifference(beta, 0.1 * source / denominator), 1e-5);
}

DEVICE_TEST(SvlrmPriors, TotalVariationIsTheDescent)
{
    const Mat_<double> guide = makeScene({41, 30}, CV_32F), source = makeScene({41, 30}, CV_32F, 2);
    const double mu = 0.3, eta = 0.1, step = 0.02;
    Mat_<double> maps[] = {Mat_<double>(guide.size(), 0.0), source.clone()};
    for (int i = 0; i < 40; ++i)
    {
        const Mat error = maps[0].mul(guide) + maps[1] - source;
        for (int k = 0; k < 2; ++k)
        {
            Mat padded, next = maps[k] - 2 * step * (k ? error : error.mul(guide));
            cv::copyMakeBorder(maps[k], padded, 1, 1, 1, 1, BORDER_REPLICATE);
            const double most = step * (k ? eta : mu);
            for (const Point neighbour : {Point(0, 1), Point(2, 1), Point(1, 0), Point(1, 2)})
                next -= cv::min(cv::max(Mat((maps[k] - padded(Rect(neighbour, guide.size()))) / 8), -most), most);
            maps[k] = next;
        }
    }
    const Ptr<SVLRM> filter = model("tv");
    filter->setMu(mu);
    filter->setEta(eta);
    filter->setStep(step);
    filter->setIterations(40);
    EXPECT_LE(largestDifference(filtered(filter, converted(guide, CV_32F), converted(source, CV_32F)),
                                maps[0].mul(guide) + maps[1]),
              1e-5);
}

DEVICE_TEST(SvlrmPriors, DepthMapOfAnyTypeGuidesItself)
{
    const Mat millimeters = converted(DepthScene({90, 70}).depth, CV_16U);
    const Mat meters = converted(millimeters, CV_32F, 1e-3), guide = makeScene(millimeters.size(), CV_8UC3);
    const double maxDepth = cv::norm(millimeters, NORM_INF);
    for (const char* name : {"closed_form", "tv"})
    {
        SCOPED_TRACE(name);
        const Mat normalized = converted(millimeters, CV_32F, 1 / maxDepth);
        const Mat expected = filtered(model(name), normalized, normalized) * maxDepth;
        constexpr double tolerance = 0.6; // rounding to millimeters, and single precision
        EXPECT_LE(largestDifference(filtered(model(name), meters, meters) * 1000, expected), tolerance);
        EXPECT_LE(largestDifference(filtered(model(name), Mat(), meters) * 1000, expected), tolerance);
        const Mat negative = converted(millimeters, CV_16S, -1);
        EXPECT_LE(largestDifference(-filtered(model(name), Mat(), negative), expected), tolerance);
        EXPECT_LE(largestDifference(-filtered(model(name), guide, negative), filtered(model(name), guide, millimeters)),
                  1);

        Mat wall(40, 40, CV_32F, 3.5);
        const Mat expectedWall = filtered(model(name), Mat(), wall);
        wall(Rect(10, 10, 4, 4)) = NAN;
        EXPECT_LE(largestDifference(filtered(model(name), Mat(), wall), expectedWall), 1e-5); // single precision
    }
}

DEVICE_TEST(SvlrmPaperNet, GetsSourceAndLumaAndGivesAlphaAndBeta)
{
    const Ptr<SVLRM> filter = SVLRM::createFromBuffer(
        encodeModel(R"({"kind": "svlrm", "architecture": "paper", "task": "flash", "margin": 0})",
                    pointwiseOnnx(Mat_<float>({2, 3}, {0, 0.25f, 0, 0.5f, 0, 0.125f}))),
        device);
    const Mat guide = makeScene({700, 20}, CV_8UC3), source = makeScene({700, 20}, CV_32F, 2), luma = lumaOf(guide);
    EXPECT_LE(largestDifference(filtered(filter, guide, source), 0.25 * luma.mul(luma) + 0.5 * source + 0.125), 1e-5);
}

TEST(Svlrm, RefusesBadArguments)
{
    const Mat picture = makeScene({64, 48}, CV_8UC3), depth = makeScene({16, 12}, CV_16U);
    const Ptr<SVLRM> upsample = model("depth_upsample"), denoise = model("denoise");
    expectError([&] { filtered(upsample, Mat(), depth); }, {"guide is empty"});
    expectError([&] { filtered(upsample, picture, picture); }, {"src", "CV_8UC3", "1 channels"});
    expectError([&] { filtered(upsample, picture, depth.colRange(0, 3)); }, {"src is 3x12", "4x3 to 64x48"});
    expectError([&] { filtered(upsample, converted(picture, CV_32F), depth); }, {"guide", "0 to 1"});
    expectError([&] { filtered(upsample, picture, depth, Mat::ones(48, 64, CV_8U)); }, {"confidence is 64x48"});
    expectError([&] { filtered(denoise, Mat(), converted(picture, CV_32F)); }, {"src", "0 to 1"});
    expectError([&] { filtered(denoise, Mat(), picture, Mat::ones(48, 64, CV_8U)); }, {"confidence"});
    expectError([&] { filtered(model("flash_deblur"), picture, picture.t()); }, {"src is 48x64"});
    expectError([&] { denoise->setScale(5); }, {"no scale", "scale_aware"});
    expectError([&] { model("scale_aware")->setScale(50); }, {"scale is 50", "3 to 32"});
    expectError([&] { upsample->setMaxHoleDistance(-1); }, {"maxHoleDistance is -1"});
    expectError([&] { model("tv")->setMu(0); }, {"mu is 0"});
}

} // namespace
} // namespace opencv_test
