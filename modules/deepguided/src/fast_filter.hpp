// The guided filter fitted on small pictures and applied at full size (He and Sun, 2015).
#pragma once

#include "resample.hpp"
#include "window_filter.hpp"

#include <cfloat>

namespace cv::deepguided {

/// What becomes of the filtered values.
struct Outcome
{
    float least = -FLT_MAX, greatest = FLT_MAX;
    /// If there are labels, one per channel, each pixel gets that of its greatest channel.
    std::vector<float> labels;
};

/// Writes planes that are within the outcome's limits already.
void store(const View& results, const Outcome& outcome, const View& dst);

/// Fits `small` and applies the result to the full-size guide. `dst` is either the guide's own pixels or apart from
/// them, and does not overlap `small`. The guide has no missing sample unless `small` has holes.
void fitAndEnlarge(const WindowProblem& small, const View& guide, const View& dst, const Outcome& outcome = {});

/// The same for a `guide` that may have missing samples. An empty `lowRes.guide` stands for the area means of its valid
/// pixels.
void upsampleAroundHoles(WindowProblem lowRes, const View& guide, const View& dst);

/// Shrinks the problem to `size` first. Its radius counts small pixels. Where there are holes it takes area means,
/// whatever the `sampling`, since linear sampling would pass over sparse data.
void filterSmall(const WindowProblem& problem, Size size, Sampling sampling, const View& dst);

} // namespace cv::deepguided
