// The part of opencv_ts that the accuracy tests use, over plain GoogleTest. The real one needs the source of the OpenCV
// in use, and links highgui and videoio.
#pragma once

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <gtest/gtest.h>

#include <iostream>

namespace opencv_test {

using namespace cv;

/// GoogleTest takes an exception of this type as already reported.
struct SkipTestException : testing::AssertionException
{
    explicit SkipTestException(const std::string& reason)
        : AssertionException({testing::TestPartResult::kSkip, "", 0, ""})
    {
        [&] { GTEST_SKIP() << reason; }();
    }
};

} // namespace opencv_test

#define CV_TEST_MAIN(folder, ...)                                                                                      \
    int main(int argc, char** argv)                                                                                    \
    {                                                                                                                  \
        testing::InitGoogleTest(&argc, argv);                                                                          \
        __VA_ARGS__;                                                                                                   \
        return RUN_ALL_TESTS();                                                                                        \
    }
