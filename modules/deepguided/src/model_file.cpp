#include "model_file.hpp"

#include <opencv2/deepguided.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace cv::deepguided {
namespace {

constexpr char magic[] = "\x89"
                         "DGM\r\n\x1a\n";
constexpr size_t magicSize = sizeof magic - 1, headerSize = magicSize + 16;
constexpr uint32_t formatVersion = 1;
constexpr size_t maxModelSize = 256 << 20;

void checkSize(const std::string& origin, size_t size)
{
    if (size > maxModelSize)
        throwModelError(origin, format("has %zu bytes; a model has at most %zu", size, maxModelSize));
}

uint32_t headerField(std::span<const uchar> bytes, int index)
{
    uint32_t value = 0; // little-endian, as every supported machine is
    std::memcpy(&value, &bytes[magicSize + sizeof value * index], sizeof value);
    return value;
}

/// zlib's CRC-32.
uint32_t checksum(std::span<const uchar> bytes)
{
    static constexpr auto table = [] {
        std::array<uint32_t, 256> entries{};
        for (uint32_t i = 0; i < 256; ++i)
        {
            entries[i] = i;
            for (int bit = 0; bit < 8; ++bit)
                entries[i] = entries[i] >> 1 ^ (entries[i] & 1 ? 0xedb88320 : 0);
        }
        return entries;
    }();
    uint32_t crc = ~0u;
    for (const uchar byte : bytes)
        crc = table[(crc ^ byte) & 0xff] ^ crc >> 8;
    return ~crc;
}

} // namespace

ModelFile ModelFile::open(const std::string& model)
{
    const std::string origin = "model \"" + model + "\"";
    std::string names;
    for (const BuiltInModel& builtIn : builtInModelTable())
    {
        if (model == builtIn.name && *builtIn.begin == '{')
            return {std::string(builtIn.begin, builtIn.end), origin};
        if (model == builtIn.name)
            return {std::span(builtIn.begin, builtIn.end), origin};
        names += (names.empty() ? "" : ", ") + std::string(builtIn.name);
    }

    std::error_code failure;
    const size_t size = std::filesystem::file_size(model, failure);
    if (failure)
        CV_Error_(Error::StsObjectNotFound, ("%s is neither a built-in name (%s) nor a model file: %s", origin.c_str(),
                                             names.c_str(), failure.message().c_str()));
    checkSize(origin, size);
    std::vector<uchar> bytes(size);
    if (!std::ifstream(model, std::ios::binary)
             .read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size)))
        throwModelError(origin, format("cannot be read: %s", std::strerror(errno)));
    return {bytes, origin};
}

ModelFile::ModelFile(std::span<const uchar> bytes, const std::string& origin)
{
    const size_t size = bytes.size();
    checkSize(origin, size);
    if (size > 0 && std::memcmp(bytes.data(), magic, std::min(size, magicSize)) != 0)
        throwModelError(origin, "is not a deepguided model; expected a .dgm file, as `deepguided-train` writes from "
                                "pictures or from a checkpoint");
    if (size < headerSize)
        throwModelError(origin, format("is truncated: it has %zu bytes; expected a header of %zu", size, headerSize));
    const uint32_t version = headerField(bytes, 0);
    if (version < 1 || version > formatVersion)
        throwModelError(origin, format("has format version %u; this release reads version %u%s", version, formatVersion,
                                       version ? ", so a newer one is needed" : ""));
    version_ = static_cast<int>(version);

    const size_t textSize = headerField(bytes, 1), expected = headerSize + textSize + headerField(bytes, 2);
    if (size != expected)
        throwModelError(origin, format("is %s: it has %zu bytes; expected %zu",
                                       size < expected ? "truncated" : "damaged", size, expected));
    const std::span contents = bytes.subspan(headerSize);
    if (checksum(contents) != headerField(bytes, 3))
        throwModelError(origin, "is damaged: its contents do not have the expected checksum");

    manifest_ = Manifest::parse({reinterpret_cast<const char*>(contents.data()), textSize}, origin);
    net_.assign_range(contents.subspan(textSize));
}

ModelFile::ModelFile(const std::string& manifest, const std::string& origin)
    : version_(formatVersion), manifest_(Manifest::parse(manifest, origin))
{}

std::vector<String> builtInModels()
{
    std::vector<String> names;
    for (const BuiltInModel& model : builtInModelTable())
        names.emplace_back(model.name);
    return names;
}

ModelInfo describeModel(const String& model)
{
    const ModelFile file = ModelFile::open(model);
    return {file.manifest().text("kind"), file.manifest().text("description"), file.version()};
}

} // namespace cv::deepguided
