// SVLRM proper: overlapping tiles of the pictures go to a MapPredictor, and its maps are applied.
#pragma once

#include "map_predictor.hpp"
#include "source_reader.hpp"

#include <cfloat>

namespace cv::deepguided {

struct JointProblem
{
    View guide; ///< grey, BGR or BGRA
    std::function<SourceArea(Rect)> read;
    Size sourceSize;
    Units units;
    float least = -FLT_MAX, greatest = FLT_MAX; ///< of the result
    float hole = 0;                             ///< what a hole that is not filled gets
    bool isGuidedBySource = false; ///< the guide is the one plane that `read` gives: normalized, and without holes
};

/// Each has the guide's size, or is empty and left out. None may overlap an input.
struct JointResults
{
    View filtered, alpha, beta, luma;
};

void filterJointly(const MapPredictor& predictor, const MapSettings& settings, const JointProblem& problem,
                   const JointResults& results);

} // namespace cv::deepguided
