// Ties Halide's runtime to OpenCV. These definitions replace the runtime's weak ones, and like them are not exported,
// so an application's own Halide runtime is left alone.
#include "kernel_call.hpp"

#include <opencv2/deepguided.hpp>

#include <mutex>
#include <string>

namespace cv::deepguided {
namespace {

thread_local std::string lastError;

enum class CpuLevel
{
    baseline,
    avx2,
    avx512
};

/// Asks OpenCV, which knows whether the system saves the wide registers, and honours OPENCV_CPU_DISABLE.
CpuLevel cpuLevel()
{
    static const CpuLevel level = !checkHardwareSupport(CV_CPU_AVX2) || !checkHardwareSupport(CV_CPU_FMA3)
                                      ? CpuLevel::baseline
                                      : (checkHardwareSupport(CV_CPU_AVX512_SKX) ? CpuLevel::avx512 : CpuLevel::avx2);
    return level;
}

} // namespace

void throwKernelError(int code)
{
    std::string message = std::move(lastError);
    lastError.clear();
    const bool noMemory = code == halide_error_code_out_of_memory || code == halide_error_code_device_malloc_failed ||
                          message.contains("OUT_OF_MEMORY") || message.contains("ALLOCATION_FAILURE");
    CV_Error_(
        noMemory ? Error::StsNoMem : Error::StsError,
        ("%s (code %d): %s", noMemory ? "the device is out of memory" : "a kernel failed", code, message.c_str()));
}

String cpuInstructions()
{
#ifdef __aarch64__
    return "NEON";
#else
    return cpuLevel() == CpuLevel::avx512 ? "AVX-512" : cpuLevel() == CpuLevel::avx2 ? "AVX2" : "SSE2";
#endif
}

} // namespace cv::deepguided

using cv::deepguided::CpuLevel;

// The kernel then returns a code, and its caller throws.
extern "C" void halide_error(void*, const char* message)
{
    cv::deepguided::lastError += message; // the first says why, and later ones where
}

extern "C" int halide_can_use_target_features(int count, const uint64_t* features)
{
    const auto needs = [&](int feature) {
        return feature / 64 < count && (features[feature / 64] >> feature % 64 & 1);
    };
    const CpuLevel needed = needs(halide_target_feature_avx512)
                                ? CpuLevel::avx512
                                : (needs(halide_target_feature_avx2) ? CpuLevel::avx2 : CpuLevel::baseline);
    return needed <= cv::deepguided::cpuLevel();
}

extern "C" int halide_do_par_for(void* context, halide_task_t task, int first, int count, uint8_t* closure)
{
    std::mutex mutex;
    int failure = 0;
    std::string message;
    cv::deepguided::parallelTasks(count, [&](int i) {
        if (const int code = task(context, first + i, closure))
        {
            const std::lock_guard lock(mutex);
            failure = code;
            message = cv::deepguided::lastError; // of the worker's thread
        }
    });
    if (failure)
        cv::deepguided::lastError = message;
    return failure;
}
