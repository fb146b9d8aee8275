// Running one filter over the files that the command line names.
#pragma once

#include "picture_file.hpp"
#include "video_file.hpp"

#include <map>

namespace cli {

struct BatchOptions
{
    /// A file for one input file, otherwise a folder, in which files get the `extension` if there is one.
    struct Output
    {
        std::string path, extension;
    };

    std::vector<std::string> inputs; ///< files or folders
    std::string output, extension;
    std::vector<Output> sideOutputs; ///< one with no path is not wanted
    bool overwriteInputs = false, compare = false;
    std::vector<fs::path> otherInputs; ///< such as a guide; protected like the inputs
};

/// A picture that goes with each input: one file for all, or in a folder the one with the input's stem.
class Companion
{
public:
    /// `path` may be empty. Adds its files to the batch's other inputs.
    Companion(const std::string& path, BatchOptions& batch);

    bool given() const { return !folder_.empty() || !only_.empty(); }

    /// Empty if none was given.
    cv::Mat of(const fs::path& input) const;

private:
    cv::Mat only_;
    fs::path folder_;
    std::multimap<fs::path, fs::path> byStem_;
};

struct Result
{
    cv::Mat picture;
    Content content = Content::photo;
};

/// Gives the output, then the side outputs. It may work in place.
using Filter = std::function<std::vector<Result>(cv::Mat&, const fs::path&)>;

/// A bad file is reported and the rest go on. Gives the number of bad files. Videos need a `filterForVideo`.
int runBatch(const BatchOptions& options, const Filter& filter,
             const std::function<FrameFilter()>& filterForVideo = {});

/// One line for the user, without OpenCV's source location.
std::string messageOf(const std::exception& error);

} // namespace cli
