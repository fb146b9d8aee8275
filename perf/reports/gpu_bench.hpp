// The parts of deepguided_gpu_bench.
#pragma once

#include <opencv2/core.hpp>

#include <functional>

namespace bench {

/// The median wall time of `work` and a wait for the default stream, over 3 to 101 runs after a warm-up.
double measureMilliseconds(const std::function<void()>& work);

/// Each prints one row for an 8UC3 image, and returns whether the result is correct.
bool benchmarkDeviceCopy(cv::Size size);
bool benchmarkFullSizePass(cv::Size size);

} // namespace bench
