#include "model_builder.hpp"

namespace opencv_test {
namespace {

// Protocol buffers: a field is its number and wire type, then a variable-length integer or a counted string.
std::string varint(size_t value)
{
    return value < 128 ? std::string(1, static_cast<char>(value)) : static_cast<char>(value | 128) + varint(value >> 7);
}

std::string field(int number, int value)
{
    return varint(number << 3) + varint(value);
}

std::string field(int number, const std::string& bytes)
{
    return varint(number << 3 | 2) + varint(bytes.size()) + bytes;
}

constexpr int onnxFloat = 1, onnxInts = 7;

std::string tensor(const std::string& name, const cv::Mat& values, const std::vector<int>& shape)
{
    const cv::Mat dense = values.clone();
    std::string bytes;
    for (int extent : shape)
        bytes += field(1, extent);
    return bytes + field(2, onnxFloat) + field(8, name) + field(9, std::string(dense.datastart, dense.dataend));
}

std::string blobInfo(const std::string& name, int planes)
{
    std::string shape;
    for (int extent : {1, planes, 16, 16})
        shape += field(1, field(1, extent));
    return field(1, name) + field(2, field(1, field(1, onnxFloat) + field(2, shape)));
}

} // namespace

uint32_t crc32(const std::string& bytes)
{
    uint32_t crc = ~0u;
    for (const char byte : bytes)
        for (int bit = 0; bit < 8; ++bit)
            crc = crc >> 1 ^ ((crc ^ byte >> bit) & 1 ? 0xedb88320 : 0);
    return ~crc;
}

std::string pointwiseOnnx(const cv::Mat_<float>& weights)
{
    const int inputs = weights.cols - 1, outputs = weights.rows;
    const std::string kernelShape = field(1, "kernel_shape") + field(8, 1) + field(8, 1) + field(20, onnxInts);
    const std::string node =
        field(1, "x") + field(1, "w") + field(1, "b") + field(2, "y") + field(4, "Conv") + field(5, kernelShape);
    const std::string graph = field(1, node) + field(2, "test") +
                              field(5, tensor("w", weights.colRange(0, inputs), {outputs, inputs, 1, 1})) +
                              field(5, tensor("b", weights.col(inputs), {outputs})) + field(11, blobInfo("x", inputs)) +
                              field(12, blobInfo("y", outputs));
    return field(1, 6) + field(7, graph) + field(8, field(2, 11));
}

std::vector<uchar> encodeModel(const std::string& manifest, const std::string& net, uint32_t version)
{
    const uint32_t fields[] = {version, static_cast<uint32_t>(manifest.size()), static_cast<uint32_t>(net.size()),
                               crc32(manifest + net)};
    const std::string bytes =
        "\211DGM\r\n\032\n" + std::string(reinterpret_cast<const char*>(fields), sizeof fields) + manifest + net;
    return {bytes.begin(), bytes.end()};
}

std::string jsonNumbers(const cv::Mat_<float>& values)
{
    std::string text;
    for (const float value : values)
        text += (text.empty() ? "[" : ", ") + cv::format("%.9e", value);
    return text + "]";
}

} // namespace opencv_test
