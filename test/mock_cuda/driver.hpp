// What the mock of NVIDIA's driver has recorded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

struct MockDriver
{
    struct Log
    {
        /// Calls that may block the host until the stream is idle, according to NVIDIA's documentation.
        int getWaitCount() const { return synchronizationCount + pageableCopyCount + allocationCount + freeCount; }

        int launchCount = 0, callsOutsidePrimaryContext = 0;
        int synchronizationCount = 0, pageableCopyCount = 0, allocationCount = 0, freeCount = 0;
        size_t bytesToDevice = 0, bytesToHost = 0, maxAllocationBytes = 0;
        std::set<void*> streams;             ///< of launches and copies
        std::vector<std::string> rejections; ///< the reason for each call that hardware would not accept
    };

    Log log;
    std::map<uintptr_t, size_t> allocations; ///< byte counts by address
    int moduleCount = 0;                     ///< Halide loads one module for each kernel variant that runs
    bool isFull = false;                     ///< allocations fail
};

extern "C" MockDriver mockDriver;
