// Prints the shipped models' scores on the test sets, each beside its input's and its rivals'.
#include "quality.hpp"

#include <opencv2/ximgproc.hpp>

namespace quality {

std::map<std::string, Method> jointRivals(const std::vector<int>& radii, bool onlyGuided)
{
    std::map<std::string, Method> rivals;
    const auto add = [&](const std::string& name, const auto& filter) {
        rivals[name] = [filter](const Case& given) {
            Mat result;
            filter(given, result);
            return result;
        };
    };
    for (const int r : radii)
    {
        for (const double eps : {1.0, 30.0, 300.0})
            add(format("guided, r %d, eps %g", r, eps),
                [=](const Case& c, Mat& result) { ximgproc::guidedFilter(c.guide, c.input, result, r, eps); });
        if (onlyGuided)
            continue;
        for (const double colour : {12.0, 40.0})
            add(format("joint bilateral, sigmas %d and %g", r, colour), [=](const Case& c, Mat& result) {
                ximgproc::jointBilateralFilter(floats(c.guide), c.input, result, 4 * r + 1, colour, r);
            });
        for (const double colour : {4.0, 12.0})
            add(format("fast global smoother, lambda %d, sigma %g", 2 * r * r, colour),
                [=](const Case& c, Mat& result) {
                    ximgproc::fastGlobalSmootherFilter(c.guide, c.input, result, 2 * r * r, colour);
                });
    }
    return rivals;
}

} // namespace quality

int main(int argc, char** argv)
{
    using namespace quality;
    std::string data, imported, predictions, depthModel = "depth_upsample";
    return report::run(
        argc, argv, "Scores the shipped models.",
        {{"operators", [&] { operatorTable(data, imported); }},
         {"upsampling", [&] { upsamplingTables(data, depthModel); }},
         {"restoration", [&] { restorationTable(data); }},
         {"photos", [&] { photoTables(data); }},
         {"backbones", [&] { backboneTables(data, predictions); }},
         {"saliency", [&] { reducedSaliencyTable(data); }}},
        {{"--data", "The data folder", &data},
         {"--imported", "A folder with a folder of the authors' imported models per operator", &imported},
         {"--predictions", "What `deepguided-train backbones` wrote", &predictions},
         {"--depth-model", "A model to score in place of depth_upsample", &depthModel}});
}
