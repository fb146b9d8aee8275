// The subcommands, apart from the parsing of their options. Each `run` gives the number of files that failed.
#pragma once

#include "batch.hpp"

#include <optional>

namespace cli {

struct Command
{
    BatchOptions batch;
    int device = 0; ///< a cv::deepguided::Device
};

struct Enhance : Command
{
    int run();

    std::string model = "l0_smooth";
    double strength = 1;
};

struct GuidedFilter : Command
{
    int run();

    std::string guide, confidence;
    int radius = 8, subsample = 1;
    std::optional<double> eps;
    bool depth = false;
};

/// `upsample` and `restore`, of which the first takes only depth maps.
struct JointFilter : Command
{
    int run();

    std::string model, guide, confidence, alpha, beta, preview;
    std::optional<double> maxHoleDistance, scale, mu, eta;
    bool upsampling = false, keepZeros = false;
};

struct Refine : Command
{
    enum class Product
    {
        mask,
        overlay,
        cutout,
        depth
    };

    int run();

    std::string model, prediction, backbone, outputName;
    Product product = Product::mask;
    bool labels = false, sigmoid = false, bgr = false;
    std::vector<int> size{256, 256};
    std::vector<double> mean{0.485, 0.456, 0.406}, deviation{0.229, 0.224, 0.225};
    std::optional<int> radius;
    std::optional<double> eps;
};

/// Prints a line for each; without names, for the built-in ones.
void listModels(const std::vector<std::string>& names);

} // namespace cli
