// SVLRM and the refiners beside their peers.
#include "bench.hpp"

#include <opencv2/dnn.hpp>
#include <opencv2/ximgproc.hpp>

namespace bench {
namespace {

/// The twelve layers of Pan et al., with random weights.
dnn::Net paperNet()
{
    dnn::Net net;
    for (int layer = 0; layer < 12; ++layer)
    {
        const int inputs = layer == 0 ? 2 : 64, outputs = layer == 11 ? 2 : 64;
        dnn::LayerParams convolution, activation;
        convolution.set("kernel_size", 3);
        convolution.set("pad", 1);
        convolution.set("num_output", outputs);
        convolution.blobs = {Mat(std::vector<int>{outputs, inputs, 3, 3}, CV_32F), Mat::zeros(1, outputs, CV_32F)};
        randn(convolution.blobs[0], 0, std::sqrt(2.0 / 9 / inputs));
        net.addLayerToPrev(format("conv%d", layer), "Convolution", convolution);
        if (layer < 11)
            net.addLayerToPrev(format("relu%d", layer), "ReLU", activation);
    }
    return net;
}

} // namespace

void jointTable()
{
    heading("SVLRM at 640x480, the whole call beside the paper's net alone",
            {"Model", "Source", "Ours, ms", "Paper's net on one plane, ms", "Speed-up"});
    const Mat guide = photo(vga), grey = photo(vga, CV_8U), small = smoothMap(vga / 8, CV_16U);
    Mat holed = smoothMap(vga, CV_16U), blob(std::vector<int>{1, 2, vga.height, vga.width}, CV_32F), result;
    holed.setTo(0, grey < 40);
    randu(blob, 0, 1);
    dnn::Net paper = paperNet();
    std::vector<Work> contenders{[&] {
        paper.setInput(blob);
        paper.forward();
    }};
    const std::vector<std::tuple<const char*, const char*, Mat>> rows{{"depth_upsample", "16U, x8", small},
                                                                      {"depth_restore", "16U with holes", holed},
                                                                      {"denoise", "8UC1", grey},
                                                                      {"denoise", "8UC3", guide},
                                                                      {"scale_aware", "8UC3", guide},
                                                                      {"flash_deblur", "8UC3", guide},
                                                                      {"closed_form", "8UC1", grey},
                                                                      {"tv", "8UC1", grey}};
    for (const auto& [name, what, source] : rows)
        contenders.emplace_back([&, model = SVLRM::create(name), src = source] { model->filter(guide, src, result); });
    const std::vector<double> ms = millisecondsInTurn(contenders);
    for (size_t i = 0; i < rows.size(); ++i)
        std::printf("| %s | %s | %.1f | %.0f | %.1fx |\n", std::get<0>(rows[i]), std::get<1>(rows[i]), ms[i + 1], ms[0],
                    ms[0] / ms[i + 1]);
}

void refineTable()
{
    heading("Refining to 1080p beside cv::resize and ximgproc::guidedFilter for each channel",
            {"Model", "Prediction", "Ours, ms", "Peer, ms", "Speed-up"});
    const Mat picture = photo(fullHd);
    const auto row = [&](const char* model, const char* what, const Mat& prediction) {
        const Ptr<DeepGuidedFilter> refiner = DeepGuidedFilter::create(model);
        std::vector<Mat> planes;
        split(prediction, planes);
        Mat result, large, filtered;
        const auto ms = millisecondsInTurn({[&] {
                                                planes.size() > 1 ? refiner->refineLabels(picture, prediction, result)
                                                                  : refiner->refine(picture, prediction, result);
                                            },
                                            [&] {
                                                for (const Mat& plane : planes)
                                                {
                                                    resize(plane, large, picture.size());
                                                    ximgproc::guidedFilter(picture, large, filtered, 8, 650);
                                                }
                                            }});
        std::printf("| %s | %s | %.1f | %.0f | %.1fx |\n", model, what, ms[0], ms[1], ms[1] / ms[0]);
    };
    row("refine_saliency", "256x256, 8U", smoothMap({256, 256}, CV_8U));
    row("refine_depth", "256x256, 32F", smoothMap({256, 256}, CV_32F));
    row("layer_saliency", "256x256, 8U", smoothMap({256, 256}, CV_8U));
    row("refine_segmentation", "256x256, 21 classes", classScores(21, {256, 256}));
}

} // namespace bench
