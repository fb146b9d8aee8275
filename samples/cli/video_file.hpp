// Filtering a video file's frames into another.
#pragma once

#include <opencv2/core.hpp>

#include <filesystem>
#include <functional>

namespace cli {

/// Works in place, on each frame of one video in turn.
using FrameFilter = std::function<void(cv::Mat&)>;

struct VideoJob
{
    std::string input, output;
    int codec; ///< a FourCC
    FrameFilter filter;
    std::function<void(double share)> showProgress;
};

/// True for the extensions of the videos that can be written.
bool isVideoName(const std::filesystem::path& path);

/// The file appears whole or not at all.
void filterVideo(const std::filesystem::path& input, const std::filesystem::path& output, const FrameFilter& filter,
                 const std::function<void(double share)>& showProgress);

/// In a library of its own, which is loaded only for a video: OpenCV's videoio brings so many others that loading them
/// takes as long as a photo does.
extern "C" void deepguidedTranscode(const VideoJob& job);

} // namespace cli
