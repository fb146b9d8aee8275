// CUDA through the driver alone, which is loaded on first use. The hooks replace the weak ones of Halide's runtime.
#include "gpu_context.hpp"

#include <opencv2/deepguided/cuda.hpp>

#include <dlfcn.h>
#include <map>
#include <mutex>
#include <utility>

namespace cv::deepguided {
namespace {

// Plain pointers, since Halide's runtime asks for them at exit, when objects may be gone.
thread_local void *currentContext = nullptr, *currentStream = nullptr;
thread_local int currentGpu = 0;

void* driver()
{
    static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
    return library;
}

/// Gives the driver's result, which is 0 for success.
template <typename... Arguments>
int tryDriver(const char* function, Arguments... arguments)
{
    void* const address = dlsym(driver(), function);
    if (!address)
        CV_Error_(Error::GpuNotSupported, ("DEVICE_CUDA is not available: the NVIDIA driver has no %s", function));
    return reinterpret_cast<int (*)(Arguments...)>(address)(arguments...);
}

template <typename... Arguments>
void callDriver(const char* function, Arguments... arguments)
{
    if (const int result = tryDriver(function, arguments...))
    {
        const char* text = nullptr;
        tryDriver("cuGetErrorString", result, &text);
        CV_Error_(Error::GpuNotSupported,
                  ("DEVICE_CUDA is not available: %s says \"%s\" (%d)", function, text ? text : "?", result));
    }
}

int gpuHolding(const void* address)
{
    constexpr int deviceOrdinalAttribute = 9;
    int ordinal = 0, gpu = 0;
    if (tryDriver("cuPointerGetAttribute", &ordinal, deviceOrdinalAttribute, address))
        CV_Error(Error::StsBadArg, "a GpuMat points to memory that CUDA does not know; expected a device pointer");
    callDriver("cuDeviceGet", &gpu, ordinal);
    return gpu;
}

/// Kept for the life of the process, as the CUDA runtime keeps it: compiled kernels and pooled memory belong to it.
void* primaryContext(int gpu)
{
    static std::mutex mutex;
    static std::map<int, void*> contexts;
    const std::lock_guard lock(mutex);
    if (!contexts[gpu])
        callDriver("cuDevicePrimaryCtxRetain", &contexts[gpu], gpu);
    return contexts[gpu];
}

} // namespace

void openCuda(const void* address)
{
    if (!driver())
        CV_Error(Error::GpuNotSupported,
                 "DEVICE_CUDA is not available: the NVIDIA driver (libcuda.so.1) was not found");
    callDriver("cuInit", 0u);

    if (address)
        currentGpu = gpuHolding(address);
    else if (tryDriver("cuCtxGetDevice", &currentGpu))
        callDriver("cuDeviceGet", &currentGpu, 0);
    currentContext = primaryContext(currentGpu);
}

void checkCudaAddress(const void* address)
{
    if (gpuHolding(address) != currentGpu)
        CV_Error(Error::StsBadArg, "the GpuMats are on different GPUs; expected all on one");
}

String cudaDeviceName()
{
    char name[256] = {};
    callDriver("cuDeviceGetName", &name[0], static_cast<int>(sizeof name) - 1, currentGpu);
    return name;
}

cuda::StreamScope::StreamScope(void* stream) : before_(std::exchange(currentStream, stream)) {}

cuda::StreamScope::~StreamScope()
{
    currentStream = before_;
}

} // namespace cv::deepguided

extern "C" void* halide_cuda_get_symbol(void*, const char* name)
{
    return dlsym(cv::deepguided::driver(), name);
}

extern "C" int halide_cuda_acquire_context(void*, void** context, bool create)
{
    *context = create ? cv::deepguided::currentContext : nullptr;
    return 0;
}

extern "C" int halide_cuda_release_context(void*)
{
    return 0;
}

extern "C" int halide_cuda_get_stream(void*, void*, void** stream)
{
    *stream = cv::deepguided::currentStream;
    return 0;
}

// Freed memory is pooled by stream, and the handle of CU_STREAM_PER_THREAD names another stream in each thread.
extern "C" bool halide_can_reuse_device_allocations(void*)
{
    return reinterpret_cast<uintptr_t>(cv::deepguided::currentStream) != 2;
}
