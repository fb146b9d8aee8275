#include "guidance_net.hpp"

#include "enlarge.hpp"

namespace cv::deepguided {

GuidanceNet::GuidanceNet(const Manifest& entries)
    : kernelSize_(entries.integer("kernel_size", 1, 3)), normGains_(entries.numbers("norm_gains", 0, 256)),
      normBiases_(entries.numbers("norm_biases", normGains_.size())),
      hiddenWeights_(entries.numbers("hidden_weights", normGains_.size() * inputs())),
      outputWeights_(entries.numbers("output_weights", 3 * normGains_.size())),
      outputBiases_(entries.numbers("output_biases", 3)), passthrough_(entries.number("passthrough", -1e6, 1e6)),
      normEps_(entries.number("norm_eps", 1e-12, 1e6)), leak_(static_cast<float>(entries.number("leak", 0, 1)))
{
    if (kernelSize_ == 2)
        entries.refuse("has a guidance net with kernel_size 2; expected 1 or 3");
}

Planes GuidanceNet::makeColourPlanes(Size size) const
{
    const int rim = kernelSize_ - 1;
    return Planes(roundUp(size.width, enlargedBlock) + rim, 3, size.height + rim).clear();
}

View GuidanceNet::colourAround(const View& picture, Rect area, Planes& scratch) const
{
    const int reach = kernelSize_ / 2;
    const Rect wanted(area.tl() - Point(reach, reach), area.br() + Point(reach, reach));
    const Rect inside = wanted & Rect({}, picture.size());
    if (inside != wanted)
        scratch.clear();
    unpack(threeChannels(picture.crop(inside)), scratch.crop(inside - wanted.tl()), {}, unitScale(picture.depth()));
    return scratch.crop(2, 0, wanted.height).reversed(1);
}

/// The mean products of the first layer's inputs, with a 1 appended to them.
Mat_<double> GuidanceNet::patchMoments(const View& picture) const
{
    // Areas are small enough for the first-level cache, and for sums in single precision.
    const Size step(512, 4);
    const int count = inputs() + 1, strips = std::min(divUp(picture.height(), 64), 64);
    std::vector<Mat_<double>> totals(strips);
    parallelTasks(strips, [&](int strip) {
        const Range rows = share(picture.height(), strips, strip);
        Planes scratch = makeColourPlanes(step);
        Mat_<float> sums(count, count);
        totals[strip] = Mat::zeros(count, count, CV_64F);
        for (int y = rows.start; y < rows.end; y += step.height)
            for (int x = 0; x < picture.width(); x += step.width)
            {
                const Rect area = Rect({x, y}, step) & Rect(0, 0, picture.width(), rows.end);
                for (int ahead = area.br().y; ahead < std::min(area.br().y + step.height, rows.end); ++ahead)
                    prefetch(picture.crop(Rect(x, ahead, area.width, 1)));
                call(kernels::patch_moments[kernelSize_ / 2], colourAround(picture, area, scratch), area.width,
                     View(sums).slice(1, 0));
                std::transform(sums[0], sums[0] + sums.total(), totals[strip][0], totals[strip][0], std::plus<>());
            }
    });
    for (int strip = 1; strip < strips; ++strip)
        totals[0] += totals[strip];
    return totals[0] / Size2d(picture.size()).area();
}

Mat_<double> GuidanceNet::patchMomentsOnGpu(const View& picture) const
{
    // The size of the grid of partial sums, a thread to each.
    const int across = std::min(picture.width(), 128), down = std::min(picture.height(), 32);
    const int count = inputs() + 1;
    const Mat partial(count * count, across * down, CV_32F);
    run(kernels::gpu_patch_moments[depthIndex(picture.depth())][kernelSize_ / 2], picture,
        View(partial.data, CV_32F, {{across, 1}, {count * count, across * down}, {down, across}}));
    Mat totals;
    reduce(partial, totals, 1, REDUCE_SUM, CV_64F);
    return totals.reshape(1, count) / Size2d(picture.size()).area();
}

Mat_<float> GuidanceNet::unitsFor(const View& picture) const
{
    const int n = inputs(), count = static_cast<int>(normGains_.size());
    const Mat_<double> moments = picture.memory() ? patchMomentsOnGpu(picture) : patchMoments(picture);
    Mat_<float> units(count, n + 4);
    for (int unit = 0; unit < count; ++unit)
    {
        const float* weights = &hiddenWeights_[static_cast<size_t>(unit) * n];
        double mean = 0, meanSquare = 0;
        for (int i = 0; i < n; ++i)
        {
            mean += weights[i] * moments(n, i);
            for (int j = 0; j < n; ++j)
                meanSquare += weights[i] * moments(i, j) * weights[j];
        }
        const double gain = normGains_[unit] / std::sqrt(std::max(meanSquare - mean * mean, 0.0) + normEps_);
        for (int i = 0; i < n; ++i)
            units(unit, i) = static_cast<float>((passthrough_ + gain) * weights[i]);
        units(unit, n) = static_cast<float>(normBiases_[unit] - gain * mean);
        for (int c = 0; c < 3; ++c)
            units(unit, n + 1 + c) = outputWeights_[c * count + unit];
    }
    return units;
}

} // namespace cv::deepguided
