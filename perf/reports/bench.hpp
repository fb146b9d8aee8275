// The tables of the speed report that have files of their own. doc/performance.md gives the method.
#pragma once

#include "report.hpp"
#include "timing.hpp"

#include <opencv2/deepguided.hpp>

namespace bench {

using namespace cv;
using report::heading;
namespace dg = cv::deepguided;

inline const Size vga(640, 480), fullHd(1920, 1080), ultraHd(3840, 2160), fiftyMegapixels(8660, 5774);

void jointTable();
void refineTable();
void everyCallTable();
void commandTable();

/// A prediction or a depth map: a smooth version of the photo.
inline Mat smoothMap(Size size, int type)
{
    Mat map = photo(size, type);
    blur(map, map, {5, 5});
    return map;
}

/// Logits for which each class wins somewhere, so that none can be left out.
inline Mat classScores(int classes, Size size)
{
    Mat coarse(12, 16, CV_32FC(classes)), scores;
    RNG(1).fill(coarse.reshape(1), RNG::NORMAL, 0, 3);
    resize(coarse, scores, size, 0, 0, INTER_CUBIC);
    return scores;
}

} // namespace bench
