// The deepguided command's options.
#include "commands.hpp"

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/deepguided.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <iostream>

namespace cli {
namespace {

namespace dg = cv::deepguided;

/// An option that takes one of some words, the first by default.
template <typename Value>
void addChoice(CLI::App& app, const char* name, Value& value, const std::vector<std::string>& words, const char* help)
{
    const auto choose = [&value, words](const std::string& word) {
        value = static_cast<Value>(std::ranges::find(words, word) - words.begin());
    };
    app.add_option_function<std::string>(name, choose, help)->check(CLI::IsMember(words))->default_str(words[0]);
}

template <typename Subcommand>
CLI::App& add(CLI::App& parent, const char* name, const char* help, Subcommand& command, int& failures)
{
    CLI::App& app = *parent.add_subcommand(name, help);
    app.add_option("inputs", command.batch.inputs, "Files, or folders of them")->required();
    app.add_option("-o,--output", command.batch.output, "A file for one input, otherwise a folder")->required();
    app.add_flag("--compare", command.batch.compare, "Write before and after side by side");
    app.add_flag("--overwrite", command.batch.overwriteInputs, "Allow a result to replace an input");
    addChoice(app, "--device", command.device, {"cpu", "cuda", "opencl"}, "Where the kernels run");
    app.callback([&] {
        dg::describeDevice(command.device); // one error for a missing device, not one for each file
        failures = command.run();
    });
    return app;
}

constexpr char modelHelp[] = "A name from `deepguided models`, or a .dgm file";
constexpr char guideHelp[] = "The guide, or a folder of guides named as the inputs are";
constexpr char confidenceHelp[] = "A grey picture of weights, or a folder of them; black pixels are filled in";

void describe(CLI::App& app, Enhance& command)
{
    app.add_option("-m,--model", command.model, modelHelp)->capture_default_str();
    app.add_option("-s,--strength", command.strength, "From 0, the input, to 1")->capture_default_str();
    app.footer("Examples:\n"
               "  deepguided enhance --model dehaze photo.jpg -o clear.jpg\n"
               "  deepguided enhance --model detail --strength 0.5 holiday/ -o crisp/\n"
               "  deepguided enhance --model style clip.mp4 -o noir.mp4    (the sound is not copied)");
}

void describe(CLI::App& app, GuidedFilter& command)
{
    app.add_option("-g,--guide", command.guide, std::string(guideHelp) + "; by default each picture guides itself");
    app.add_option("-r,--radius", command.radius, "Windows are 2 * radius + 1 pixels a side")
        ->check(CLI::NonNegativeNumber)
        ->capture_default_str();
    app.add_option("-e,--eps", command.eps, "In the guide's units squared; by default (a tenth of its range)^2");
    app.add_option("--subsample", command.subsample, "Fit on pictures this many times smaller")
        ->check(CLI::Range(1, 256))
        ->capture_default_str();
    auto* weights = app.add_option("--confidence", command.confidence, confidenceHelp);
    app.add_flag("--depth", command.depth, "The input is a depth map: zeros are holes, and values are never rescaled")
        ->excludes(weights);
    app.footer("Examples:\n"
               "  deepguided filter photo.jpg -o smooth.jpg --radius 8 --eps 400\n"
               "  deepguided filter depth.png --depth --guide colour.png -o filled.png");
}

void describe(CLI::App& app, JointFilter& command)
{
    const bool upsampling = command.upsampling;
    app.add_option("-m,--model", command.model,
                   upsampling ? modelHelp
                              : "By default denoise; with a guide, depth_restore for grey inputs and else flash_deblur")
        ->capture_default_str();
    app.add_option("-g,--guide", command.guide, guideHelp)->required(upsampling);
    app.add_option("--confidence", command.confidence, confidenceHelp);
    app.add_option("--max-hole", command.maxHoleDistance,
                   "Fill holes this far from data, in guide pixels (default 16)");
    app.add_flag("--keep-zeros", command.keepZeros, "Zero is a depth, not a hole");
    app.add_option("--preview", command.preview, "Also write the depth in colour, with holes black");
    app.add_option("--alpha", command.alpha, "Also write alpha, as floats (.tiff or .pfm)");
    app.add_option("--beta", command.beta, "Also write beta, as floats");
    app.add_option("--mu", command.mu, "For closed_form and tv: the weight of the prior on alpha (default 0.2)");
    app.add_option("--eta", command.eta, "The same for beta");
    if (!upsampling)
        app.add_option("--scale", command.scale,
                       "For scale_aware: the coarsest texture to remove, in pixels (default 10)");
    app.footer(upsampling ? "Examples:\n"
                            "  deepguided upsample small.png --guide colour.jpg -o depth.png --preview depth.jpg\n"
                            "  deepguided upsample noisy/ --guide colour/ --model depth_restore -o depth/"
                          : "Examples:\n"
                            "  deepguided restore noisy.png -o clean.png\n"
                            "  deepguided restore mosaic.jpg --model scale_aware --scale 12 -o structure.jpg\n"
                            "  deepguided restore shaken.jpg --guide flash.jpg -o sharp.jpg\n"
                            "  deepguided restore kinect.png --guide colour.png -o depth.png");
}

void describe(CLI::App& app, Refine& command)
{
    CLI::App& source = *app.add_option_group("Prediction");
    source.add_option("-p,--prediction", command.prediction, "A saved prediction, or a folder named as the inputs are");
    auto* backbone = source.add_option("-b,--backbone", command.backbone, "An ONNX network that makes it");
    source.require_option(1);
    addChoice(app, "-w,--write", command.product, {"mask", "overlay", "cutout", "depth"}, "What to write");
    app.add_flag("--labels", command.labels, "Each colour of the prediction, or each whole number, is a class");
    app.add_flag("--sigmoid", command.sigmoid, "The prediction is one channel of logits");
    app.add_option("-m,--model", command.model,
                   "By default refine_saliency, refine_segmentation or refine_depth, to suit");
    app.add_option("-r,--radius", command.radius, "Of the guided layer; by default the model's");
    app.add_option("-e,--eps", command.eps, "Of the guided layer, for a picture in 0..1; by default the model's");
    const auto addList = [&](const char* name, auto& values, int count, const char* help) {
        return app.add_option(name, values, help)
            ->expected(count)
            ->allow_extra_args(false)
            ->delimiter(',')
            ->capture_default_str()
            ->needs(backbone);
    };
    addList("--size", command.size, 2, "The backbone's width,height")->check(CLI::Range(1, 8192));
    addList("--mean", command.mean, 3, "Subtracted from its channels, which start in 0..1");
    addList("--std", command.deviation, 3, "They are then divided by this")->check(CLI::PositiveNumber);
    app.add_option("--output-name", command.outputName, "Which of its outputs to take, if it has several")
        ->needs(backbone);
    app.add_flag("--bgr", command.bgr, "It takes BGR, not RGB")->needs(backbone);
    app.footer("Examples:\n"
               "  deepguided refine photo.jpg --prediction mask.png --write cutout -o cutout.png\n"
               "  deepguided refine photo.jpg --prediction classes.png --labels -o sharp.png\n"
               "  deepguided refine photos/ --backbone midas.onnx --size 256,256 --write depth -o depth/");
}

} // namespace
} // namespace cli

int main(int argc, char** argv)
try
{
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT); // every failure is reported below
    CLI::App app("Guided filters, plain and learned.", "deepguided");
    app.set_version_flag("--version", DEEPGUIDED_VERSION);
    app.require_subcommand(1);
    app.footer("Example:\n  deepguided enhance --model l0_smooth photo.jpg -o smooth.jpg");

    int failures = 0;
    const auto offer = [&](const char* name, const char* help, auto& command) {
        cli::describe(cli::add(app, name, help, command, failures), command);
    };
    cli::Enhance enhance;
    cli::GuidedFilter filter;
    cli::JointFilter upsample, restore;
    cli::Refine refine;
    upsample.upsampling = true;
    upsample.model = "depth_upsample";
    offer("enhance", "Apply a learned operator to photos or videos", enhance);
    offer("filter", "Apply the guided filter", filter);
    offer("upsample", "Enlarge depth maps to their guides' size", upsample);
    offer("restore", "Remove noise, holes, texture or camera shake", restore);
    offer("refine", "Snap a network's coarse output to the edges of photos", refine);
    std::vector<std::string> names;
    CLI::App& models = *app.add_subcommand("models", "List the built-in models, or describe files");
    models.add_option("models", names, "Names or .dgm files");
    models.callback([&] { cli::listModels(names); });

    CLI11_PARSE(app, argc, argv);
    return failures > 0;
}
catch (const std::exception& error)
{
    std::cerr << "deepguided: " << cli::messageOf(error) << '\n';
    return 1;
}
