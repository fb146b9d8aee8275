// Writes models of format version 1 for the tests, whose net is one 1x1 convolution. Every release must open these.
#pragma once

#include <opencv2/core.hpp>

namespace opencv_test {

/// `weights` has a row per output: a weight per input, then the bias.
std::string pointwiseOnnx(const cv::Mat_<float>& weights);

std::vector<uchar> encodeModel(const std::string& manifest, const std::string& net, uint32_t version = 1);

/// As zlib's and PNG's.
uint32_t crc32(const std::string& bytes);

/// As a JSON array.
std::string jsonNumbers(const cv::Mat_<float>& values);

} // namespace opencv_test
