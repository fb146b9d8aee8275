// Denoising, flash deblurring and texture removal.
#include "quality.hpp"

#include <opencv2/photo.hpp>
#include <opencv2/ximgproc.hpp>

#include <fstream>
#include <iterator>

namespace quality {
namespace {

Mat bytes(const Mat& picture)
{
    Mat result;
    picture.convertTo(result, CV_8U);
    return result;
}

/// As a file would hold it.
Mat saved(const Mat& picture)
{
    return floats(bytes(picture));
}

void row(const std::string& job, const char* model, const Cases& cases, const std::map<std::string, Method>& rivals,
         bool asFloats = false)
{
    const Ptr<SVLRM> filter = SVLRM::create(model);
    const Method ours = [&](const Case& given) {
        Mat result;
        filter->filter(given.guide, asFloats ? floats(given.input, 1 / 255.0) : bytes(given.input), result);
        return floats(result, asFloats ? 255 : 1);
    };
    std::printf("| %s | %.2f | %s | %.2f |\n", job.c_str(), score(cases, unchanged, true),
                rivals.empty() ? "" : bestOf(cases, rivals, true).c_str(), score(cases, ours, true));
}

void denoisingRows(const fs::path& data)
{
    for (const double sigma : {0.0, 15.0, 25.0, 50.0})
    {
        Cases cases, unclipped;
        RNG random(1);
        for (const String& path : filesLike(data / "bsd68/*.png"))
        {
            const Mat truth = floats(imread(path, IMREAD_GRAYSCALE));
            unclipped.push_back({{}, withNoise(truth, sigma, random), truth});
            cases.push_back({{}, saved(unclipped.back().input), truth});
        }
        std::map<std::string, Method> rivals;
        for (const double h : {0.7 * sigma, 0.85 * sigma, sigma, 1.15 * sigma})
            if (h > 0)
                rivals[format("non-local means, h %.0f", h)] = [h](const Case& given) {
                    Mat result;
                    fastNlMeansDenoising(bytes(given.input), result, static_cast<float>(h), 5, 13);
                    return result;
                };
        row(format("bsd68, sigma %g", sigma), "denoise", cases, rivals);
        if (sigma == 25) // as the literature has it
            row("bsd68, sigma 25, unclipped floats", "denoise", unclipped, {}, true);
    }
}

void flashRow(const fs::path& data)
{
    Cases cases;
    RNG random(1);
    for (const String& path : filesLike(data / "flash/test/*_ambient.jpg"))
        for (const String& kernelPath : filesLike(data / "flash/kernels/*.txt"))
        {
            std::ifstream file(kernelPath);
            const std::vector<float> weights(std::istream_iterator<float>(file), {});
            Mat kernel, blurred;
            flip(Mat(weights).reshape(1, cvRound(std::sqrt(weights.size()))), kernel, -1);
            const Mat truth = floats(imread(path));
            filter2D(truth, blurred, -1, kernel / sum(kernel)[0], {-1, -1}, 0, BORDER_REFLECT);
            cases.push_back({imread(sibling(path, "_flash.jpg")), saved(withNoise(blurred, 2.55, random)), truth});
        }
    row("flash/test, eight kernels", "flash_deblur", cases, jointRivals({1, 2, 4, 8, 16}, true));
}

/// Of mean 0 and deviation 1, with periods up to 10 pixels. Training has none of these kinds.
Mat unseenTexture(int kind, Size size, RNG& random)
{
    const int period = random.uniform(5, 11), half = period / 2;
    Mat_<float> tile(2 * period, 2 * period), texture;
    tile.forEach([&](float& value, const int* at) {
        const int y = at[0], x = at[1];
        const double dx = x % period - (period - 1) / 2.0, dy = y % period - (period - 1) / 2.0;
        const bool patterns[] = {y % period == 0 || (x + y / period * half) % period == 0,  // bricks
                                 ((x / period + y / period) % 2 ? x : y) % period < half,   // a basket weave
                                 (y + std::abs(x % (2 * period) - period)) % period < half, // herringbone
                                 std::abs(std::hypot(dx, dy) - period / 3.0) < 0.8};        // rings
        value = patterns[kind];
    });
    const Point2f middle = Point2f(size) / 2;
    warpAffine(tile, texture, getRotationMatrix2D(middle, random.uniform(0.0, 180.0), 1), size, INTER_LINEAR,
               BORDER_WRAP);
    Scalar average, deviation;
    meanStdDev(texture, average, deviation);
    return (texture - average[0]) / deviation[0];
}

void textureRow()
{
    Cases cases;
    RNG random(1);
    const Size size(400, 300);
    const auto colour = [&] {
        return Scalar(random.uniform(50, 206), random.uniform(50, 206), random.uniform(50, 206));
    };
    for (int i = 0; i < 24; ++i)
    {
        Mat structure(size, CV_8UC3, colour()), texture;
        for (int shape = 0; shape < 10; ++shape)
        {
            const Point2f centre(random.uniform(0.f, 400.f), random.uniform(0.f, 300.f));
            const RotatedRect box(centre, {random.uniform(30.f, 180.f), random.uniform(30.f, 180.f)}, random(180));
            if (shape % 2)
                ellipse(structure, box, colour(), FILLED, LINE_AA);
            else
                rectangle(structure, box.boundingRect(), colour(), FILLED);
        }
        cvtColor(unseenTexture(i % 4, size, random) * random.uniform(10.0, 30.0), texture, COLOR_GRAY2BGR);
        cases.push_back({{}, saved(floats(structure) + texture), floats(structure)});
    }
    std::map<std::string, Method> rivals;
    for (const double space : {2.0, 3.0, 4.0, 6.0})
        for (const double range : {12.0, 25.0, 50.0})
            rivals[format("rolling guidance, sigmas %g and %g", space, range)] = [=](const Case& given) {
                Mat result;
                ximgproc::rollingGuidanceFilter(bytes(given.input), result, -1, range, space);
                return result;
            };
    row("generated textures", "scale_aware", cases, rivals);
}

} // namespace

void photoTables(const fs::path& data)
{
    heading("Photos: PSNR in dB", {"Set", "Input", "Best of OpenCV", "Ours"});
    denoisingRows(data);
    flashRow(data);
    textureRow();
}

} // namespace quality
