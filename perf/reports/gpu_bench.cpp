// Times every public call on CUDA, resident and with transfers, and checks each result against the CPU's.
// Arguments, all optional: a substring that selects calls, then image sizes such as 1920x1080.
#include "gpu_bench.hpp"
#include "../../test/call_cases.hpp"
#include "../../test/cuda_driver.hpp"
#include "report.hpp"

#include <sys/wait.h>
#include <unistd.h>

namespace {

using namespace opencv_test;
namespace dg = cv::deepguided;

constexpr int skippedStatus = 77; // as test runners take it

/// Returns the exit status of `work`. It runs in a child process, because a kernel fault invalidates the CUDA context
/// for the rest of the process.
int runIsolated(const std::string& label, const std::function<bool()>& work)
{
    const pid_t child = fork();
    if (child == 0)
        try
        {
            _exit(work() ? 0 : 1);
        }
        catch (const std::exception& error)
        {
            const auto* fromOpenCv = dynamic_cast<const Exception*>(&error);
            std::printf("| %s | FAILED: %s |\n", label.c_str(), fromOpenCv ? fromOpenCv->err.c_str() : error.what());
            _exit(1);
        }
    int status = 0;
    if (child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status))
        return WEXITSTATUS(status);
    std::printf("| %s | FAILED: the process did not exit normally (status %d) |\n", label.c_str(), status);
    return 1;
}

/// Prints one row, and returns whether both results are within the tolerance.
bool benchmarkCall(const CallCase& call, Size size)
{
    const std::vector<Mat> inputs = call.makeInputs(size);
    const std::vector<_InputArray> hostArrays(inputs.begin(), inputs.end());
    const CallCase::Function onCpu = call.create(dg::DEVICE_CPU), onGpu = call.create(dg::DEVICE_CUDA);
    const CudaInputs resident(inputs);
    CudaImage output(Mat::zeros(size, call.outputType));
    Mat expected, transferred;
    const double residentTime = bench::measureMilliseconds([&] { onGpu(resident.arrays, output.header); });
    const double transferTime = bench::measureMilliseconds([&] { onGpu(hostArrays, transferred); });
    const double cpuTime = bench::measureMilliseconds([&] { onCpu(hostArrays, expected); });
    const double error =
        std::max(call.measureError(output.download(), expected), call.measureError(transferred, expected));
    std::printf("| %s | %dx%d | %.3f | %.2f | %.2f | %.2f%s |\n", call.name.c_str(), size.width, size.height,
                residentTime, transferTime, cpuTime, error, error <= 1 ? "" : " FAILED");
    return error <= 1;
}

bool printHeading()
{
    try
    {
        report::heading(
            format("%s, beside %d CPU threads", dg::describeDevice(dg::DEVICE_CUDA).c_str(), getNumThreads()),
            {"Call", "Size", "Resident, ms", "With transfers, ms", "CPU, ms", "Error over tolerance"});
        return true;
    }
    catch (const Exception& error)
    {
        std::printf("%s\n", error.err.c_str());
        return false;
    }
}

} // namespace

int main(int argc, char** argv)
{
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    const std::string selection = argc > 1 ? argv[1] : "";
    std::vector<Size> sizes;
    for (int i = 2; i < argc; ++i)
    {
        Size& size = sizes.emplace_back();
        char separator = 0;
        if (!(std::istringstream(argv[i]) >> size.width >> separator >> size.height) || separator != 'x' ||
            size.empty())
        {
            std::fprintf(stderr, "the size is %s; expected WIDTHxHEIGHT\n", argv[i]);
            return 2;
        }
    }
    if (sizes.empty())
        sizes = {{640, 480}, {3840, 2160}};
    if (runIsolated("Device", printHeading) != 0)
        return skippedStatus;

    int failureCount = 0;
    const auto addRows = [&](const std::string& name, const std::function<bool(Size)>& benchmark) {
        if (name.contains(selection))
            for (const Size size : sizes)
                failureCount += runIsolated(name, [&] { return benchmark(size); }) != 0;
    };
    addRows("Device copy", bench::benchmarkDeviceCopy);
    addRows("Full-size pass", bench::benchmarkFullSizePass);
    for (const CallCase& call : listCallCases(SvlrmNetworks::shipped))
        addRows(call.name, [&](Size size) { return benchmarkCall(call, size); });
    std::printf("\nFailed rows: %d\n", failureCount);
    return failureCount > 0;
}
