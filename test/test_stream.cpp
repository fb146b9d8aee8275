// An operator on the frames of a video.
#include "devices.hpp"

namespace opencv_test {
namespace {

constexpr const char* operators[] = {"l0_smooth", "detail", "style", "dehaze", "retouch"};

template <typename Filter>
Mat applied(const Ptr<Filter>& filter, const Mat& frame)
{
    Mat result;
    filter->apply(frame, result);
    return result;
}

Mat blockMeans(const Mat& frame)
{
    return resized(converted(frame, CV_32F), frame.size() / 16);
}

TEST(Stream, HalvesTheFlickerOfAStillScene)
{
    const Mat still = DepthScene({640, 480}).picture;
    for (const char* name : operators)
        for (const double sigma : {2.0, 10.0})
        {
            const Ptr<DeepGuidedFilter> filter = DeepGuidedFilter::create(name);
            const Ptr<DeepGuidedStream> stream = filter->createStream();
            Mat before[2];
            double change[2] = {};
            for (int i = 0; i < 12; ++i)
            {
                const Mat frame = withNoise(still, sigma, i + 1);
                const Mat now[] = {blockMeans(applied(filter, frame)), blockMeans(applied(stream, frame))};
                EXPECT_EQ(stream->wasCut(), i == 0);
                for (int k = 0; k < 2; ++k)
                {
                    change[k] += i > 0 ? cv::norm(now[k], before[k], NORM_L1) : 0;
                    before[k] = now[k];
                }
            }
            EXPECT_LE(change[1], change[0] / 2) << name << ", sigma " << sigma;
        }
}

TEST(Stream, MovingThingLeavesNoTrail)
{
    const Mat still = DepthScene({640, 480}).picture;
    for (const char* name : operators)
    {
        // Behind it, what differs between a stream that saw the thing move and one that saw it where it ends.
        const Ptr<DeepGuidedFilter> filter = DeepGuidedFilter::create(name);
        Mat results[2];
        for (const int moving : {0, 1})
        {
            const Ptr<DeepGuidedStream> stream = filter->createStream();
            for (int i = 0; i < 10; ++i)
            {
                Mat frame = still.clone();
                circle(frame, {moving ? 130 + 30 * i : 400, 240}, 50, Scalar(250, 250, 250), FILLED);
                results[moving] = blockMeans(applied(stream, withNoise(frame, 3, i + 1)).colRange(0, 336));
            }
            EXPECT_FALSE(stream->wasCut());
        }
        EXPECT_LE(largestDifference(results[0], results[1]), 3) << name;
    }
}

DEVICE_TEST(Stream, CutsResetsAndNewSizesLeaveNoGhost)
{
    const Ptr<DeepGuidedFilter> filter = DeepGuidedFilter::create("detail", device);
    const Ptr<DeepGuidedStream> stream = filter->createStream();
    const Mat first = makeScene({320, 240}, CV_8UC3), second = makeScene({320, 240}, CV_8UC3, 7);
    for (const Mat& next : {second, Mat(second.t()), withNoise(first, 3, 9)})
    {
        for (int i = 0; i < 3; ++i)
            applied(stream, withNoise(first, 3, i + 1));
        EXPECT_FALSE(stream->wasCut());
        if (next.size() == first.size() && rmse(next, first) < 5)
            stream->reset();
        EXPECT_LE(largestDifference(applied(stream, next), applied(filter, next)), 1);
        EXPECT_TRUE(stream->wasCut());
    }
}

TEST(Stream, OutlivesItsFilter)
{
    const Mat frame = makeScene({64, 48}, CV_16UC1);
    const Ptr<DeepGuidedStream> stream = DeepGuidedFilter::create("dehaze")->createStream();
    applied(stream, frame);
    EXPECT_LE(largestDifference(applied(stream, frame), applied(DeepGuidedFilter::create("dehaze"), frame)), 1);
}

} // namespace
} // namespace opencv_test
