// Timing several contenders in turn, so that a drifting machine treats them alike.
#pragma once

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <functional>

namespace bench {

using Work = std::function<void()>;

inline double millisecondsOnce(const Work& work)
{
    const int64 start = cv::getTickCount();
    work();
    return 1e3 * static_cast<double>(cv::getTickCount() - start) / cv::getTickFrequency();
}

/// Each contender's median. In each round it is warmed up, then runs for about 25 ms or at least once.
inline std::vector<double> millisecondsInTurn(const std::vector<Work>& contenders, int rounds = 3)
{
    std::vector<std::vector<double>> times(contenders.size());
    for (int round = 0; round < rounds; ++round)
        for (size_t i = 0; i < contenders.size(); ++i)
        {
            if (round == 0 || times[i][0] < 100) // a slow one gains nothing from warm caches
                contenders[i]();
            double spent = 0;
            while (spent < 25)
                spent += times[i].emplace_back(millisecondsOnce(contenders[i]));
        }
    std::vector<double> medians;
    for (std::vector<double>& samples : times)
    {
        std::ranges::sort(samples);
        medians.push_back(samples[samples.size() / 2]);
    }
    return medians;
}

/// The demo photo at any size and type, with a little noise so that it is not smoother than a camera's.
inline cv::Mat photo(cv::Size size, int type = CV_8UC3)
{
    static const cv::Mat original = cv::imread(DEEPGUIDED_DEMO_PHOTO);
    cv::Mat picture, noise(size, CV_8UC3);
    cv::resize(original, picture, size);
    cv::randu(noise, 0, 5);
    picture += noise;
    if (CV_MAT_CN(type) != 3)
        cv::cvtColor(picture, picture, CV_MAT_CN(type) == 1 ? cv::COLOR_BGR2GRAY : cv::COLOR_BGR2BGRA);
    picture.convertTo(picture, type, CV_MAT_DEPTH(type) == CV_32F ? 1 / 255.0 : CV_MAT_DEPTH(type) == CV_16U ? 257 : 1);
    return picture;
}

inline std::string nameOf(cv::Size size)
{
    return cv::format("%dx%d", size.width, size.height);
}

} // namespace bench
