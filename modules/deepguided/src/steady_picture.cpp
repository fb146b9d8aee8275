#include "steady_picture.hpp"

#include "kernel_call.hpp"
#include "value_range.hpp"

#include <algorithm>

namespace cv::deepguided {
namespace {

constexpr float memoryFrames = 18;

/// When less of the picture than this stands still, it is a new scene or a moving camera.
constexpr float leastStillShare = 0.6f;

/// The deviation of `difference(y, x)`, from the median over a grid, so that edges and moving things do not count.
template <typename Difference>
float robustDeviation(Size size, const Difference& difference)
{
    std::vector<float> sizes{0};
    for (int y = 1; y < size.height - 1; y += 1 + size.height / 48)
        for (int x = 1; x < size.width - 1; x += 1 + size.width / 48)
            sizes.push_back(std::abs(difference(y, x)));
    std::ranges::nth_element(sizes, sizes.begin() + sizes.size() / 2);
    return 1.483f * sizes[sizes.size() / 2];
}

/// Change over time overstates the noise when everything moves, and roughness does when everything is textured.
float noiseBetween(const View& frame, const View& before)
{
    const auto at = [](const View& planes, int y, int x) { return planes.slice(2, y).data<float>()[x]; };
    const float change =
        robustDeviation(frame.size(), [&](int y, int x) { return at(frame, y, x) - at(before, y, x); });
    const float roughness = robustDeviation(frame.size(), [&](int y, int x) {
        return (at(frame, y - 1, x - 1) - at(frame, y - 1, x + 1) - at(frame, y + 1, x - 1) + at(frame, y + 1, x + 1)) /
               2;
    });
    return std::max(std::min(change, 1.5f * roughness), 0.2f / 255);
}

} // namespace

Planes SteadyPicture::next(const Planes& frame, int colours)
{
    if (!steady_.empty() && frame.size() == steady_.size() && frame.channels() == steady_.channels())
    {
        const auto planes = [&](int count) { return Planes(frame.width(), count, frame.height()); };
        const Planes stillness = planes(1), blend = planes(frame.channels());
        call(kernels::steady_planes, frame, steady_, colours, noiseBetween(frame, steady_), memoryFrames, stillness,
             blend);
        if (measureRange(stillness).mean[0] >= leastStillShare)
        {
            afresh_ = false;
            return steady_ = blend;
        }
    }
    afresh_ = true;
    return steady_ = frame;
}

} // namespace cv::deepguided
