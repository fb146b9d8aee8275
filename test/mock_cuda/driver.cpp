// A libcuda.so.1 that validates calls as an NVIDIA GPU does, on a machine without one. Kernels do not run, and device
// memory reads as zero. Its addresses are not mapped on the host and are never reused, so any use after free is caught.
#include "driver.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <format>
#include <ranges>
#include <string_view>

MockDriver mockDriver;

namespace {

constexpr int success = 0, invalidValue = 1, outOfMemory = 2, invalidContext = 201, notFound = 500,
              illegalAddress = 700;

using Dimensions = std::array<unsigned, 3>;
constexpr Dimensions maxGrid{0x7fffffff, 65535, 65535}, maxBlock{1024, 1024, 64};
constexpr uint64_t maxThreadsPerBlock = 1024;
constexpr unsigned maxSharedBytes = 48 << 10; // without cuFuncSetAttribute, which Halide does not call

struct Kernel
{
    std::string name;
    std::vector<int> pointerIndices; // among its parameters
};

char primaryContext;
thread_local std::vector<void*> contextStack;

template <typename T>
int setOutput(T* output, T value)
{
    *output = value;
    return success;
}

int rejectCall(int code, std::string reason)
{
    mockDriver.log.rejections.push_back(std::move(reason));
    return code;
}

int recordStream(void* stream)
{
    mockDriver.log.callsOutsidePrimaryContext += contextStack.empty() || contextStack.back() != &primaryContext;
    mockDriver.log.streams.insert(stream);
    return success;
}

bool isAllocated(uintptr_t address, size_t byteCount = 1)
{
    auto entry = mockDriver.allocations.upper_bound(address);
    if (entry == mockDriver.allocations.begin())
        return false;
    --entry;
    return address + byteCount <= entry->first + entry->second;
}

int allocateMemory(uintptr_t* address, size_t byteCount)
{
    constexpr size_t alignment = 256;
    static uintptr_t nextAddress = uintptr_t{1} << 56;
    if (byteCount == 0)
        return rejectCall(invalidValue, "cuMemAlloc of 0 bytes");
    if (mockDriver.isFull)
        return outOfMemory;
    ++mockDriver.log.allocationCount;
    mockDriver.log.maxAllocationBytes = std::max(mockDriver.log.maxAllocationBytes, byteCount);
    mockDriver.allocations[nextAddress] = byteCount;
    *address = nextAddress;
    nextAddress += (byteCount / alignment + 2) * alignment;
    return success;
}

int freeMemory(uintptr_t address)
{
    ++mockDriver.log.freeCount;
    return mockDriver.allocations.erase(address) ? success : rejectCall(invalidValue, "cuMemFree of no allocation");
}

int checkCopyRange(uintptr_t address, size_t byteCount, void* stream)
{
    if (!isAllocated(address, byteCount))
        return rejectCall(invalidValue, std::format("a copy of {} bytes outside any allocation", byteCount));
    return recordStream(stream);
}

// The mock offers no pinned memory, so all host memory is pageable.
int copyToDevice(uintptr_t target, size_t byteCount, void* stream)
{
    ++mockDriver.log.pageableCopyCount;
    mockDriver.log.bytesToDevice += byteCount;
    return checkCopyRange(target, byteCount, stream);
}

int copyToHost(void* target, uintptr_t source, size_t byteCount, void* stream)
{
    ++mockDriver.log.pageableCopyCount;
    mockDriver.log.bytesToHost += byteCount;
    std::memset(target, 0, byteCount);
    return checkCopyRange(source, byteCount, stream);
}

int copyOnDevice(uintptr_t target, uintptr_t source, size_t byteCount, void* stream)
{
    return std::max(checkCopyRange(target, byteCount, stream), checkCopyRange(source, byteCount, stream));
}

int loadModule(const char** module, const char* ptx)
{
    ++mockDriver.moduleCount;
    return setOutput(module, ptx);
}

/// Reads which parameters are pointers from the kernel's PTX declaration.
int findKernel(const Kernel** kernel, std::string_view ptx, const char* name)
{
    static std::deque<Kernel> kernels;
    const size_t start = ptx.find(std::format(".entry {}(", name));
    if (start == std::string_view::npos)
        return rejectCall(notFound, std::format("no kernel {}", name));
    Kernel& found = kernels.emplace_back(name);
    const std::string_view parameters = ptx.substr(start, ptx.find(')', start) - start);
    for (const auto& [index, parameter] : parameters | std::views::split(',') | std::views::enumerate)
        if (std::string_view(parameter).contains(" .ptr "))
            found.pointerIndices.push_back(static_cast<int>(index));
    if (found.pointerIndices.empty()) // every kernel has an output, so the syntax has changed
        return rejectCall(invalidValue, std::format("{} declares no pointer parameter", name));
    return setOutput<const Kernel*>(kernel, &found);
}

int launchKernel(const Kernel& kernel, Dimensions grid, Dimensions block, unsigned sharedBytes, void* stream,
                 void** arguments)
{
    const auto isWithin = [](Dimensions values, Dimensions limits) {
        return std::ranges::equal(values, limits,
                                  [](unsigned value, unsigned limit) { return value >= 1 && value <= limit; });
    };
    if (!isWithin(grid, maxGrid))
        return rejectCall(invalidValue, std::format("{}: a grid of {}", kernel.name, grid));
    if (!isWithin(block, maxBlock) || uint64_t{block[0]} * block[1] * block[2] > maxThreadsPerBlock)
        return rejectCall(invalidValue, std::format("{}: a block of {}", kernel.name, block));
    if (sharedBytes > maxSharedBytes)
        return rejectCall(invalidValue, std::format("{}: {} bytes of shared memory", kernel.name, sharedBytes));
    for (const int index : kernel.pointerIndices)
        if (!isAllocated(*static_cast<uintptr_t*>(arguments[index])))
            return rejectCall(illegalAddress,
                              std::format("{}: argument {} is outside any allocation", kernel.name, index));
    ++mockDriver.log.launchCount;
    return recordStream(stream);
}

} // namespace

#define DRIVER(name, parameters, ...)                                                                                  \
    extern "C" int name parameters                                                                                     \
    {                                                                                                                  \
        return __VA_ARGS__;                                                                                            \
    }

DRIVER(cuInit, (), success)
DRIVER(cuDeviceGet, (int* gpu), setOutput(gpu, 0))
DRIVER(cuDeviceGetName, (char* name), std::memcpy(name, "mock", 5), success)
DRIVER(cuDevicePrimaryCtxRetain, (void** context), setOutput<void*>(context, &primaryContext))
DRIVER(cuCtxGetDevice, (int* gpu), contextStack.empty() ? invalidContext : setOutput(gpu, 0))
DRIVER(cuCtxSetCurrent, (void* context), contextStack = {context}, success)
DRIVER(cuCtxPushCurrent_v2, (void* context), contextStack.push_back(context), success)
DRIVER(cuCtxPopCurrent_v2, (), contextStack.pop_back(), success)
DRIVER(cuCtxSynchronize, (), ++mockDriver.log.synchronizationCount, success)
DRIVER(cuStreamSynchronize, (void* stream), ++mockDriver.log.synchronizationCount, recordStream(stream))
DRIVER(cuPointerGetAttribute, (int* gpu, int, uintptr_t address),
       isAllocated(address) ? setOutput(gpu, 0) : invalidValue)
DRIVER(cuMemAlloc_v2, (uintptr_t* address, size_t n), allocateMemory(address, n))
DRIVER(cuMemFree_v2, (uintptr_t address), freeMemory(address))
DRIVER(cuMemcpyHtoD_v2, (uintptr_t to, void*, size_t n), copyToDevice(to, n, nullptr))
DRIVER(cuMemcpyDtoH_v2, (void* to, uintptr_t from, size_t n), copyToHost(to, from, n, nullptr))
DRIVER(cuMemcpyDtoD_v2, (uintptr_t to, uintptr_t from, size_t n), copyOnDevice(to, from, n, nullptr))
DRIVER(cuMemcpyHtoDAsync_v2, (uintptr_t to, void*, size_t n, void* stream), copyToDevice(to, n, stream))
DRIVER(cuMemcpyDtoHAsync_v2, (void* to, uintptr_t from, size_t n, void* stream), copyToHost(to, from, n, stream))
DRIVER(cuMemcpyDtoDAsync_v2, (uintptr_t to, uintptr_t from, size_t n, void* stream), copyOnDevice(to, from, n, stream))
DRIVER(cuModuleLoadDataEx, (const char** module, const char* ptx), loadModule(module, ptx))
DRIVER(cuModuleGetFunction, (const Kernel** kernel, const char* ptx, const char* name), findKernel(kernel, ptx, name))
DRIVER(cuModuleUnload, (), success)
DRIVER(cuLaunchKernel,
       (const Kernel* kernel, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX, unsigned blockY,
        unsigned blockZ, unsigned sharedBytes, void* stream, void** arguments),
       launchKernel(*kernel, {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes, stream, arguments))

// Halide's runtime looks these up, and must not need them.
DRIVER(cuCtxCreate_v2, (), invalidValue)
DRIVER(cuCtxDestroy_v2, (), invalidValue)
DRIVER(cuCtxGetApiVersion, (), invalidValue)
DRIVER(cuDeviceGetAttribute, (), invalidValue)
DRIVER(cuDeviceGetCount, (), invalidValue)
DRIVER(cuDeviceTotalMem_v2, (), invalidValue)
DRIVER(cuMemcpy3D_v2, (), invalidValue)
DRIVER(cuModuleLoadData, (), invalidValue)
DRIVER(cuProfilerStop, (), invalidValue)
