// Every public call and every subcommand, at each size and type.
#include "bench.hpp"

#include <filesystem>

namespace bench {
namespace {

const std::vector<Size> sizes{{64, 64}, vga, ultraHd, fiftyMegapixels};
constexpr int types[] = {CV_8UC3, CV_8UC1, CV_8UC4, CV_16UC1, CV_16UC3, CV_16UC4, CV_32FC1, CV_32FC3, CV_32FC4};

/// What a call needs besides the picture.
struct Inputs
{
    Mat picture, small, depth, mask, scores;
    double eps;
};

struct Call
{
    std::string name, model;
    bool slow; ///< a net runs at full size, so from 4K up fewer types are timed
    std::function<void(const Ptr<Algorithm>&, const Inputs&, Mat&)> run;
};

std::vector<Call> calls()
{
    const auto deep = [](const Ptr<Algorithm>& model) { return model.dynamicCast<DeepGuidedFilter>(); };
    const auto joint = [](const Ptr<Algorithm>& model) { return model.dynamicCast<SVLRM>(); };
    using Model = const Ptr<Algorithm>&;
    using In = const Inputs&;
    return {
        {"apply", "l0_smooth", false, [=](Model m, In in, Mat& out) { deep(m)->apply(in.picture, out); }},
        {"guidedFilter", "", false,
         [](Model, In in, Mat& out) { dg::guidedFilter(in.picture, in.picture, out, 8, in.eps); }},
        {"fastGuidedFilter", "", false,
         [](Model, In in, Mat& out) { dg::fastGuidedFilter(in.picture, in.picture, out, 16, in.eps, 4); }},
        {"guidedUpsample", "", false,
         [](Model, In in, Mat& out) { dg::guidedUpsample(in.picture, in.small, out, 1, in.eps); }},
        {"guidedLayer", "", false,
         [](Model, In in, Mat& out) { dg::guidedLayer(in.picture, in.picture, out, 8, in.eps); }},
        {"refine", "refine_saliency", false,
         [=](Model m, In in, Mat& out) { deep(m)->refine(in.picture, in.mask, out); }},
        {"refineLabels", "refine_segmentation", false,
         [=](Model m, In in, Mat& out) { deep(m)->refineLabels(in.picture, in.scores, out); }},
        {"filter", "depth_upsample", true,
         [=](Model m, In in, Mat& out) { joint(m)->filter(in.picture, in.depth, out); }},
        {"filter", "denoise", true, [=](Model m, In in, Mat& out) { joint(m)->filter(noArray(), in.picture, out); }},
        {"coefficients", "closed_form", true,
         [=](Model m, In in, Mat& out) { joint(m)->coefficients(noArray(), in.picture, out, noArray()); }}};
}

Ptr<Algorithm> created(const std::string& model)
{
    if (model.empty())
        return nullptr;
    if (dg::describeModel(model).kind == "svlrm")
        return SVLRM::create(model);
    return DeepGuidedFilter::create(model);
}

/// The median of warm calls; or the first call's time if that is so long that warming makes no difference.
double steadyMilliseconds(const Work& work, double first)
{
    return first > 2500 ? first : first > 40 ? millisecondsOnce(work) : millisecondsInTurn({work}, 1)[0];
}

} // namespace

void everyCallTable()
{
    heading("create, ms", {"Model", "ms"});
    for (const String& model : dg::builtInModels())
    {
        const bool joint = dg::describeModel(model).kind == "svlrm";
        const Work create = [&] { joint ? void(SVLRM::create(model)) : void(DeepGuidedFilter::create(model)); };
        std::printf("| %s | %.1f |\n", model.c_str(), millisecondsInTurn({create}, 1)[0]);
    }

    std::vector<std::string> columns{"Size", "Call", "First call"};
    for (const int type : types)
        columns.push_back(typeToString(type).substr(3));
    columns.emplace_back("Worst per byte, over 8UC3");
    heading("Every call, ms", columns);
    for (const Size size : sizes)
    {
        const std::vector<Call> all = calls();
        std::vector<std::string> rows(all.size());
        std::vector<double> usual(all.size()), worst(all.size());
        for (const int type : types)
        {
            const int depth = CV_MAT_DEPTH(type);
            const Inputs in{
                photo(size, type),          smoothMap(size / 8, type),
                smoothMap(size / 8, depth), smoothMap({256, 256}, depth),
                classScores(21, {64, 64}),  std::pow(depth == CV_8U ? 25.5 : depth == CV_16U ? 6553.5 : 0.1, 2)};
            for (size_t i = 0; i < all.size(); ++i)
            {
                if (all[i].slow && type != CV_8UC3 && size.area() > ultraHd.area())
                {
                    rows[i] += " |";
                    continue;
                }
                const Ptr<Algorithm> model = created(all[i].model);
                Mat result;
                const Work work = [&] { all[i].run(model, in, result); };
                const double first = millisecondsOnce(work), ms = steadyMilliseconds(work, first);
                if (type == CV_8UC3)
                {
                    usual[i] = ms / 3;
                    rows[i] = format(" %.*f |", first < 10 ? 2 : 0, first);
                }
                worst[i] = std::max(worst[i], ms / CV_ELEM_SIZE(type) / usual[i]);
                rows[i] += format(" %.*f |", ms < 10 ? 2 : 0, ms);
            }
        }
        for (size_t i = 0; i < all.size(); ++i)
            std::printf("| %s | %s %s |%s %.1f |\n", nameOf(size).c_str(), all[i].name.c_str(), all[i].model.c_str(),
                        rows[i].c_str(), worst[i]);
    }
}

void commandTable()
{
    namespace fs = std::filesystem;
    const fs::path folder = tempfile(), bin = fs::read_symlink("/proc/self/exe").parent_path();
    fs::create_directories(folder);
    const auto running = [&](const std::string& line) -> Work {
        return [=] {
            // NOLINTNEXTLINE(bugprone-command-processor): the command is started as users start it
            CV_Assert(std::system(("cd '" + folder.string() + "' && '" + bin.string() + "'/" + line).c_str()) == 0);
        };
    };
    heading("Whole processes, on JPEG photos, ms",
            {"Size", "imread and imwrite", "enhance", "Ratio", "filter", "refine", "upsample", "restore"});
    for (const Size size : {sizes[0], vga, ultraHd, Size(4032, 3024), fiftyMegapixels})
    {
        imwrite(folder / "a.jpg", photo(size));
        imwrite(folder / "depth.png", smoothMap(size / 8, CV_16U));
        imwrite(folder / "mask.png", smoothMap({256, 256}, CV_8U));
        const auto ms = millisecondsInTurn(
            {running("deepguided_bare_copy a.jpg b.jpg"), running("deepguided enhance a.jpg -o b.jpg")});
        std::printf("| %s | %.0f | %.0f | %.2f |", nameOf(size).c_str(), ms[0], ms[1], ms[1] / ms[0]);
        for (const char* line : {"filter a.jpg -o b.jpg", "refine a.jpg -p mask.png -o b.png",
                                 "upsample depth.png -g a.jpg -o b.png", "restore a.jpg -o b.jpg"})
            std::printf(" %.0f |", millisecondsOnce(running(std::string("deepguided ") + line)));
        std::printf("\n");
    }
    fs::remove_all(folder);
}

} // namespace bench
