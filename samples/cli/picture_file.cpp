#include "picture_file.hpp"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>
#include <unistd.h>

namespace cli {
namespace {

struct Format
{
    std::vector<int> depths; ///< the last takes photos of any other depth
    std::vector<int> channels;
    bool exact = true;
};

const std::map<std::string, Format>& formats()
{
    static const Format jpeg{{CV_8U}, {1, 3}, false}, tiff{{CV_8U, CV_16U, CV_16S, CV_32F}, {1, 3, 4}};
    static const std::map<std::string, Format> table{{".bmp", {{CV_8U}, {1, 3}}},
                                                     {".jpeg", jpeg},
                                                     {".jpg", jpeg},
                                                     {".pfm", {{CV_32F}, {1, 3}}},
                                                     {".pgm", {{CV_8U, CV_16U}, {1}}},
                                                     {".png", {{CV_8U, CV_16U}, {1, 3, 4}}},
                                                     {".ppm", {{CV_8U, CV_16U}, {3}}},
                                                     {".tif", tiff},
                                                     {".tiff", tiff},
                                                     {".webp", {{CV_8U}, {3, 4}}}};
    return table;
}

/// OpenCV decodes a cut-off JPEG without complaint. Segments are stepped over, because an EXIF thumbnail has an end
/// marker of its own, and whatever follows the real one is ignored, because phones append data there.
bool reachesJpegEnd(const std::vector<uchar>& bytes)
{
    const uchar* const end = bytes.data() + bytes.size();
    for (const uchar* at = bytes.data(); at + 1 < end;)
    {
        at = static_cast<const uchar*>(std::memchr(at, 0xff, end - at - 1));
        if (!at)
            break;
        if (at[1] == 0xd9)
            return true;
        const bool hasLength = at[1] >= 0xc0 && at[1] != 0xff && (at[1] < 0xd0 || at[1] > 0xd8) && at + 3 < end;
        at += hasLength ? std::min<ptrdiff_t>(2 + (at[2] << 8 | at[3]), end - at) : 1;
    }
    return false;
}

cv::Mat fitted(const cv::Mat& picture, const Format& format)
{
    const int channels = std::ranges::contains(format.channels, picture.channels()) ? picture.channels()
                         : std::ranges::contains(format.channels, 3)                ? 3
                                                                                    : 1;
    return asType(picture, CV_MAKETYPE(std::ranges::contains(format.depths, picture.depth()) ? picture.depth()
                                                                                             : format.depths.back(),
                                       channels));
}

/// An 8-bit TIFF that declares its alpha comes from OpenCV with the colours multiplied by it, so that none exceeds it.
void undoPremultiplication(cv::Mat& bgra)
{
    std::vector<cv::Mat> planes;
    cv::split(bgra, planes);
    if (cv::countNonZero(cv::max(cv::max(planes[0], planes[1]), planes[2]) > planes[3]) == 0)
        cv::cvtColor(bgra, bgra, cv::COLOR_mRGBA2RGBA);
}

/// OpenCV either keeps alpha or obeys an EXIF tag, so the turn is found by decoding both ways.
cv::Mat turnedUpright(const cv::Mat& picture, const std::vector<uchar>& bytes)
{
    const cv::Mat upright = cv::imdecode(bytes, cv::IMREAD_ANYCOLOR | cv::IMREAD_ANYDEPTH);
    for (int turn = 0; picture.channels() == 4 && turn < 8; ++turn)
    {
        cv::Mat turned = turn & 4 ? cv::Mat(picture.t()) : picture.clone(), colours;
        if (turn & 3)
            cv::flip(turned, turned, (turn & 3) - 2);
        cv::cvtColor(turned, colours, upright.channels() == 1 ? cv::COLOR_BGRA2GRAY : cv::COLOR_BGRA2BGR);
        if (colours.size() == upright.size() && cv::norm(colours, upright, cv::NORM_INF) == 0)
            return turned;
    }
    return picture.channels() == 4 ? picture : upright;
}

std::runtime_error fileError(const fs::path& path, const std::string& cause)
{
    return std::runtime_error(path.string() + ": " + cause);
}

} // namespace

std::string extensionOf(const fs::path& path)
{
    return cv::toLowerCase(path.extension().string());
}

bool isPictureName(const fs::path& path)
{
    return formats().contains(extensionOf(path));
}

cv::Mat readPicture(const fs::path& path)
{
    std::error_code failure;
    const uintmax_t size = fs::file_size(path, failure);
    if (failure || size == 0 || size > INT_MAX)
        throw fileError(path, failure ? failure.message() : size ? "the file is over 2 GB" : "the file is empty");
    std::vector<uchar> bytes(size);
    if (!std::ifstream(path, std::ios::binary)
             .read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size)))
        throw fileError(path, std::strerror(errno));

    const bool jpeg = size > 1 && bytes[0] == 0xff && bytes[1] == 0xd8;
    if (jpeg && !reachesJpegEnd(bytes))
        throw fileError(path, "the JPEG is truncated");
    // IMREAD_UNCHANGED keeps alpha but ignores EXIF rotation; a JPEG needs it the other way round.
    cv::Mat picture = cv::imdecode(bytes, jpeg ? cv::IMREAD_ANYCOLOR : cv::IMREAD_UNCHANGED);
    if (picture.empty())
        throw fileError(path, "not a picture that OpenCV can decode, or truncated");
    if (!jpeg && (memmem(bytes.data(), size, "eXIf", 4) || memmem(bytes.data(), size, "EXIF", 4))) // PNG's, WebP's
        picture = turnedUpright(picture, bytes);
    if (extensionOf(path).starts_with(".tif") && cv::imcount(path.string()) > 1)
        throw fileError(path, "has several pages; expected one picture");
    if (extensionOf(path).starts_with(".tif") && picture.type() == CV_8UC4)
        undoPremultiplication(picture);
    return picture;
}

void writePicture(const fs::path& path, const cv::Mat& picture, Content content)
{
    const std::string extension = extensionOf(path);
    const Format& format = formats().at(extension);
    if (content == Content::measurements &&
        !(format.exact && std::ranges::contains(format.depths, picture.depth()) &&
          (picture.channels() == 1 || std::ranges::contains(format.channels, picture.channels()))))
        throw fileError(path, "this format cannot hold " + cv::typeToString(picture.type()) +
                                  " values as they are; use .tiff");

    // Without a compression named, OpenCV stores colour floats in TIFF's lossy LogLuv.
    constexpr int lzw = 5;
    const bool tiff = extension.starts_with(".tif");
    std::vector<uchar> bytes;
    if (!cv::imencode(extension, fitted(picture, format), bytes,
                      tiff ? std::vector<int>{cv::IMWRITE_TIFF_COMPRESSION, picture.depth() == CV_32F ? 1 : lzw}
                           : std::vector<int>()))
        throw fileError(path, "OpenCV cannot encode the picture in this format");

    writeWhole(path, [&](const fs::path& partial) {
        std::ofstream file(partial, std::ios::binary);
        file.write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
        file.close();
        if (!file)
            throw fileError(path, std::string("cannot be written: ") + std::strerror(errno));
    });
}

void writeWhole(const fs::path& path, const std::function<void(const fs::path& partial)>& write)
{
    if (path.has_parent_path())
        fs::create_directories(path.parent_path());
    const fs::path target = fs::weakly_canonical(fs::absolute(path)); // replace what a link points to, not the link
    const fs::path partial = target.parent_path() / (".deepguided-" + std::to_string(getpid()) + extensionOf(path));
    std::error_code failure;
    try
    {
        if (!std::ofstream(partial))
            throw fileError(path, std::string("cannot be written: ") + std::strerror(errno));
        if (fs::exists(target))
            fs::permissions(partial, fs::status(target).permissions() | fs::perms::owner_write, failure);
        write(partial);
        fs::rename(partial, target, failure);
        if (failure)
            throw fileError(path, "cannot be written: " + failure.message());
    }
    catch (...)
    {
        fs::remove(partial, failure);
        throw;
    }
}

} // namespace cli
