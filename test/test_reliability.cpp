// Many threads, many calls, and very large pictures.
#include "devices.hpp"

#include <fstream>
#include <future>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

namespace opencv_test {
namespace {

using Call = std::function<Mat(const Mat& picture)>;

/// One of each kind, each with one object.
std::vector<Call> everyKind()
{
    const auto call = [](const auto& fill) -> Call {
        return [fill](const Mat& picture) {
            Mat result;
            fill(picture, result);
            return result;
        };
    };
    const auto enhancer = DeepGuidedFilter::create("l0_smooth", device);
    const auto refiner = DeepGuidedFilter::create("refine_segmentation", device);
    const auto upsampler = SVLRM::create("depth_upsample", device);
    const auto small = [](const Mat& picture, int type) { return makeScene(picture.size() / 4, type); };
    return {call([=](const Mat& in, Mat& out) { enhancer->apply(in, out); }),
            call([=](const Mat& in, Mat& out) { refiner->refineLabels(in, small(in, CV_32FC3), out); }),
            call([=](const Mat& in, Mat& out) { upsampler->filter(in, small(in, CV_16U), out); }),
            call([](const Mat& in, Mat& out) { on::guidedFilter(in, in, out, 3, 100); }),
            call([](const Mat& in, Mat& out) { on::fastGuidedFilter(in, in, out, 8, 100, 4); })};
}

DEVICE_TEST(Reliability, EightThreadsShareAnObject)
{
    for (const Call& call : everyKind())
    {
        std::vector<Mat> pictures, expected;
        for (int i = 0; i < 4; ++i)
            expected.push_back(call(pictures.emplace_back(makeScene({60 + 30 * i, 100}, CV_8UC3, i + 1))));
        std::vector<std::future<double>> differences(8);
        for (int i = 0; i < 8; ++i)
            differences[i] = std::async(std::launch::async, [&, i] {
                double worst = 0;
                for (int j = i; j < i + 4; ++j)
                    worst = std::max(worst, largestDifference(call(pictures[j % 4]), expected[j % 4]));
                return worst;
            });
        for (std::future<double>& difference : differences)
            EXPECT_EQ(difference.get(), 0);
    }
}

TEST(Memory, StaysFlatOverTenThousandCalls)
{
    const std::vector<Call> calls = everyKind();
    const Mat scene = makeScene({96, 96}, CV_8UC3);
    const auto inUseAfter = [&](int count) {
        RNG random(count);
        for (int i = 0; i < count; ++i) // one call in ten runs a net
            calls[i % 30 < 3 ? i % 30 : 3 + i % 2](scene(Rect(0, 0, random.uniform(24, 96), random.uniform(24, 96))));
        for (const Call& call : calls) // a net keeps the buffers of its last size
            call(scene);
        return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd);
    };
    // Each further thread gets a net of its own whenever it first overlaps with another, which is a matter of chance.
    const int usual = getNumThreads();
    setNumThreads(1);
    const double settled = inUseAfter(500);
    EXPECT_LE(inUseAfter(10000), settled + 2e5);
    setNumThreads(usual);
}

/// While it lives, the process can map only so much more.
class MemoryCap
{
public:
    explicit MemoryCap(size_t megabytes)
    {
        size_t pages = 0;
        std::ifstream("/proc/self/statm") >> pages;
        getrlimit(RLIMIT_AS, &before_);
        const rlimit cap{pages * getpagesize() + (megabytes << 20), before_.rlim_max};
        setrlimit(RLIMIT_AS, &cap);
    }
    ~MemoryCap() { setrlimit(RLIMIT_AS, &before_); }

private:
    rlimit before_{};
};

TEST(Memory, TwoHundredMegapixelsNeedLittleMore)
{
    Mat picture(12288, 16384, CV_8U, 100), result(picture.size(), CV_8U);
    const Mat corner = picture(Rect(16000, 12000, 384, 288)).setTo(200);
    const std::vector<Call> warm = everyKind(); // threads map their stacks and arenas on first use
    warm[0](corner);
    const auto expectWithin = [&](size_t megabytes, const char* name, const std::function<void()>& call) {
        const MemoryCap cap(megabytes);
        call();
        EXPECT_GE(result.at<uchar>(12287, 16383) - result.at<uchar>(0, 0), 60) << name;
        result = 0;
    };
    // A copy of the image takes 192 MiB in bytes and 768 MiB in floats.
    constexpr size_t lessThanACopy = 150;
    expectWithin(lessThanACopy, "apply", [&] {
        EXPECT_THROW(Mat(picture.size(), CV_8U).release(), cv::Exception) << "the cap is not effective";
        DeepGuidedFilter::create("l0_smooth")->apply(picture, result);
    });
    expectWithin(lessThanACopy, "guidedFilter", [&] { dg::guidedFilter(picture, picture, result, 8, 100); });
    expectWithin(lessThanACopy, "refine", [&] {
        DeepGuidedFilter::create("refine_saliency")->refine(picture, resized(picture, {256, 192}), result);
    });
    // Hole filling holds two float planes at half size, 384 MiB, and their pyramid. A float copy would not fit beside
    // them.
    expectWithin(1000, "SVLRM", [&] { SVLRM::create("closed_form")->filter(noArray(), picture, result); });
}

TEST(Memory, PastTheLimitsNothingIsAllocated)
{
    uchar sample = 0; // headers alone, which must be refused before they are read
    const Mat huge(40000, 40000, CV_8UC3, &sample), wide(1, 1 << 21, CV_8U, &sample), small(8, 8, CV_8U, 1);
    const Ptr<DeepGuidedFilter> enhancer = DeepGuidedFilter::create("detail"),
                                refiner = DeepGuidedFilter::create("refine_depth");
    const Ptr<SVLRM> denoiser = SVLRM::create("denoise");
    const MemoryCap cap(64);
    Mat result;
    for (const Mat& picture : {huge, wide})
    {
        expectError([&] { enhancer->apply(picture, result); }, {"src is", "limits"});
        expectError([&] { refiner->refine(picture, small, result); }, {"image is", "limits"});
        expectError([&] { refiner->refine(small, picture, result); }, {"prediction is", "limits"});
        expectError([&] { denoiser->filter(noArray(), picture, result); }, {"src is", "limits"});
        expectError([&] { dg::createGuidedFilter(picture, 1, 1); }, {"guide is", "limits"});
    }
    expectError([&] { dg::guidedFilter(small, small, result, 4097, 1); }, {"radius is 4097"});
    EXPECT_TRUE(result.empty());
}

} // namespace
} // namespace opencv_test
