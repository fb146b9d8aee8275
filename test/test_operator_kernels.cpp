// Every operator architecture against its double-precision twin, in every pixel format.
#include "devices.hpp"
#include "model_builder.hpp"
#include "reference_operators.hpp"

namespace opencv_test {
namespace {

using reference::Planes;

Mat_<float> randomWeights(int rows, int cols, double size, uint64 seed)
{
    Mat_<float> weights(rows, cols);
    RNG(seed).fill(weights, RNG::UNIFORM, -size, size);
    return weights;
}

constexpr const char* architectures[] = {"bands",     "grey bands",     "spread bands",          "paper",
                                         "paper fit", "paper guidance", "paper fit guidance 3x3"};

/// A model with random weights, and its twin.
struct Twins
{
    explicit Twins(const std::string& name)
    {
        const auto has = [&](const char* word) { return name.contains(word); };
        std::string manifest = R"({"kind": "operator", "description": "A test", )";
        Mat_<float> net;
        if (has("bands"))
        {
            net = randomWeights(has("spread") ? 30 : 24, 25, 0.08, 1);
            manifest += cv::format(R"("architecture": "bands", "grey": %d, "spread": %d)", has("grey"), has("spread"));
            slow = [net, grey = has("grey")](const Planes& rgb) { return reference::bandOperator(rgb, net, grey); };
        }
        else
        {
            net = randomWeights(6, 4, 0.1, 2);
            net(Rect(0, 0, 3, 3)) += Mat::eye(3, 3, CV_32F);
            net(Rect(0, 3, 3, 3)) += 0.3 * Mat::eye(3, 3, CV_32F);
            net(Rect(3, 3, 1, 3)) += 0.2;
            manifest += R"("architecture": "paper", "short_side": 64)";
            manifest += has("fit") ? R"(, "fit": {"radius": 1, "eps": 1e-08})" : "";
            reference::Guidance guidance;
            if (has("guidance"))
            {
                const int side = has("3x3") ? 3 : 1;
                guidance = {randomWeights(5, 3 * side * side, 0.7 / side, 3),
                            randomWeights(5, 1, 0.3, 4),
                            randomWeights(5, 1, 0.3, 5),
                            randomWeights(3, 5, 0.4, 6),
                            Mat_<float>(3, 1, 0.4f),
                            side};
                manifest +=
                    cv::format(
                        R"(, "guidance": {"kernel_size": %d, "passthrough": 0.75, "norm_eps": 0.001, "leak": 0.2)",
                        side) +
                    ",\n\"hidden_weights\": " + jsonNumbers(guidance.hiddenWeights) +
                    ", \"norm_gains\": " + jsonNumbers(guidance.normGains) +
                    ", \"norm_biases\": " + jsonNumbers(guidance.normBiases) +
                    ", \"output_weights\": " + jsonNumbers(guidance.outputWeights) +
                    ", \"output_biases\": " + jsonNumbers(guidance.outputBiases) + "}";
            }
            slow = [net, guidance, eps = has("fit") ? 1e-8 : 0](const Planes& rgb) {
                return reference::paperOperator(rgb, net, eps, guidance);
            };
        }
        fast = DeepGuidedFilter::createFromBuffer(encodeModel(manifest + "}", pointwiseOnnx(net)), device);
    }

    /// In 0..1, unrounded.
    Mat expected(const Mat& picture) const
    {
        Planes planes = reference::planesOf(picture, 1 / whiteLevel(picture.depth()));
        const bool grey = picture.channels() == 1;
        Planes answer = slow(grey ? Planes(3, planes[0]) : Planes{planes[2], planes[1], planes[0]});
        for (reference::Plane& plane : answer)
            plane = Mat(cv::min(cv::max(Mat(plane), 0.0), 1.0));
        for (int c = 0; c < (grey ? 1 : 3); ++c)
            planes[c] += fast->getStrength() * ((grey ? reference::luma(answer) : answer[2 - c]) - planes[c]);
        return reference::merged(planes);
    }

    void expectAgreement(const Mat& picture) const
    {
        SCOPED_TRACE(cv::format("%dx%d %s", picture.cols, picture.rows, typeToString(picture.type()).c_str()));
        Mat result = makeScene(picture.size(), picture.type(), 7);
        fast->apply(picture, result);
        const double white = whiteLevel(picture.depth());
        // Half a step of rounding, and a tenth of an 8-bit level for the variances that single precision loses.
        const double tolerance = (picture.depth() == CV_32F ? 0 : 0.5 / white) + 0.1 / 255;
        EXPECT_LE(largestDifference(converted(result, CV_64F, 1 / white), expected(picture)), tolerance);
    }

    Ptr<DeepGuidedFilter> fast;
    std::function<Planes(const Planes&)> slow;
};

#define FOR_EACH_ARCHITECTURE(name)                                                                                    \
    void name(const char* architecture);                                                                               \
    DEVICE_TEST(OperatorKernels, name)                                                                                 \
    {                                                                                                                  \
        for (const char* architecture : architectures)                                                                 \
        {                                                                                                              \
            SCOPED_TRACE(architecture);                                                                                \
            name(architecture);                                                                                        \
        }                                                                                                              \
    }                                                                                                                  \
    void name(const char* architecture)

FOR_EACH_ARCHITECTURE(EveryFormat)
{
    const Twins twins(architecture);
    twins.fast->setStrength(0.8);
    for (int depth : {CV_8U, CV_16U, CV_32F})
        for (int channels : {1, 3, 4})
            twins.expectAgreement(makeScene({131, 127}, CV_MAKETYPE(depth, channels)));
}

FOR_EACH_ARCHITECTURE(SizesAroundTheVectorAndTileWidths)
{
    const Twins twins(architecture);
    for (const Size size : {Size(1, 1), Size(3, 2), Size(15, 17), Size(63, 64), Size(64, 65), Size(65, 63),
                            Size(1, 300), Size(2049, 3), Size(700, 610)})
        twins.expectAgreement(makeScene(size, CV_8UC3));
}

FOR_EACH_ARCHITECTURE(NearlyBlank)
{
    Twins(architecture).expectAgreement(makeScene({90, 70}, CV_32FC3) * 0.002 + Scalar::all(0.2));
}

FOR_EACH_ARCHITECTURE(ViewsAndInPlace)
{
    const Twins twins(architecture);
    const Mat picture = makeScene({201, 90}, CV_8UC4);
    Mat expected, view = embedded(picture);
    twins.fast->apply(picture, expected);

    Mat parent = view, wanted;
    parent.adjustROI(9, 9, 9, 9).copyTo(wanted);
    expected.copyTo(wanted(Rect({3, 2}, picture.size())));
    twins.fast->apply(view, view);
    EXPECT_EQ(largestDifference(parent, wanted), 0);

    picture.copyTo(view);
    Mat shifted = parent(Rect({5, 3}, picture.size()));
    twins.fast->apply(view, shifted);
    EXPECT_EQ(largestDifference(shifted, expected), 0);
}

FOR_EACH_ARCHITECTURE(StrengthZeroIsTheInput)
{
    const Twins twins(architecture);
    twins.fast->setStrength(0);
    for (int type : {CV_8UC3, CV_16UC4, CV_32FC1})
    {
        const Mat picture = makeScene({70, 50}, type) * 1.3; // floats past white too
        Mat result;
        twins.fast->apply(picture, result);
        EXPECT_EQ(largestDifference(result, picture), 0);
    }
}

FOR_EACH_ARCHITECTURE(AnyThreadCount)
{
    const Twins twins(architecture);
    const Mat picture = makeScene({2100, 300}, CV_32FC3);
    expectSameForAnyThreadCount([&] {
        Mat result;
        twins.fast->apply(picture, result);
        return result;
    });
}

} // namespace
} // namespace opencv_test
