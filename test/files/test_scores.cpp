// Guards against regression on public test sets: each limit is just past what the shipped model scores.
// doc/quality.md says which targets those scores meet.
#include "../test_precomp.hpp"

namespace opencv_test {
namespace {

/// Skips the test without the data folder.
std::vector<String> dataFiles(const std::string& pattern)
{
    const char* folder = std::getenv("DEEPGUIDED_DATA");
    if (!folder || !*folder)
        throw SkipTestException("DEEPGUIDED_DATA does not name the data folder");
    std::vector<String> paths;
    glob(folder + ("/" + pattern), paths);
    EXPECT_GE(paths.size(), 6u) << pattern;
    return paths;
}

/// The mean of `score(first, second)` over the pairs of files.
template <typename Score>
double meanOver(const std::string& firsts, const std::string& seconds, const Score& score)
{
    const std::vector<String> first = dataFiles(firsts), second = dataFiles(seconds);
    double total = 0;
    for (size_t i = 0; i < first.size(); ++i)
        total += score(imread(first[i], IMREAD_ANYCOLOR), imread(second.at(i), IMREAD_ANYCOLOR));
    return total / static_cast<double>(first.size());
}

TEST(Scores, Operators)
{
    for (const auto& [name, least] :
         {std::pair{"l0_smooth", 39.0}, {"detail", 36.0}, {"style", 29.1}, {"dehaze", 24.3}, {"retouch", 19.1}})
    {
        const Ptr<DeepGuidedFilter> filter = DeepGuidedFilter::create(name);
        const std::string folder = std::string("operators/") + name;
        const auto psnr = [&](Mat picture, Mat target) {
            filter->apply(picture, picture);
            if (target.channels() == 1)
                cvtColor(target, target, COLOR_GRAY2BGR);
            return cv::PSNR(picture, target);
        };
        EXPECT_GE(meanOver(folder + "/input/*.jpg", folder + "/target/*.jpg", psnr), least) << name;
    }
}

TEST(Scores, Depth)
{
    const auto error = [](const char* name, int ratio, double sigma) {
        const Ptr<SVLRM> model = SVLRM::create(name);
        model->setZeroIsHole(false);
        return meanOver("depth/lu6/*_rgb.png", "depth/lu6/*_depth.png", [&](const Mat& guide, const Mat& depth) {
            Mat result;
            model->filter(guide, withNoise(resized(converted(depth, CV_32F), depth.size() / ratio), sigma), result);
            return rmse(result, depth);
        });
    };
    EXPECT_LE(error("depth_upsample", 8, 0), 2.3);
    EXPECT_LE(error("depth_restore", 1, 0.08 * 255), 2.15);
}

TEST(Scores, Denoising)
{
    const Ptr<SVLRM> model = SVLRM::create("denoise");
    const auto psnr = [&](const Mat& clean, const Mat&) {
        Mat result;
        model->filter(noArray(), withNoise(clean, 25), result);
        return cv::PSNR(result, clean);
    };
    EXPECT_GE(meanOver("bsd68/test00*.png", "bsd68/test00*.png", psnr), 28.6);
}

} // namespace
} // namespace opencv_test
