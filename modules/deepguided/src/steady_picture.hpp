// What a video stream remembers: the small picture from which an operator's coefficients follow, averaged over time
// wherever the scene stands still.
#pragma once

#include "planes.hpp"

namespace cv::deepguided {

class SteadyPicture
{
public:
    /// Takes in a frame's small planes, on the host, of which the first `colours` are colours in 0..1.
    Planes next(const Planes& frame, int colours);

    void reset() { steady_ = {}; }

    /// True if the last frame owed nothing to those before it.
    bool startedAfresh() const { return afresh_; }

private:
    Planes steady_;
    bool afresh_ = false;
};

} // namespace cv::deepguided
