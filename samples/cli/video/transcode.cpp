// The only part of the command that uses OpenCV's videoio.
#include "../video_file.hpp"

#include <opencv2/videoio.hpp>

#include <future>
#include <utility>

void cli::deepguidedTranscode(const VideoJob& job)
{
    cv::VideoCapture reader(job.input, cv::CAP_FFMPEG);
    cv::Mat frame;
    if (!reader.read(frame))
        throw std::runtime_error("not a video that OpenCV can decode, or truncated");
    const double stated = reader.get(cv::CAP_PROP_FRAME_COUNT), rate = reader.get(cv::CAP_PROP_FPS);

    cv::VideoWriter writer;
    std::future<void> writing; // the last frame is encoded while the next is decoded and filtered
    int frames = 0;
    do
    {
        job.filter(frame);
        // The writer would drop an odd last row or column.
        cv::copyMakeBorder(cv::Mat(frame), frame, 0, frame.rows % 2, 0, frame.cols % 2, cv::BORDER_REPLICATE);
        if (frames == 0 && !writer.open(job.output, cv::CAP_FFMPEG, job.codec, rate > 0 ? rate : 25, frame.size()))
            throw std::runtime_error("OpenCV has no encoder for the output's format; try .avi");
        if (writing.valid())
            writing.get();
        writing = std::async(std::launch::async, [&writer, done = std::exchange(frame, {})] { writer.write(done); });
        job.showProgress(std::min(++frames / std::max(stated, 1.0), 1.0));
    } while (reader.read(frame));
    writing.get();
    writer.release();

    // Some containers state only a duration, which the sound may make a little longer.
    if (frames < 0.95 * stated - 2)
        throw std::runtime_error(cv::format("the video is truncated: it has %d of its %.0f frames", frames, stated));
    // The writer reports no failure, not even a full disk.
    if (cv::VideoCapture(job.output, cv::CAP_FFMPEG).get(cv::CAP_PROP_FRAME_COUNT) < frames - 1)
        throw std::runtime_error("the output could not be written whole");
}
