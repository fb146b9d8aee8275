// Depth upsampling and restoration.
#include "quality.hpp"

#include <opencv2/ximgproc.hpp>

namespace quality {
namespace {

/// Pillow's bicubic along the rows, transposed: Keys' kernel with a = -0.5, stretched when reducing.
Mat pillowPass(const Mat& rows, int length)
{
    const double ratio = 1.0 * rows.rows / length, stretch = std::max(ratio, 1.0);
    Mat result = Mat::zeros(length, rows.cols, CV_32F);
    for (int i = 0; i < length; ++i)
    {
        const double centre = (i + 0.5) * ratio - 0.5;
        double total = 0;
        for (int at = std::max(cvCeil(centre - 2 * stretch), 0); at < rows.rows && at < centre + 2 * stretch; ++at)
        {
            const double d = std::abs(at - centre) / stretch;
            const double weight = d < 1 ? (1.5 * d - 2.5) * d * d + 1 : ((2.5 - 0.5 * d) * d - 4) * d + 2;
            scaleAdd(rows.row(at), weight, result.row(i), result.row(i));
            total += weight;
        }
        result.row(i) /= total;
    }
    return result.t();
}

Mat pillowBicubic(const Mat& plane, Size size)
{
    return pillowPass(pillowPass(plane, size.height), size.width);
}

enum class Reduction
{
    bicubic,
    centre
};

Cases depthCases(const fs::path& folder, int ratio, Reduction reduction = Reduction::bicubic)
{
    Cases cases;
    for (const String& path : filesLike(folder / "*_rgb.*"))
    {
        const Mat depth = floats(imread(sibling(path, "_depth.png"), IMREAD_GRAYSCALE));
        const Size small(depth.cols / ratio, depth.rows / ratio);
        const Mat truth = depth(Rect({}, small * ratio)).clone();
        const Mat centres = truth(Rect(Point(ratio / 2, ratio / 2), truth.size() - Size(ratio / 2, ratio / 2)));
        Mat input(small, CV_32F);
        if (reduction == Reduction::bicubic)
            input = pillowBicubic(truth, small);
        else
            input.forEach<float>([&](float& v, const int* at) { v = centres.at<float>(at[0] * ratio, at[1] * ratio); });
        cases.push_back({imread(path)(Rect({}, truth.size())).clone(), input, truth});
    }
    return cases;
}

Cases enlarged(Cases cases)
{
    for (Case& given : cases)
        given.input = pillowBicubic(given.input, given.truth.size());
    return cases;
}

/// In these sets 0 is a depth like any other.
Ptr<SVLRM> withoutHoles(const std::string& name)
{
    Ptr<SVLRM> model = SVLRM::create(name);
    model->setZeroIsHole(false);
    return model;
}

Method filtering(const Ptr<SVLRM>& model)
{
    return [model](const Case& given) {
        Mat result;
        model->filter(given.guide, given.input, result);
        return Mat(min(max(result, 0.0), 255.0));
    };
}

/// Pixels in the middle half of a step of 20 levels or more, where the truth is not.
int floating(const Mat& result, const Mat& truth)
{
    Mat low, high;
    erode(truth, low, Mat::ones(7, 7, CV_8U));
    dilate(truth, high, Mat::ones(7, 7, CV_8U));
    const Mat step = high - low;
    const auto inMiddle = [&](const Mat& depth) { return Mat(abs(depth - (low + high) / 2) < step / 4); };
    return countNonZero((step >= 20) & inMiddle(result) & ~inMiddle(truth));
}

/// Across each true step of 20 levels or more, from two pixels before to two after: the change of the result, and the
/// part of it that is alpha times the change of the guide. Gives the sums for the regression of the part on the whole.
Vec2d guidedContrast(SVLRM& model, const Case& given)
{
    Mat_<float> alpha, beta, luma;
    model.coefficients(given.guide, given.input, alpha, beta, luma);
    const Mat_<float> result = alpha.mul(luma) + beta, truth = given.truth;
    Vec2d sums;
    for (int y = 2; y < truth.rows - 3; ++y)
        for (int x = 2; x < truth.cols - 3; ++x)
            for (const Point step : {Point(1, 0), Point(0, 1)})
                if (const Point at(x, y); std::abs(truth(at + step) - truth(at)) >= 20)
                {
                    double guided = 0;
                    for (Point p = at - step; p != at + 2 * step; p += step)
                        guided += (alpha(p) + alpha(p + step)) / 2 * (luma(p + step) - luma(p));
                    const double whole = result(at + 2 * step) - result(at - step);
                    sums += Vec2d(guided * whole, whole * whole);
                }
    return sums;
}

void guideTable(const fs::path& data, const Ptr<SVLRM>& model)
{
    heading("What the guide does at x8", {"Set", "RMSE", "With a flat guide", "Floating pixels, of bicubic's",
                                          "Share of edge contrast in alpha * guide"});
    for (const char* set : {"middlebury30", "lu6"})
    {
        Cases cases = depthCases(data / "depth" / set, 8);
        double ours = 0, bicubic = 0, error = 0;
        Vec2d contrast;
        for (Case& given : cases)
        {
            const Mat result = filtering(model)(given);
            error += rmse(result, given.truth) / static_cast<double>(cases.size());
            ours += floating(result, given.truth);
            bicubic += floating(pillowBicubic(given.input, given.truth.size()), given.truth);
            contrast += guidedContrast(*model, given);
            given.guide = Scalar::all(128);
        }
        std::printf("| %s | %.2f | %.2f | %.2f | %.2f |\n", set, error, score(cases, filtering(model)), ours / bicubic,
                    contrast[0] / contrast[1]);
    }
}

} // namespace

void upsamplingTables(const fs::path& data, const std::string& name)
{
    const Ptr<SVLRM> model = withoutHoles(name);
    heading("Depth upsampling: RMSE in 8-bit levels",
            {"Set", "Reduced by", "Ratio", "Bicubic", "Best of ximgproc", "Ours"});
    const auto row = [&](const char* set, Reduction reduction, int ratio) {
        const Cases cases = depthCases(data / "depth" / set, ratio, reduction), smooth = enlarged(cases);
        std::printf("| %s | %s | %d | %.2f | %s | %.2f |\n", set,
                    reduction == Reduction::bicubic ? "bicubic" : "a point", ratio, score(smooth, unchanged),
                    bestOf(smooth, jointRivals({ratio / 4, ratio / 2})).c_str(), score(cases, filtering(model)));
    };
    for (const Reduction reduction : {Reduction::bicubic, Reduction::centre})
        for (const char* set : {"middlebury30", "lu6"})
            for (const int ratio : {4, 8, 16})
                row(set, reduction, ratio);
    row("nyu_test", Reduction::bicubic, 8);
    guideTable(data, model);
}

void restorationTable(const fs::path& data)
{
    heading("Depth restoration on lu6, with noise of 8% of the range: RMSE in 8-bit levels",
            {"Ratio", "Input", "Best of ximgproc", "Ours"});
    for (const int ratio : {1, 4})
    {
        Cases cases = depthCases(data / "depth/lu6", ratio);
        RNG random(1);
        for (Case& given : cases)
            given.input = withNoise(given.input, 0.08 * 255, random);
        std::map<std::string, Method> rivals = jointRivals({2, 4, 6, 9});
        for (const int r : {3, 5, 8})
        {
            rivals[format("rolling guidance, sigma %d", r)] = [r](const Case& given) {
                Mat result;
                ximgproc::rollingGuidanceFilter(given.input, result, -1, 45, r);
                return result;
            };
            rivals[format("weighted median, r %d", 2 * r)] = [r](const Case& given) {
                Mat result;
                ximgproc::weightedMedianFilter(given.guide, given.input, result, 2 * r);
                return result;
            };
        }
        std::printf("| %d | %.2f | %s | %.2f |\n", ratio, score(enlarged(cases), unchanged),
                    bestOf(enlarged(cases), rivals).c_str(), score(cases, filtering(withoutHoles("depth_restore"))));
    }
}

} // namespace quality
