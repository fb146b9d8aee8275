#include "test_precomp.hpp"

CV_TEST_MAIN("cv", std::cout << "deepguided kernels: " << cv::deepguided::cpuInstructions() << '\n')

namespace opencv_test {
namespace {

// CTest runs this program once per level, and lowers it through OPENCV_CPU_DISABLE.
TEST(Dispatch, FollowsOpenCV)
{
    const bool avx2 = checkHardwareSupport(CV_CPU_AVX2), avx512 = avx2 && checkHardwareSupport(CV_CPU_AVX512_SKX);
    const char* expected = checkHardwareSupport(CV_CPU_NEON) ? "NEON" : avx512 ? "AVX-512" : avx2 ? "AVX2" : "SSE2";
    EXPECT_EQ(dg::cpuInstructions(), expected);
}

} // namespace
} // namespace opencv_test
