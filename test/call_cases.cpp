#include "call_cases.hpp"

#include "model_builder.hpp"

#include <opencv2/deepguided.hpp>

namespace opencv_test {
namespace {

namespace dg = cv::deepguided;
using Arrays = const std::vector<_InputArray>&;
using Content = CallCase::Content;
using Function = CallCase::Function;
using Input = CallCase::Input;

constexpr Input photo{Content::photo, CV_8UC3}, otherPhoto{Content::otherPhoto, CV_8UC3};
constexpr Input floatPhoto{Content::photo, CV_32FC3}, gray{Content::photo, CV_8UC1};
constexpr Input depth{Content::depth, CV_16UC1}, lowResDepth{Content::depth, CV_16UC1, 8};
constexpr Input mask{Content::mask, CV_8UC1}, lowResMask{Content::mask, CV_8UC1, 8};
constexpr Input lowResScores{Content::scores, CV_32FC3, 16};

Mat makeInput(const Input& input, Size imageSize)
{
    static const DepthScene scene({640, 480}), otherScene({640, 480}, 2);
    const Size size = input.getSize(imageSize);
    if (input.content == Content::mask)
        return resized(scene.depth < 3900, size, INTER_NEAREST);
    if (input.content == Content::depth)
    {
        const Mat withHoles = converted(withNoise(scene.depth, 10), input.type).setTo(0, scene.depth == 1150);
        return resized(withHoles, size, INTER_NEAREST);
    }
    Mat image = input.content == Content::otherPhoto ? otherScene.picture.clone() : scene.picture.clone();
    if (CV_MAT_CN(input.type) == 1)
        cvtColor(image, image, COLOR_BGR2GRAY);
    const int sampleDepth = CV_MAT_DEPTH(input.type);
    return resized(converted(image, sampleDepth, whiteLevel(sampleDepth) / 255), size, INTER_NEAREST);
}

Mat_<float> makeWeights(int rowCount, int columnCount, double limit)
{
    Mat_<float> weights(rowCount, columnCount);
    RNG(1).fill(weights, RNG::UNIFORM, -limit, limit);
    return weights;
}

Ptr<SVLRM> createPointwiseSvlrm(const char* architecture, const char* task, int inputCount, int outputCount, int device)
{
    const std::string manifest =
        format(R"({"kind": "svlrm", "architecture": "%s", "task": "%s", "margin": 16})", architecture, task);
    return SVLRM::createFromBuffer(encodeModel(manifest, pointwiseOnnx(makeWeights(outputCount, inputCount + 1, 0.05))),
                                   device);
}

void addGuidedFilterCases(std::vector<CallCase>& cases)
{
    const auto add = [&](const char* name, const std::vector<Input>& inputs, int outputType,
                         void (*call)(Arrays, OutputArray, int)) {
        cases.push_back({name, inputs, outputType, [call](int device) { return std::bind_back(call, device); }});
    };
    add("guidedFilter, gray, r = 8", {gray}, CV_8UC1, [](Arrays in, OutputArray dst, int device) {
        dg::guidedFilter(in[0], in[0], dst, 8, 650, -1, 1, noArray(), device);
    });
    for (const int radius : {8, 32, 64})
        cases.push_back({format("guidedFilter, r = %d", radius), {photo}, CV_8UC3, [=](int device) -> Function {
                             return [=](Arrays in, OutputArray dst) {
                                 dg::guidedFilter(in[0], in[0], dst, radius, 650, -1, 1, noArray(), device);
                             };
                         }});
    add("guidedFilter, another source, r = 8", {photo, otherPhoto}, CV_8UC3,
        [](Arrays in, OutputArray dst, int device) {
            dg::guidedFilter(in[0], in[1], dst, 8, 650, -1, 1, noArray(), device);
        });
    add("guidedFilter, 32F, r = 8", {floatPhoto}, CV_32FC3, [](Arrays in, OutputArray dst, int device) {
        dg::guidedFilter(in[0], in[0], dst, 8, 0.01, -1, 1, noArray(), device);
    });
    add("guidedFilter, masked depth, r = 8", {photo, depth, mask}, CV_16UC1,
        [](Arrays in, OutputArray dst, int device) {
            dg::guidedFilter(in[0], in[1], dst, 8, 650, -1, 1, in[2], device);
        });
    add("guidedFilter, masked depth, scale 1/4", {photo, depth, mask}, CV_16UC1,
        [](Arrays in, OutputArray dst, int device) {
            dg::guidedFilter(in[0], in[1], dst, 2, 650, -1, 0.25, in[2], device);
        });
    add("createGuidedFilter and filter, r = 8", {photo, otherPhoto}, CV_8UC3,
        [](Arrays in, OutputArray dst, int device) {
            dg::createGuidedFilter(in[0], 8, 650, 1, device)->filter(in[1], dst);
        });
    add("fastGuidedFilter, r = 16, subsample 4", {photo}, CV_8UC3, [](Arrays in, OutputArray dst, int device) {
        dg::fastGuidedFilter(in[0], in[0], dst, 16, 650, 4, -1, device);
    });
    add("guidedUpsample, ratio 8", {photo, lowResDepth}, CV_16UC1, [](Arrays in, OutputArray dst, int device) {
        dg::guidedUpsample(in[0], in[1], dst, 1, 650, noArray(), noArray(), device);
    });
    add("guidedLayer, r = 8", {photo}, CV_8UC3, [](Arrays in, OutputArray dst, int device) {
        dg::guidedLayer(in[0], in[0], dst, 8, 650, -1, noArray(), device);
    });
}

void addOperatorCases(std::vector<CallCase>& cases)
{
    const auto add = [&](const char* name, const auto& createFilter) {
        cases.push_back({name, {photo}, CV_8UC3, [=](int device) -> Function {
                             return [filter = createFilter(device)](Arrays in, OutputArray dst) {
                                 filter->apply(in[0], dst);
                             };
                         }});
    };
    add("apply, l0_smooth", [](int device) { return DeepGuidedFilter::create("l0_smooth", device); });
    add("apply, stream of detail",
        [](int device) { return DeepGuidedFilter::create("detail", device)->createStream(); });
    add("apply, paper with 3x3 guidance",
        [](int device) { return DeepGuidedFilter::createFromBuffer(encodePaperOperator(3), device); });
}

void addRefinerCases(std::vector<CallCase>& cases)
{
    const auto add = [&](const std::string& model, const Input& prediction, bool hasLabelOutput) {
        const auto create = [=](int device) -> Function {
            return [=, refiner = DeepGuidedFilter::create(model, device)](Arrays in, OutputArray dst) {
                hasLabelOutput ? refiner->refineLabels(in[0], in[1], dst) : refiner->refine(in[0], in[1], dst);
            };
        };
        cases.push_back({(hasLabelOutput ? "refineLabels, " : "refine, ") + model,
                         {photo, prediction},
                         hasLabelOutput ? CV_8UC1 : prediction.type,
                         create,
                         hasLabelOutput});
    };
    add("refine_saliency", lowResMask, false);
    add("refine_depth", {Content::depth, CV_32FC1, 16}, false);
    add("layer_saliency", lowResMask, false);
    add("refine_segmentation", lowResScores, true);
    add("layer_segmentation", lowResScores, true);
}

void addSvlrmCases(std::vector<CallCase>& cases, SvlrmNetworks networks)
{
    const auto add = [&](const std::string& name, const std::vector<Input>& inputs, const auto& createModel) {
        cases.push_back({"SVLRM, " + name, inputs, inputs.back().type, [=](int device) -> Function {
                             return [model = createModel(device)](Arrays in, OutputArray dst) {
                                 model->filter(in.size() > 1 ? in[0] : _InputArray(), in.back(), dst);
                             };
                         }});
    };
    const auto addCells = [&](const char* name, const std::vector<Input>& inputs, const char* task, int inputCount,
                              int outputCount) {
        add(name, inputs, [=](int device) {
            return networks == SvlrmNetworks::shipped
                       ? SVLRM::create(name, device)
                       : createPointwiseSvlrm("cells", task, inputCount, outputCount, device);
        });
    };
    addCells("depth_upsample", {photo, lowResDepth}, "depth", 88, 32);
    addCells("depth_restore", {photo, depth}, "depth", 88, 32);
    addCells("denoise", {photo}, "photo", 13, 24);
    addCells("scale_aware", {photo}, "texture", 14, 24);
    addCells("flash_deblur", {photo, otherPhoto}, "flash", 26, 24);
    if (networks == SvlrmNetworks::pointwise)
        add("paper", {photo, lowResDepth},
            [](int device) { return createPointwiseSvlrm("paper", "depth", 2, 2, device); });
    add("closed_form", {gray}, [](int device) { return SVLRM::create("closed_form", device); });
    add("tv", {gray}, [=](int device) {
        const Ptr<SVLRM> model = SVLRM::create("tv", device);
        if (networks == SvlrmNetworks::pointwise)
            model->setIterations(3);
        return model;
    });
    cases.push_back({"SVLRM coefficients, closed_form", {gray}, CV_32FC1, [](int device) -> Function {
                         return [model = SVLRM::create("closed_form", device)](Arrays in, OutputArray dst) {
                             model->coefficients(noArray(), in[0], dst, noArray());
                         };
                     }});
}

} // namespace

std::vector<Mat> CallCase::makeInputs(Size size) const
{
    std::vector<Mat> images(inputs.size());
    std::ranges::transform(inputs, images.begin(), [&](const Input& input) { return makeInput(input, size); });
    return images;
}

Mat CallCase::runOnMats(const Function& function, const std::vector<Mat>& inputs)
{
    Mat output;
    function({inputs.begin(), inputs.end()}, output);
    return output;
}

double CallCase::measureError(const Mat& actual, const Mat& expected) const
{
    // Rounding may change the winner where two classes tie, so 1 label in 10,000 may differ.
    if (hasLabelOutput)
        return countNonZero(actual != expected) / (1 + 1e-4 * static_cast<double>(expected.total()));
    // One integer level for rounding, and 1e-4 of the maximum for the order of single-precision sums.
    return largestDifference(actual, expected) /
           ((expected.depth() != CV_32F) + 1e-4 * norm(expected, NORM_INF) + 1e-9);
}

std::vector<CallCase> listCallCases(SvlrmNetworks networks)
{
    std::vector<CallCase> cases;
    addGuidedFilterCases(cases);
    addOperatorCases(cases);
    addRefinerCases(cases);
    addSvlrmCases(cases, networks);
    return cases;
}

std::vector<Size> listLaunchSizes()
{
    return {{1, 1}, {640, 480}, {1920, 1080}, {3840, 2160}, {7680, 4320}, {1 << 20, 1}, {1, 1 << 20}};
}

std::vector<uchar> encodePaperOperator(int guidanceKernelSize)
{
    constexpr int unitCount = 16;
    std::string manifest = R"({"kind": "operator", "architecture": "paper", "short_side": 64)";
    if (guidanceKernelSize > 0)
    {
        const auto makeArray = [](int count) { return jsonNumbers(makeWeights(count, 1, 0.3)); };
        manifest += format(R"(, "guidance": {"kernel_size": %d, "passthrough": 1, "norm_eps": 0.001, "leak": 0.2)",
                           guidanceKernelSize) +
                    ", \"hidden_weights\": " + makeArray(unitCount * 3 * guidanceKernelSize * guidanceKernelSize) +
                    ", \"norm_gains\": " + makeArray(unitCount) + ", \"norm_biases\": " + makeArray(unitCount) +
                    ", \"output_weights\": " + makeArray(3 * unitCount) + ", \"output_biases\": [0.4, 0.4, 0.4]}";
    }
    Mat_<float> weights = makeWeights(6, 4, 0.1);
    weights.col(3) += 0.4;
    return encodeModel(manifest + "}", pointwiseOnnx(weights));
}

} // namespace opencv_test
