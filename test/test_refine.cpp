// DeepGuidedFilter's refiners: the shipped ones by what they promise, and the paper's layer against its twin.
#include "devices.hpp"
#include "model_builder.hpp"
#include "reference.hpp"

namespace opencv_test {
namespace {

constexpr const char* shipped[] = {"refine_depth", "refine_saliency", "refine_segmentation"};

Ptr<DeepGuidedFilter> model(const char* name)
{
    return DeepGuidedFilter::create(name, device);
}

Mat refined(const Ptr<DeepGuidedFilter>& refiner, const Mat& picture, const Mat& prediction)
{
    Mat result;
    refiner->refine(picture, prediction, result);
    return result;
}

Mat labelled(const Ptr<DeepGuidedFilter>& refiner, const Mat& picture, const Mat& prediction)
{
    Mat result;
    refiner->refineLabels(picture, prediction, result);
    return result;
}

Mat asBlob(const Mat& picture)
{
    const Mat planes = picture.reshape(1, static_cast<int>(picture.total())).t();
    return planes.reshape(1, {1, picture.channels(), picture.rows, picture.cols});
}

/// The scene's shapes as classes 0 to 8, and their probabilities at a smaller size.
struct ClassScene : DepthScene
{
    ClassScene(Size size, Size small) : DepthScene(size), labels(converted(depth, CV_8U, -1 / 350.0, 3950 / 350.0))
    {
        std::vector<Mat> planes(9);
        for (int c = 0; c < 9; ++c)
            planes[c] = resized(converted(labels == c, CV_32F, 1 / 255.0), small);
        merge(planes, probabilities);
    }

    Mat labels, probabilities;
};

TEST(Refine, EdgesSnapAtAnyRatio)
{
    const DepthScene scene({640, 400});
    const Mat mask = scene.depth < 3000;
    for (const Size small : {Size(24, 24), Size(64, 40), Size(130, 130)})
        for (const auto& [name, truth] : {std::pair{"refine_saliency", mask}, {"refine_depth", scene.depth}})
        {
            const Mat coarse = resized(truth, small), result = refined(model(name), scene.picture, coarse);
            ASSERT_EQ(result.type(), truth.type());
            EXPECT_LE(rmse(result, truth), 0.8 * rmse(resized(coarse, truth.size(), INTER_LINEAR), truth))
                << name << small;
        }
}

TEST(Refine, TextureDoesNotPrintThrough)
{
    const Mat picture = withNoise(makeScene({960, 540}, CV_8UC3), 30);
    Mat prediction(64, 64, CV_32F, 0.3);
    prediction.colRange(0, 8) = 0.9;
    prediction.colRange(0, 2) = 0.1; // so that the result's limits are not what keeps it flat
    const Rect away(320, 0, 640, 540);
    for (const char* name : shipped)
    {
        EXPECT_LE(largestDifference(refined(model(name), picture, prediction)(away), Mat(away.size(), CV_32F, 0.3)),
                  0.5 / 255);
        EXPECT_EQ(countNonZero(refined(model(name), picture, Mat(9, 9, CV_8U, 77)) != 77), 0);
    }
}

TEST(Refine, UnitsLayoutAndNeighboursDoNotMatter)
{
    const DepthScene scene({400, 300});
    const Mat small = resized(scene.depth, {40, 40});
    const Ptr<DeepGuidedFilter> refiner = model("refine_depth");
    const Mat expected = refined(refiner, scene.picture, small);
    EXPECT_LE(largestDifference(refined(refiner, scene.picture, small / 1000 - 3) * 1000 + 3000, expected), 0.5);
    EXPECT_LE(largestDifference(refined(refiner, converted(scene.picture, CV_32F, 1 / 255.0), small), expected), 0.5);
    EXPECT_EQ(largestDifference(refined(refiner, scene.picture, small.reshape(1, {1, 40, 40})), expected), 0);

    Mat both, first;
    merge(std::vector<Mat>{small, small.t()}, both);
    EXPECT_EQ(largestDifference(refined(refiner, scene.picture, asBlob(both)), refined(refiner, scene.picture, both)),
              0);
    extractChannel(refined(refiner, scene.picture, both), first, 0);
    EXPECT_LE(largestDifference(first, expected), 0.5);
}

DEVICE_TEST(Refine, AnySizeAndInPlace)
{
    for (const char* name : {"refine_saliency", "layer_saliency"})
        for (const Size size : {Size(1, 1), Size(3, 50), Size(301, 203)})
            for (const Size given : {Size(1, 1), Size(310, 7), size})
            {
                Mat picture = makeScene(size, CV_8U), prediction = makeScene(given, CV_8U, 2);
                const Mat expected = refined(model(name), picture, prediction);
                ASSERT_EQ(expected.size(), size);
                Mat overwritten = prediction.clone();
                model(name)->refine(picture, overwritten, overwritten);
                model(name)->refine(picture, prediction, picture);
                EXPECT_EQ(largestDifference(overwritten, expected) + largestDifference(picture, expected), 0)
                    << size << given;
            }
}

GPU_TEST(Refine, AgreesWithTheCpu)
{
    const ClassScene scene({401, 301}, {33, 25});
    const Mat mask = resized(scene.labels > 3, {50, 50});
    for (const char* name : {"refine_segmentation", "layer_segmentation"})
    {
        const Ptr<DeepGuidedFilter> onCpu = DeepGuidedFilter::create(name);
        EXPECT_LE(
            largestDifference(refined(model(name), embedded(scene.picture), mask), refined(onCpu, scene.picture, mask)),
            1);
        // Rounding may tip a pixel on which two classes tie.
        EXPECT_LE(countNonZero(labelled(model(name), scene.picture, scene.probabilities) !=
                               labelled(onCpu, scene.picture, scene.probabilities)),
                  10);
    }
}

TEST(RefineLabels, ScoresOfAnyKindAndLabelMaps)
{
    const ClassScene scene({640, 400}, {53, 40});
    const Ptr<DeepGuidedFilter> refiner = model("refine_segmentation");
    const Mat coarse = resized(scene.labels, {53, 40}, INTER_NEAREST_EXACT);
    const int nearest = countNonZero(resized(coarse, {640, 400}, INTER_NEAREST_EXACT) != scene.labels);
    const Mat result = labelled(refiner, scene.picture, scene.probabilities);
    ASSERT_EQ(result.type(), CV_8UC1);
    EXPECT_LE(countNonZero(result != scene.labels), nearest / 4);

    Mat logits;
    cv::log(scene.probabilities.reshape(1) + 1e-9, logits);
    EXPECT_LE(countNonZero(labelled(refiner, scene.picture, asBlob(logits.reshape(9))) != result), 10);

    const Mat fromMap = labelled(refiner, scene.picture, coarse);
    EXPECT_LE(countNonZero(fromMap != scene.labels), nearest / 2);
    for (const int depth : {CV_16U, CV_32S}) // labels are names, and none appears between two others
    {
        const Mat renamed = labelled(refiner, scene.picture, converted(coarse, depth, 1000, 7));
        ASSERT_EQ(renamed.type(), depth);
        EXPECT_EQ(largestDifference(renamed, converted(fromMap, depth, 1000, 7)), 0);
    }
}

/// The paper's layer on each channel, under its own guide.
Mat layerTwin(const reference::Planes& guides, const Mat& prediction, int radius)
{
    reference::Planes planes = reference::planesOf(prediction);
    for (size_t c = 0; c < planes.size(); ++c)
        planes[c] =
            reference::guidedFilter(guides[c % guides.size()], reference::resizeBilinear(planes[c], guides[0].size()),
                                    {radius, 0.01, BORDER_CONSTANT});
    return reference::merged(planes);
}

DEVICE_TEST(PaperLayer, IsTheGuidedLayerUnderTheSumOfTheColours)
{
    const Mat picture = makeScene({90, 70}, CV_8UC3),
              logits = converted(makeScene({23, 17}, CV_32FC2, 2), CV_32F, 8, -4);
    const reference::Planes bgr = reference::planesOf(picture, 1 / 255.0), sum{bgr[0] + bgr[1] + bgr[2]};
    EXPECT_LE(largestDifference(refined(model("layer_depth"), picture, logits), layerTwin(sum, logits, 4)), 1e-5);

    const Ptr<DeepGuidedFilter> saliency = model("layer_saliency");
    saliency->setSecondPass(true);
    Mat odds;
    cv::exp(-layerTwin(sum, logits, 8).reshape(1), odds);
    const Mat twice = layerTwin(sum, Mat(1 / (1 + odds)).reshape(2), 8).reshape(1);
    EXPECT_LE(largestDifference(refined(saliency, picture, logits).reshape(1), cv::min(cv::max(twice, 0.0), 1.0)),
              1e-5);
}

DEVICE_TEST(PaperLayer, TakesALearnedGuideForEachClass)
{
    Mat_<float> hidden(6, 4), output(3, 7);
    RNG(1).fill(hidden, RNG::UNIFORM, -1, 1);
    RNG(2).fill(output, RNG::UNIFORM, -1, 1);
    const Ptr<DeepGuidedFilter> refiner = DeepGuidedFilter::createFromBuffer(
        encodeModel(
            R"({"kind": "refiner", "architecture": "layer", "radius": 3, "eps": 0.01, "guide": {"hidden_weights": )" +
                jsonNumbers(hidden.colRange(0, 3)) + ", \"hidden_biases\": " + jsonNumbers(hidden.col(3)) +
                ", \"output_weights\": " + jsonNumbers(output.colRange(0, 6)) +
                ", \"output_biases\": " + jsonNumbers(output.col(6)) + "}}",
            ""),
        device);
    const Mat picture = makeScene({90, 70}, CV_32FC3), scores = makeScene({23, 17}, CV_32FC3, 2);
    const reference::Planes bgr = reference::planesOf(picture);
    reference::Planes units = reference::pointwise({bgr[2], bgr[1], bgr[0]}, hidden);
    for (reference::Plane& unit : units)
        unit = Mat(cv::max(Mat(unit), 0.0));
    const Mat expected = layerTwin(reference::pointwise(units, output), scores, 3);
    EXPECT_LE(largestDifference(refined(refiner, picture, scores), expected), 1e-5);

    Mat best;
    reduceArgMax(expected.reshape(1, 90 * 70), best, 1);
    EXPECT_LE(countNonZero(labelled(refiner, picture, scores) != converted(best.reshape(1, 70), CV_8U)), 2);
    expectError([&] { refined(refiner, picture, makeScene({9, 9}, CV_32FC2)); }, {"2 channels", "guides for 3"});
}

TEST(Refine, RefusesBadArguments)
{
    const Mat picture = makeScene({32, 24}, CV_8UC3), mask = makeScene({8, 8}, CV_32F);
    const Ptr<DeepGuidedFilter> refiner = model("refine_saliency");
    Mat result;
    expectError([&] { refined(refiner, picture, Mat()); }, {"prediction is empty"});
    expectError([&] { refined(refiner, picture, Mat(8, 8, CV_32F, NAN)); }, {"prediction", "NaN"});
    expectError([&] { refined(refiner, picture, Mat(8, 8, CV_32F, FLT_MAX)); }, {"prediction", "marker"});
    expectError([&] { refined(refiner, picture, mask.reshape(1, {2, 2, 4, 4})); }, {"prediction", "1 x C x H x W"});
    expectError([&] { refined(refiner, picture, converted(mask, CV_64F)); }, {"prediction", "CV_64FC1"});
    expectError([&] { labelled(refiner, picture, mask); }, {"one channel of floats"});
    expectError([&] { labelled(refiner, Mat::zeros(64, 64, CV_8U), makeScene({64, 64}, CV_16U)); }, {"1024 labels"});
    expectError([&] { refiner->apply(picture, result); }, {"is a refiner"});
    expectError([&] { refined(model("dehaze"), picture, mask); }, {"is an operator"});
    expectError([&] { refiner->setRadius(-1); }, {"radius is -1"});
    expectError([&] { refiner->setSecondPass(true); }, {"second pass", "layer_saliency"});
}

} // namespace
} // namespace opencv_test
