// What every accuracy test uses.
#pragma once

#include "test_images.hpp"

#include <opencv2/deepguided.hpp>
#include <opencv2/ts.hpp>

namespace opencv_test {

namespace dg = cv::deepguided;

/// Expects `compute` to give the same with one thread as with several, by default to the bit.
template <typename Compute>
void expectSameForAnyThreadCount(const Compute& compute, double tolerance = 0)
{
    const int usual = getNumThreads();
    setNumThreads(1);
    const Mat alone = compute();
    for (int threads : {2, 3, usual})
    {
        setNumThreads(threads);
        EXPECT_LE(largestDifference(compute(), alone), tolerance) << threads << " threads";
    }
}

/// Expects a cv::Exception whose message holds each of the phrases.
template <typename Action>
void expectError(const Action& action, std::initializer_list<const char*> phrases)
{
    try
    {
        action();
        ADD_FAILURE() << "no exception about " << *phrases.begin();
    }
    catch (const cv::Exception& error)
    {
        for (const char* phrase : phrases)
            EXPECT_TRUE(error.err.contains(phrase)) << '"' << phrase << "\" is not in: " << error.err;
    }
}

} // namespace opencv_test
