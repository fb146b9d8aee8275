// Opening models, sound and unsound.
#include "model_builder.hpp"
#include "test_precomp.hpp"

#include <fstream>

namespace opencv_test {
namespace {

constexpr char soundManifest[] =
    R"({"kind": "operator", "description": "Halves", "architecture": "paper", "short_side": 16})";

/// Gives slopes of `slope` and offsets of zero.
std::string constantNet(float slope = 0.5f)
{
    Mat_<float> weights(6, 4, 0.0f);
    weights(Rect(3, 0, 1, 3)) = slope;
    return pointwiseOnnx(weights);
}

auto loading(const std::vector<uchar>& bytes)
{
    return [bytes] { DeepGuidedFilter::createFromBuffer(bytes); };
}

auto loadingWith(const std::string& part, const std::string& replacement)
{
    std::string manifest = soundManifest;
    return loading(encodeModel(manifest.replace(manifest.find(part), part.size(), replacement), constantNet()));
}

TEST(Models, OpenFromAPath)
{
    const std::vector<uchar> bytes = encodeModel(soundManifest, constantNet());
    const std::string path = tempfile(".dgm");
    std::ofstream(path, std::ios::binary) << std::string(bytes.begin(), bytes.end());
    const dg::ModelInfo info = dg::describeModel(path);
    Mat result;
    DeepGuidedFilter::create(path)->apply(Mat(3, 3, CV_8U, Scalar(200)), result);
    std::remove(path.c_str());
    EXPECT_EQ(largestDifference(result, Mat(3, 3, CV_8U, Scalar(100))), 0);
    EXPECT_EQ(info.kind, "operator");
    EXPECT_EQ(info.description, "Halves");
    EXPECT_EQ(info.formatVersion, 1);
}

TEST(Models, AnyValidJsonLoads)
{
    const std::string brackets(100, '[');
    const std::string manifest = "\xef\xbb\xbf\r\n " // a byte order mark and leading white space
                                 R"({"kind": "oper\u0061tor", "description": "caf\u00e9 \ud83d\ude00 \/ )" +
                                 brackets +
                                 R"(", "architecture": "paper", "short_side": 1.6E1, "fit": null, "guidance": null,)"
                                 R"("": {}, "notes on it": [null, true, [], 12345678901234567890]})"
                                 "\r\n";
    const std::vector<uchar> bytes = encodeModel(manifest, constantNet());
    const std::string path = tempfile(".dgm");
    std::ofstream(path, std::ios::binary) << std::string(bytes.begin(), bytes.end());
    EXPECT_EQ(dg::describeModel(path).description, "café 😀 / " + brackets);
    std::remove(path.c_str());
    Mat result;
    DeepGuidedFilter::createFromBuffer(bytes)->apply(Mat(3, 3, CV_8U, Scalar(200)), result);
    EXPECT_EQ(largestDifference(result, Mat(3, 3, CV_8U, Scalar(100))), 0);

    const std::string withBoolean = R"({"kind": "svlrm", "architecture": "tv", "zero_is_hole": true})";
    EXPECT_TRUE(SVLRM::createFromBuffer(encodeModel(withBoolean, ""))->getZeroIsHole());
}

TEST(Models, MissingIsNamed)
{
    expectError([] { DeepGuidedFilter::create("l0smooth"); }, {"model \"l0smooth\"", "l0_smooth"});
    expectError([] { DeepGuidedFilter::create("no/such.dgm"); }, {"no/such.dgm", "No such file"});
    expectError([] { DeepGuidedFilter::create("."); }, {"model \".\"", "directory"});
}

TEST(Models, BadContainerIsNamed)
{
    const std::string onnx = constantNet();
    std::vector<uchar> bytes = encodeModel(soundManifest, onnx);
    for (size_t size = 0; size < bytes.size(); ++size)
        expectError(loading({bytes.data(), bytes.data() + size}), {"buffer", "truncated", "expected"});
    expectError(loading({onnx.begin(), onnx.end()}), {"not a deepguided model", ".dgm"});
    expectError(loading(encodeModel(soundManifest, onnx, 2)), {"format version 2", "reads version 1"});
    bytes[bytes.size() - 50] ^= 1;
    expectError(loading(bytes), {"damaged", "checksum"});
}

TEST(Models, BadContentsAreNamed)
{
    expectError(loadingWith("operator", "svlrm"), {"\"svlrm\"", "\"operator\""});
    expectError([] { SVLRM::create("dehaze"); }, {"\"operator\"", "\"svlrm\""});
    expectError(loadingWith("paper", "future"), {"\"future\"", "\"bands\" or \"paper\""});
    expectError(loadingWith("16", "1600"), {"short_side", "8 to 256"});
    expectError(loadingWith("short_side", "other"), {"no manifest entry \"short_side\""});
    expectError(loadingWith("16", "16, \"guidance\": {\"kernel_size\": 1, \"norm_gains\": []}"), {"norm_gains"});
    expectError(loadingWith("16", std::string(100000, '[')), {"bad manifest"});
    expectError(loadingWith("16", "16 17"), {"bad manifest", "line 1, column 9"});
    expectError(loadingWith("16", "null"), {"no manifest entry \"short_side\""});
    expectError(loading(encodeModel(soundManifest, "not ONNX")), {"buffer", "ONNX"});
    expectError(loading(encodeModel(soundManifest, pointwiseOnnx(Mat_<float>(5, 4, 0.0f)))), {"6 float planes"});
    expectError(loading(encodeModel(soundManifest, constantNet(NAN))), {"NaN"});
}

/// A few thousand by default; DEEPGUIDED_FUZZ_ROUNDS asks for more.
TEST(Models, MutatedManifestLoadsAndRunsOrThrows)
{
    const std::string guide = R"("guide": {"hidden_weights": [1, 1, 1], "hidden_biases": [0], "output_weights": [1, 2],
                                            "output_biases": [0, 0]}})";
    const std::pair<std::string, std::string> seeds[] = {
        {soundManifest, constantNet()},
        {R"({"kind": "refiner", "architecture": "layer", "radius": 2, "eps": 0.01, "second_pass": 1, )" + guide, ""},
        {R"({"kind": "svlrm", "architecture": "paper", "task": "depth", "margin": 12, "zero_is_hole": 1})",
         pointwiseOnnx(Mat_<float>(2, 3, 0.5f))}};
    const Mat picture = makeScene({9, 7}, CV_8U), scores = makeScene({3, 3}, CV_32FC2);
    const char* const asked = std::getenv("DEEPGUIDED_FUZZ_ROUNDS");
    const int rounds = asked ? std::stoi(asked) : 4500;
    RNG random(1);
    int refused = 0;
    for (int i = 0; i < rounds; ++i)
    {
        auto [manifest, net] = seeds[i % 3];
        const std::string alphabet("{}[]\":,.-e019\\/ \n\0\xff", 19);
        for (int edits = random.uniform(1, 4); edits > 0; --edits)
            manifest.replace(random(manifest.size()), random(3), 1, alphabet[random(alphabet.size())]);
        std::vector<uchar> bytes = encodeModel(manifest, net);
        if (i % 10 == 0) // the header too
            bytes[random(24)] = static_cast<uchar>(random(256));
        try
        {
            Mat result;
            if (i % 3 == 0)
                DeepGuidedFilter::createFromBuffer(bytes)->apply(picture, result);
            else if (i % 3 == 1)
                DeepGuidedFilter::createFromBuffer(bytes)->refine(picture, scores, result);
            else
                SVLRM::createFromBuffer(bytes)->filter(picture, picture, result);
        }
        catch (const cv::Exception&)
        {
            ++refused;
        }
    }
    EXPECT_GT(refused, rounds * 2 / 3);
    EXPECT_LT(refused, rounds);
}

} // namespace
} // namespace opencv_test
