// Reading and writing pictures without silent loss.
#pragma once

#include "pictures.hpp"

#include <filesystem>
#include <functional>

namespace cli {

namespace fs = std::filesystem;

/// In lower case, with its dot.
std::string extensionOf(const fs::path& path);

/// True for the extensions of the formats that can be written.
bool isPictureName(const fs::path& path);

/// Upright, with the file's own depth and channels.
cv::Mat readPicture(const fs::path& path);

/// The file appears whole or not at all.
void writePicture(const fs::path& path, const cv::Mat& picture, Content content);

/// Has `write` make a hidden file of the same extension, which then takes the path's place.
void writeWhole(const fs::path& path, const std::function<void(const fs::path& partial)>& write);

} // namespace cli
