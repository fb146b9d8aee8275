#include "batch.hpp"

#include <algorithm>
#include <future>
#include <iostream>
#include <set>
#include <unistd.h>
#include <utility>

namespace cli {
namespace {

struct Job
{
    fs::path input;
    std::vector<fs::path> outputs; // the main one, then the side outputs, of which an unwanted one is empty
    bool video;
};

std::vector<fs::path> filesIn(const fs::path& folder, bool videos)
{
    std::vector<fs::path> paths;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder))
        if (!entry.is_directory() && (isPictureName(entry.path()) || (videos && isVideoName(entry.path()))) &&
            entry.path().filename().string()[0] != '.')
            paths.push_back(entry.path());
    if (paths.empty())
        throw std::runtime_error(folder.string() + ": the folder holds no picture");
    std::ranges::sort(paths);
    return paths;
}

/// Refuses, before anything is written, a plan that would lose a file.
void checkPlan(const std::vector<Job>& jobs, const BatchOptions& options)
{
    std::map<fs::path, fs::path> sources; // by output
    std::set<fs::path> inputs;
    for (const Job& job : jobs)
        inputs.insert(fs::weakly_canonical(job.input));
    for (const fs::path& path : options.otherInputs)
        inputs.insert(fs::weakly_canonical(path));
    for (const Job& job : jobs)
        for (const fs::path& path : job.outputs)
        {
            if (path.empty())
                continue;
            const fs::path output = fs::weakly_canonical(path);
            if (!sources.emplace(output, job.input).second)
                throw std::runtime_error(job.input.string() + " and " + sources[output].string() +
                                         " would both be written to " + path.string());
            if (inputs.contains(output) && job.video)
                throw std::runtime_error(path.string() + " is an input, and replacing it would lose its sound");
            if (inputs.contains(output) && !options.overwriteInputs)
                throw std::runtime_error(path.string() + " is an input; give --overwrite to replace it");
        }
}

fs::path outputFor(const Job& job, const BatchOptions::Output& output, bool oneFile)
{
    fs::path path = output.path, name = job.input.filename();
    const bool namesFile = path.has_extension() && !fs::is_directory(path);
    if (namesFile && oneFile && !(job.video ? isVideoName(path) : isPictureName(path)))
        throw std::runtime_error(output.path + ": unknown format; expected " +
                                 (job.video ? ".mp4, .mov, .m4v, .mkv, .webm or .avi"
                                            : ".png, .jpg, .tiff, .webp, .bmp, .pgm, .ppm or .pfm"));
    if (namesFile && !oneFile && (isPictureName(path) || isVideoName(path)))
        throw std::runtime_error(output.path + " names one picture; several inputs need a folder");
    if (path.empty() || (namesFile && oneFile))
        return path;
    if (!output.extension.empty() || !(job.video || isPictureName(name)))
        name.replace_extension(output.extension.empty() ? ".png" : output.extension);
    return path / name;
}

std::vector<Job> plan(const BatchOptions& options, bool videos)
{
    if (options.output.empty())
        throw std::runtime_error("--output is empty");
    const bool oneFile = options.inputs.size() == 1 && !fs::is_directory(options.inputs[0]);
    std::vector<Job> jobs;
    for (const fs::path input : options.inputs)
        for (const fs::path& path : fs::is_directory(input) ? filesIn(input, videos) : std::vector{input})
        {
            Job& job = jobs.emplace_back(Job{path, {}, videos && isVideoName(path)});
            job.outputs.push_back(outputFor(job, {options.output, options.extension}, oneFile));
            for (const BatchOptions::Output& side : options.sideOutputs)
                job.outputs.push_back(outputFor(job, side, oneFile));
        }
    checkPlan(jobs, options);
    return jobs;
}

class Progress
{
public:
    explicit Progress(const std::vector<Job>& jobs)
        : total_(jobs.size()), shown_((total_ > 1 || jobs[0].video) && isatty(STDERR_FILENO))
    {}
    ~Progress() { erase(); }

    void show(size_t done, double shareOfNext = 0) const
    {
        constexpr size_t width = 30;
        const auto filled = static_cast<size_t>(width * (done + shareOfNext) / total_);
        if (shown_)
            std::cerr << "\r[" << std::string(filled, '#') << std::string(width - filled, '.') << "] " << done << '/'
                      << total_;
    }

    void erase() const { std::cerr << (shown_ ? "\r\x1b[K" : ""); }

private:
    size_t total_;
    bool shown_;
};

} // namespace

Companion::Companion(const std::string& path, BatchOptions& batch)
{
    if (fs::is_directory(path))
        for (const fs::path& file : filesIn(folder_ = path, false))
            byStem_.emplace(batch.otherInputs.emplace_back(file).stem(), file);
    else if (!path.empty())
        only_ = readPicture(batch.otherInputs.emplace_back(path));
}

cv::Mat Companion::of(const fs::path& input) const
{
    if (folder_.empty())
        return only_;
    if (const size_t count = byStem_.count(input.stem()); count != 1)
        throw std::runtime_error(
            cv::format("%s holds %zu pictures named %s; expected 1", folder_.c_str(), count, input.stem().c_str()));
    return readPicture(byStem_.find(input.stem())->second);
}

std::string messageOf(const std::exception& error)
{
    const auto* fromOpenCV = dynamic_cast<const cv::Exception*>(&error);
    return fromOpenCV ? fromOpenCV->err : error.what();
}

int runBatch(const BatchOptions& options, const Filter& filter, const std::function<FrameFilter()>& filterForVideo)
{
    const std::vector<Job> jobs = plan(options, filterForVideo != nullptr);
    const Progress progress(jobs);
    int failures = 0;
    const auto attempt = [&](const fs::path& path, const auto& step) {
        try
        {
            step();
        }
        catch (const std::exception& error)
        {
            const std::string message = messageOf(error), prefix = path.string() + ": ";
            progress.erase();
            std::cerr << "deepguided: " << (message.starts_with(prefix) ? "" : prefix) << message << '\n';
            ++failures;
        }
    };

    // The next file is decoded, and the last one encoded, while this one is filtered.
    const auto startReading = [&](size_t i) {
        return jobs[i].video ? std::future<cv::Mat>() : std::async(std::launch::async, readPicture, jobs[i].input);
    };
    std::future<cv::Mat> next = startReading(0);
    std::future<void> writing;
    fs::path beingWritten;
    const auto finishWriting = [&] {
        if (writing.valid())
            attempt(beingWritten, [&] { writing.get(); });
    };
    for (size_t i = 0; i < jobs.size(); ++i)
    {
        progress.show(i);
        std::future<cv::Mat> reading =
            std::exchange(next, i + 1 < jobs.size() ? startReading(i + 1) : std::future<cv::Mat>());
        const Job& job = jobs[i];
        const auto filterFrames = [&] {
            finishWriting();
            const auto filterFrame = [&, apply = filterForVideo()](cv::Mat& frame) {
                const cv::Mat before = options.compare ? frame.clone() : cv::Mat();
                apply(frame);
                frame = options.compare ? sideBySide(before, frame, Content::photo) : frame;
            };
            filterVideo(job.input, job.outputs[0], filterFrame, [&](double share) { progress.show(i, share); });
        };
        const auto filterPicture = [&] {
            cv::Mat picture = reading.get();
            const cv::Mat before = options.compare ? picture.clone() : cv::Mat();
            std::vector<Result> results = filter(picture, job.input);
            if (options.compare)
                results[0] = {sideBySide(before, results[0].picture, results[0].content),
                              before.type() == results[0].picture.type() ? results[0].content : Content::photo};
            finishWriting();
            beingWritten = job.outputs[0];
            writing = std::async(std::launch::async, [&job, results] {
                for (size_t k = 0; k < results.size(); ++k)
                    if (!job.outputs[k].empty())
                        writePicture(job.outputs[k], results[k].picture, results[k].content);
            });
        };
        job.video ? attempt(job.input, filterFrames) : attempt(job.input, filterPicture);
    }
    finishWriting();
    return failures;
}

} // namespace cli
