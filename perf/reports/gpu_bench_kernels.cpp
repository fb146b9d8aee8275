// The GPU benchmark's rows below the public API. This is linked with the library's internals.
#include "../../test/cuda_driver.hpp"
#include "../../test/test_images.hpp"
#include "gpu_bench.hpp"
#include "photo_operator.hpp"
#include "public_call.hpp"

#include <algorithm>

using namespace opencv_test;
namespace dg = cv::deepguided;

static bool printRow(const char* name, Size size, double milliseconds, double error)
{
    std::printf("| %s | %dx%d | %.3f | | | %.2f%s |\n", name, size.width, size.height, milliseconds, error,
                error <= 1 ? "" : " FAILED");
    return error <= 1;
}

double bench::measureMilliseconds(const std::function<void()>& work)
{
    const auto runOnce = [&] {
        const int64 start = getTickCount();
        work();
        callDriver("cuStreamSynchronize", nullptr);
        return 1e3 * static_cast<double>(getTickCount() - start) / getTickFrequency();
    };
    runOnce();
    std::vector<double> times;
    for (double total = 0; times.size() < 3 || (total < 200 && times.size() < 101);)
        total += times.emplace_back(runOnce());
    std::ranges::sort(times);
    return times[times.size() / 2];
}

bool bench::benchmarkDeviceCopy(Size size)
{
    const Mat image = makeScene(size, CV_8UC3);
    const CudaImage source(image), output(~image);
    const double time = measureMilliseconds([&] {
        callDriver("cuMemcpyDtoDAsync_v2", output.header.data, source.header.data, source.getByteCount(), nullptr);
    });
    return printRow("Device copy", size, time, largestDifference(output.download(), image));
}

bool bench::benchmarkFullSizePass(Size size)
{
    constexpr dg::Alignment alignment = dg::Alignment::centres;
    const Mat image = makeScene(size, CV_8UC3), expected(size, CV_8UC3);
    const dg::Planes coefficients = dg::unpacked(dg::View(makeScene({448, 256}, CV_32FC(15))), {}, 0.3);
    dg::runFullSizePass(coefficients, alignment, dg::View(image), dg::View(expected), []() -> dg::PassKernel {
        return [](const dg::EnlargedRows& rows, const dg::View& source, const dg::View& result) {
            rows.run(dg::kernels::apply_bands[0][dg::layoutIndex(3)], source, 1.0f, result);
        };
    });

    CudaImage frame(image), output(image);
    const _InputArray input(frame.header);
    dg::PublicCall call(dg::DEVICE_CUDA, {&input});
    const dg::View source = call.photo(input, "frame"), target = call.output(output.header, size, CV_8UC3);
    const dg::Planes planes = dg::movedBeside(source, coefficients);
    const auto uploadTable = [&](int lowResLength, int length) {
        return dg::movedBeside(source, dg::unpacked(dg::View(dg::enlargementTable(lowResLength, length, alignment))));
    };
    const dg::Planes columns = uploadTable(planes.width(), size.width),
                     rows = uploadTable(planes.height(), size.height);
    const std::vector<int> starts = dg::enlargementRuns(planes.height(), size.height, alignment);
    const dg::DeviceMemory memory(dg::DEVICE_CUDA, CV_32S, static_cast<int64>(starts.size()));
    const dg::View runs = dg::View(starts).movedTo(memory);
    dg::copySpan(dg::View(starts), runs);
    const double time = measureMilliseconds([&] {
        dg::run(dg::kernels::gpu_apply_bands[0], planes, columns.slice(1, 0), rows.slice(1, 0), runs, source, 1.0f,
                target);
    });
    return printRow("Full-size pass", size, time, largestDifference(output.download(), expected));
}
