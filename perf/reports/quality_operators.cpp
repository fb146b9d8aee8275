// The operators' scores on the examples of Wu et al., beside the input's and the authors' best checkpoint's.
#include "quality.hpp"

namespace quality {
namespace {

/// As in the paper's evaluation: a uniform 7x7 window, sample covariance, and no border.
double ssim(const Mat& first, const Mat& second)
{
    Mat a, b;
    first.reshape(1).convertTo(a, CV_64F);
    second.reshape(1).convertTo(b, CV_64F);
    const auto windowMean = [&](const Mat& samples) {
        Mat means;
        blur(samples.reshape(first.channels()), means, {7, 7});
        return means(Rect(3, 3, first.cols - 6, first.rows - 6)).clone().reshape(1);
    };
    const Mat meanA = windowMean(a), meanB = windowMean(b), product = meanA.mul(meanB);
    const Mat squares = meanA.mul(meanA) + meanB.mul(meanB);
    const double c1 = std::pow(0.01 * 255, 2), c2 = std::pow(0.03 * 255, 2), unbiased = 49.0 / 48;
    const Mat covariance = unbiased * (windowMean(a.mul(b)) - product);
    const Mat variances = unbiased * (windowMean(a.mul(a) + b.mul(b)) - squares);
    return mean((2 * product + c1).mul(2 * covariance + c2) / (squares + c1).mul(variances + c2))[0];
}

/// Mean PSNR and SSIM. Without a model, the inputs' own.
Vec2d score(const fs::path& folder, const std::string& model)
{
    const std::vector<String> inputs = filesLike(folder / "input");
    const Ptr<DeepGuidedFilter> filter = model.empty() ? nullptr : DeepGuidedFilter::create(model);
    Vec2d total;
    for (const String& path : inputs)
    {
        Mat picture = imread(path);
        const Mat target = imread((folder / "target" / fs::path(path).filename()).string());
        if (filter)
            filter->apply(picture, picture);
        total += Vec2d(PSNR(picture, target), ssim(picture, target));
    }
    return total / static_cast<double>(inputs.size());
}

std::string cell(const Vec2d& scores)
{
    return format("%.2f / %.3f", scores[0], scores[1]);
}

std::string bestOf(const fs::path& folder, const fs::path& models)
{
    Vec2d best;
    std::string name = "not imported";
    if (fs::is_directory(models))
        for (const fs::directory_entry& model : fs::directory_iterator(models))
            if (const Vec2d scores = score(folder, model.path().string()); scores[0] > best[0])
            {
                best = scores;
                name = cell(scores) + " (" + model.path().stem().string() + ")";
            }
    return name;
}

} // namespace

void operatorTable(const fs::path& data, const fs::path& imported)
{
    heading("Operators: PSNR in dB / SSIM", {"Model", "Input", "Authors' best checkpoint", "Ours"});
    for (const char* name : {"l0_smooth", "detail", "style", "dehaze", "retouch"})
    {
        const fs::path folder = data / "operators" / name;
        std::printf("| %s | %s | %s | %s |\n", name, cell(score(folder, "")).c_str(),
                    bestOf(folder, imported.empty() ? imported : imported / name).c_str(),
                    cell(score(folder, name)).c_str());
    }
}

} // namespace quality
