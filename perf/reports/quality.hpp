// The tables of the quality report. doc/quality.md gives each one's protocol.
#pragma once

#include "report.hpp"

#include <opencv2/deepguided.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <filesystem>
#include <map>

namespace quality {

using namespace cv;
using report::heading;
namespace fs = std::filesystem;

void operatorTable(const fs::path& data, const fs::path& imported);
void upsamplingTables(const fs::path& data, const std::string& model);
void restorationTable(const fs::path& data);
void photoTables(const fs::path& data);
void backboneTables(const fs::path& data, const fs::path& predictions);
void reducedSaliencyTable(const fs::path& data);

inline std::vector<String> filesLike(const fs::path& pattern)
{
    std::vector<String> paths;
    glob(pattern.string(), paths);
    CV_CheckGT(paths.size(), size_t{0}, "no file matches");
    return paths;
}

/// The path with its end, from the last underscore on, replaced.
inline std::string sibling(const std::string& path, const std::string& end)
{
    return path.substr(0, path.rfind('_')) + end;
}

inline Mat floats(const Mat& picture, double scale = 1)
{
    Mat result;
    picture.convertTo(result, CV_32F, scale);
    return result;
}

inline Mat resized(const Mat& picture, Size size, int interpolation)
{
    Mat result;
    resize(picture, result, size, 0, 0, interpolation);
    return result;
}

/// Pictures are floats from 0 to 255, except for a guide, which is 8-bit.
struct Case
{
    Mat guide, input, truth;
};

using Cases = std::vector<Case>;
using Method = std::function<Mat(const Case&)>;

inline Mat unchanged(const Case& given)
{
    return given.input;
}

inline double rmse(const Mat& result, const Mat& truth)
{
    return norm(floats(result), truth) / std::sqrt(static_cast<double>(truth.total()) * truth.channels());
}

/// Of each picture, then averaged: the RMSE, or with `inDecibels` the PSNR.
inline double score(const Cases& cases, const Method& method, bool inDecibels = false)
{
    double total = 0;
    for (const Case& given : cases)
    {
        const double error = rmse(method(given), given.truth);
        total += inDecibels ? 20 * std::log10(255 / error) : error;
    }
    return total / static_cast<double>(cases.size());
}

/// The score and name of the rival that does best on a few of these very cases, which favours the rivals.
inline std::string bestOf(const Cases& cases, const std::map<std::string, Method>& rivals, bool inDecibels = false)
{
    Cases few;
    for (size_t i = 0; i < cases.size(); i += (cases.size() + 3) / 4)
        few.push_back(cases[i]);
    std::map<double, std::string> ranking;
    for (const auto& [name, method] : rivals)
        ranking[score(few, method)] = name;
    const std::string& name = ranking.begin()->second;
    return format("%.2f (%s)", score(cases, rivals.at(name), inDecibels), name.c_str());
}

/// ximgproc's guided filter, and unless `onlyGuided` its other joint filters, each at several settings.
std::map<std::string, Method> jointRivals(const std::vector<int>& radii, bool onlyGuided = false);

inline Mat withNoise(const Mat& picture, double sigma, RNG& random)
{
    Mat noise(picture.size(), picture.type());
    random.fill(noise, RNG::NORMAL, 0, sigma);
    return picture + noise;
}

} // namespace quality
