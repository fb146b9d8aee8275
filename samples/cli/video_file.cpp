#include "video_file.hpp"

#include "picture_file.hpp"

#include <dlfcn.h>
#include <map>

namespace cli {
namespace {

const std::map<std::string, const char*> codecs{{".avi", "MJPG"}, {".m4v", "avc1"}, {".mkv", "avc1"},
                                                {".mov", "avc1"}, {".mp4", "avc1"}, {".webm", "VP90"}};

} // namespace

bool isVideoName(const fs::path& path)
{
    return codecs.contains(extensionOf(path));
}

void filterVideo(const fs::path& input, const fs::path& output, const FrameFilter& filter,
                 const std::function<void(double share)>& showProgress)
{
    void* const library = dlopen("libdeepguided_video.so", RTLD_NOW);
    if (!library)
        throw std::runtime_error(std::string("video cannot be read: ") + dlerror());
    const auto transcode = reinterpret_cast<decltype(&deepguidedTranscode)>(dlsym(library, "deepguidedTranscode"));
    const char* const code = codecs.at(extensionOf(output));
    writeWhole(output, [&](const fs::path& partial) {
        // An absolute path cannot be taken for a URL.
        transcode({fs::absolute(input), partial, code[0] | code[1] << 8 | code[2] << 16 | code[3] << 24, filter,
                   showProgress});
    });
}

} // namespace cli
