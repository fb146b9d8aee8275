// Prints the speed and memory tables, as Markdown, each beside its peer in the same run.
#include "bench.hpp"

#include <opencv2/ximgproc.hpp>

#include <operators.hpp>

#include <fstream>
#include <malloc.h>
#include <map>

namespace bench {
namespace {

void timeOperator(const std::string& model, Size size, int type)
{
    const Ptr<DeepGuidedFilter> filter = DeepGuidedFilter::create(model);
    const Mat picture = photo(size, type);
    Mat result;
    const auto ms = millisecondsInTurn({[&] { filter->apply(picture, result); }, [&] { picture.copyTo(result); }});
    std::printf("| %s | %s | %s | %.2f | %.2f | %.1f |\n", model.c_str(), nameOf(size).c_str(),
                typeToString(type).c_str(), ms[0], ms[1], ms[0] / ms[1]);
}

void operatorTable(const std::vector<String>& models)
{
    heading("Operators beside copying the frame", {"Model", "Size", "Type", "apply, ms", "copyTo, ms", "Copies"});
    for (const String& model : models)
        timeOperator(model, ultraHd, CV_8UC3);
    for (const Size size : {Size(64, 64), vga, fullHd, Size(4031, 3023), Size(6000, 4000), fiftyMegapixels})
        timeOperator(models[0], size, CV_8UC3);
    for (int type : {CV_8UC1, CV_8UC4, CV_16UC1, CV_16UC3, CV_16UC4, CV_32FC1, CV_32FC3, CV_32FC4})
        timeOperator(models[0], ultraHd, type);
}

void exactTable()
{
    heading("Operators beside the exact ones, 1536x1024",
            {"Model", "create, ms", "First apply, ms", "apply, ms", "Exact, ms", "Speed-up"});
    const Mat picture = photo({1536, 1024}), reference = photo(vga, CV_8U);
    const std::map<std::string, Work> exact{{"l0_smooth", [&] { operators::l0Smooth(picture); }},
                                            {"detail", [&] { operators::enhanceDetail(picture); }},
                                            {"style", [&] { operators::transferStyle(picture, reference); }},
                                            {"dehaze", [&] { operators::dehaze(picture); }}};
    for (const String& model : dg::builtInModels())
        if (exact.contains(model))
        {
            Ptr<DeepGuidedFilter> filter;
            Mat result;
            const Work apply = [&] { filter->apply(picture, result); };
            const double create = millisecondsOnce([&] { filter = DeepGuidedFilter::create(model); });
            const double first = millisecondsOnce(apply), ours = millisecondsInTurn({apply})[0];
            const double theirs = millisecondsOnce(exact.at(model));
            std::printf("| %s | %.1f | %.1f | %.2f | %.0f | %.0fx |\n", model.c_str(), create, first, ours, theirs,
                        theirs / ours);
        }
}

/// A guide and a different source, with an eps of a tenth of the range, squared.
struct Pair
{
    Pair(Size size, int depth, int guides, int sources)
        : guide(photo(size, CV_MAKETYPE(depth, guides))), source(photo(size, CV_MAKETYPE(depth, sources))),
          eps(depth == CV_8U ? 650 : 0.01),
          name(format("%s | %s | %s/%s", nameOf(size).c_str(), depth == CV_8U ? "8U" : "32F",
                      guides == 1 ? "grey" : "colour", sources == 1 ? "grey" : "colour"))
    {}

    Work ours(int radius)
    {
        return [this, radius] { dg::guidedFilter(guide, source, result, radius, eps); };
    }

    Mat guide, source, result;
    double eps;
    std::string name;
};

template <typename Row>
void forEachPair(const std::vector<Size>& sizes, const Row& row)
{
    for (const Size size : sizes)
        for (int depth : {CV_8U, CV_32F})
            for (const auto& [guides, sources] : {std::pair{1, 1}, {3, 1}, {3, 3}})
            {
                Pair pair(size, depth, guides, sources);
                std::printf("| %s |", pair.name.c_str());
                row(pair);
                std::printf("\n");
            }
}

void guidedTable()
{
    heading("guidedFilter beside ximgproc: our ms, and the speed-up",
            {"Size", "Depth", "Guide/source", "r = 2", "r = 8", "r = 32"});
    double logSum = 0, worst = HUGE_VAL;
    int cells = 0;
    forEachPair({vga, Size(1001, 777), fullHd, ultraHd}, [&](Pair& p) {
        for (int radius : {2, 8, 32})
        {
            const auto ms = millisecondsInTurn(
                {p.ours(radius), [&] { ximgproc::guidedFilter(p.guide, p.source, p.result, radius, p.eps); }});
            std::printf(" %.2f, %.0fx |", ms[0], ms[1] / ms[0]);
            logSum += std::log(ms[1] / ms[0]);
            worst = std::min(worst, ms[1] / ms[0]);
            ++cells;
        }
    });
    std::printf("\nGeometric mean %.1fx; least %.1fx.\n", std::exp(logSum / cells), worst);
}

void variantTable()
{
    heading("guidedFilter's other paths, ms",
            {"Size", "Depth", "Guide/source", "r = 8", "r = 64", "Ratio", "Guide on itself", "Tiny eps", "Masked"});
    forEachPair({ultraHd}, [](Pair& p) {
        const Mat mask = photo(p.guide.size(), CV_8U) > 20;
        const auto ms =
            millisecondsInTurn({p.ours(8), p.ours(64), [&] { dg::guidedFilter(p.guide, p.guide, p.result, 8, p.eps); },
                                [&] { dg::guidedFilter(p.guide, p.source, p.result, 8, p.eps * 1e-6); },
                                [&] { dg::guidedFilter(p.guide, p.source, p.result, 8, p.eps, -1, 1, mask); }});
        std::printf(" %.1f | %.1f | %.2f | %.1f | %.1f | %.1f |", ms[0], ms[1], ms[1] / ms[0], ms[2], ms[3], ms[4]);
    });
}

void printOutlierTable()
{
    heading("guidedFilter on a 1920x1080 float plane under an 8UC3 guide, ms",
            {"Radius", "Plain", "Masked", "One sample of 1e20"});
    const Mat guide = photo(fullHd), source = photo(fullHd, CV_32F), mask = source > 0.1;
    Mat withOutlier = source.clone(), result;
    withOutlier.at<float>(5, 5) = 1e20f;
    for (const int radius : {8, 64})
    {
        const auto ms = millisecondsInTurn({[&] { dg::guidedFilter(guide, source, result, radius, 650); },
                                            [&] { dg::guidedFilter(guide, source, result, radius, 650, -1, 1, mask); },
                                            [&] { dg::guidedFilter(guide, withOutlier, result, radius, 650); }});
        std::printf("| %d | %.0f | %.0f | %.0f |\n", radius, ms[0], ms[1], ms[2]);
    }
}

void fastTable()
{
    heading("fastGuidedFilter, r = 16 and subsample 4, beside ximgproc's scale = 0.25",
            {"Size", "Depth", "Guide/source", "Ours, ms", "ximgproc, ms", "Speed-up"});
    forEachPair({vga, fullHd, ultraHd}, [](Pair& p) {
        const Work ours = [&] { dg::fastGuidedFilter(p.guide, p.source, p.result, 16, p.eps, 4); };
#if CV_VERSION_MAJOR > 4 || CV_VERSION_MINOR >= 10
        const auto ms = millisecondsInTurn(
            {ours, [&] { ximgproc::guidedFilter(p.guide, p.source, p.result, 4, p.eps, -1, 0.25); }});
        std::printf(" %.2f | %.1f | %.1fx |", ms[0], ms[1], ms[1] / ms[0]);
#else
        std::printf(" %.2f | needs OpenCV 4.10 | |", millisecondsInTurn({ours})[0]);
#endif
    });
}

/// How far the work raises the resident set above where it starts.
double extraMegabytes(const Work& work)
{
    const auto peak = [] {
        std::ifstream status("/proc/self/status");
        std::string word;
        while (status >> word && word != "VmHWM:")
            ;
        double kilobytes = 0;
        status >> kilobytes;
        return kilobytes * 1024 / 1e6;
    };
    malloc_trim(0);
    std::ofstream("/proc/self/clear_refs") << 5; // resets the peak
    const double before = peak();
    work();
    return peak() - before;
}

void memoryTable(const std::string& model)
{
    heading("Extra memory, 8UC3", {"Call", "Megapixels", "MB"});
    const Mat large = photo({12248, 8165}), smaller = large(Rect(0, 0, 8000, 6000));
    Mat result = large.clone(), part = result(Rect({}, smaller.size()));
    std::printf("| create and apply, %s | 100 | %.1f |\n", model.c_str(),
                extraMegabytes([&] { DeepGuidedFilter::create(model)->apply(large, result); }));
    const Mat source = smaller.clone();
    std::printf("| guidedFilter, r = 32 | 48 | %.1f |\n",
                extraMegabytes([&] { dg::guidedFilter(smaller, source, part, 32, 650); }));
    std::printf("| fastGuidedFilter, r = 32, subsample 4 | 48 | %.1f |\n",
                extraMegabytes([&] { dg::fastGuidedFilter(smaller, source, part, 32, 650, 4); }));
    const Mat depth = smoothMap(smaller.size(), CV_16U), scores = classScores(21, {256, 256}), frame = photo(ultraHd);
    Mat restored = depth.clone(), labels = photo(ultraHd, CV_8U);
    std::printf("| SVLRM, depth_restore | 48 | %.0f |\n",
                extraMegabytes([&] { SVLRM::create("depth_restore")->filter(smaller, depth, restored); }));
    std::printf("| SVLRM, denoise | 48 | %.0f |\n",
                extraMegabytes([&] { SVLRM::create("denoise")->filter(noArray(), smaller, part); }));
    for (const char* name : {"refine_segmentation", "layer_segmentation"})
        std::printf("| refineLabels, 21 classes, %s | 8 | %.0f |\n", name,
                    extraMegabytes([&] { DeepGuidedFilter::create(name)->refineLabels(frame, scores, labels); }));
}

} // namespace
} // namespace bench

int main(int argc, char** argv)
{
    using namespace bench;
    std::string model;
    const auto operators = [&] {
        return model.empty() ? std::vector<String>{"l0_smooth", "detail", "style", "dehaze", "retouch"}
                             : std::vector{model};
    };
    return report::run(argc, argv, "Times deepguided beside its peers.",
                       {{"operators", [&] { operatorTable(operators()); }},
                        {"exact", exactTable},
                        {"guided", guidedTable},
                        {"variants", variantTable},
                        {"outliers", printOutlierTable},
                        {"fast", fastTable},
                        {"joint", jointTable},
                        {"refine", refineTable},
                        {"memory", [&] { memoryTable(operators()[0]); }},
                        {"calls", everyCallTable},
                        {"commands", commandTable}},
                       {{"--model", "An operator to time in place of the built-in ones", &model}});
}
