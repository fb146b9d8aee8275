// Edge-aware smoothing by weighted least squares, shared by detail manipulation and dehazing.
#pragma once

#include <opencv2/core.hpp>

#include <functional>

namespace operators {

/// Maps a plane of absolute differences between neighbouring guide pixels to a plane of positive weights.
using EdgeWeights = std::function<cv::Mat1f(const cv::Mat1f& difference)>;

/// Returns the u that solves confidence_p (u_p - target_p) + sum of w_pq (u_p - u_q) = 0, where q runs over the
/// 4-neighbours of p inside the picture and w_pq = edgeWeights(|guide_p - guide_q|).
///
/// The three planes have one size. Confidences are not negative, and at least one is positive. Iteration stops when the
/// estimated error of every pixel is within the tolerance, in the target's units; failing that, it throws.
cv::Mat1f solveWeightedLeastSquares(const cv::Mat1f& target, const cv::Mat1f& confidence, const cv::Mat1f& guide,
                                    const EdgeWeights& edgeWeights, float tolerance);

} // namespace operators
