#include "reference_operators.hpp"

#include <algorithm>
#include <numeric>

namespace opencv_test::reference {

using cv::Mat;
using cv::Size;

namespace {

template <typename Value>
Plane planeOf(Size size, const Value& value)
{
    Plane plane(size);
    for (int y = 0; y < size.height; ++y)
        for (int x = 0; x < size.width; ++x)
            plane(y, x) = value(cv::Point(x, y));
    return plane;
}

Planes guide(const Planes& rgb, const Guidance& net)
{
    const cv::Rect picture({}, rgb[0].size());
    const int side = net.kernelSize;
    Planes hidden;
    for (int unit = 0; unit < net.hiddenWeights.rows; ++unit)
    {
        const Plane linear = planeOf(picture.size(), [&](cv::Point at) {
            double sum = 0;
            for (int i = 0; i < 3 * side * side; ++i)
                if (const cv::Point tap = at + cv::Point(i % side - side / 2, i / side % side - side / 2);
                    picture.contains(tap))
                    sum += net.hiddenWeights(unit, i) * rgb[i / (side * side)](tap);
            return sum;
        });
        cv::Scalar mean, deviation;
        cv::meanStdDev(linear, mean, deviation);
        hidden.push_back(planeOf(picture.size(), [&](cv::Point at) {
            const double normal = (linear(at) - mean[0]) / std::sqrt(deviation[0] * deviation[0] + net.normEps);
            const double value = net.passthrough * linear(at) + net.normGains(unit) * normal + net.normBiases(unit);
            return std::max(value, net.leak * value);
        }));
    }
    Mat output;
    cv::hconcat(net.outputWeights, net.outputBiases, output);
    return pointwise(hidden, output);
}

/// `moments` are local means of R, G, B and the luma of their squares.
Plane variance(const Planes& moments)
{
    return cv::max(
        moments[3] - luma({moments[0].mul(moments[0]), moments[1].mul(moments[1]), moments[2].mul(moments[2])}), 0.0);
}

Planes detailBand(Planes moments, int radius, double eps)
{
    const auto blur = [&](Planes& planes) {
        for (Plane& plane : planes)
            plane = Mat(windowSum(plane, radius, cv::BORDER_REPLICATE) / std::pow(2 * radius + 1, 2));
    };
    blur(moments);
    const Plane gain = eps / (variance(moments) + eps);
    Planes band{gain.mul(moments[0]), gain.mul(moments[1]), gain.mul(moments[2]), gain};
    blur(band);
    return band;
}

using Values = std::vector<double>;

Values cellValues(const Plane& thumbnail, cv::Point cell)
{
    const Plane block = thumbnail(cv::Rect(4 * cell, Size(4, 4)));
    return {block.begin(), block.end()};
}

double least(const Values& values)
{
    return std::ranges::min(values);
}

double greatest(const Values& values)
{
    return std::ranges::max(values);
}

double average(const Values& values)
{
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Planes bandFeatures(const Planes& moments, const Planes& coarse, const std::vector<Planes>& gridBands)
{
    const Plane grey = luma(moments), mean = luma(coarse);
    const Planes bases{luma(gridBands[0]), luma(gridBands[1])};
    Plane grain;
    cv::sqrt(variance(moments) + 1e-6, grain);
    Values below(65), colourMean(3), darkest(3), brightest(3);
    for (const double value : mean)
        for (int knot = 0; knot <= 64; ++knot)
            below[knot] += std::clamp(knot - value * 63, 0.0, 1.0) / static_cast<double>(mean.total());
    for (int c = 0; c < 3; ++c)
    {
        colourMean[c] = cv::mean(coarse[c])[0];
        cv::minMaxLoc(coarse[c], &darkest[c], &brightest[c]);
    }
    const auto rank = [&](double value) {
        const double at = value * 63 + 0.5;
        return 2 * (below[cvFloor(at)] + (at - cvFloor(at)) * (below[cvFloor(at) + 1] - below[cvFloor(at)])) - 1;
    };
    const auto compand = [](double contrast) { return 0.4 * std::log(contrast + 0.004) + 1.2; };

    Mat features(mean.size(), CV_64FC(24));
    for (cv::Point at; at.y < mean.rows; ++at.y)
        for (at.x = 0; at.x < mean.cols; ++at.x)
        {
            const Values y = cellValues(grey, at), fine = cellValues(grain, at);
            const double m = mean(at);
            Values samples, deviations, tints, steps, f;
            for (int c = 0; c < 3; ++c)
            {
                const Values colour = cellValues(moments[c], at);
                samples.push_back(least(colour));
                for (int i = 0; i < 16; ++i)
                    tints.push_back(std::abs(colour[i] - y[i] - (coarse[c](at) - m)));
                f.push_back(2 * coarse[c](at) - 1);
            }
            for (int i = 0; i < 16; ++i)
            {
                deviations.push_back(std::abs(y[i] - m));
                steps.insert(steps.end(),
                             {std::abs(y[i] - y[i % 4 ? i - 1 : i]), std::abs(y[i] - y[i < 4 ? i : i - 4])});
            }
            f.insert(f.end(), {compand(m), 2 * least(samples) - 1, rank(least(y)), rank(m), rank(greatest(y))});
            for (const double contrast : {greatest(y) - m, m - least(y), average(deviations), average(tints),
                                          greatest(steps), average(fine), greatest(fine), least(fine)})
                f.push_back(compand(contrast));
            for (int band = 0; band < 2; ++band)
            {
                const double detail = gridBands[band][3](at) * m - bases[band](at);
                f.push_back(2 * detail / (0.03 + std::abs(detail)));
            }
            for (int c = 0; c < 3; ++c)
                f.push_back(3 * (coarse[c](at) - colourMean[c]));
            for (int c = 0; c < 3; ++c)
                f.push_back(2 * (coarse[c](at) - darkest[c]) / (brightest[c] - darkest[c] + 0.05) - 1);
            std::ranges::copy(f, features.ptr<double>(at.y, at.x));
        }
    return planesOf(features);
}

/// `gates` are those of the steps within the picture, then of those that wrap.
Plane spread(const Plane& colour, const Plane* gates)
{
    const Size size = colour.size();
    Plane total(size, 0.0);
    for (const double reach : {2.0, 6.0, 20.0})
    {
        Plane divergence(size, 0.0);
        for (cv::Point at; at.y < size.height; ++at.y)
            for (at.x = 0; at.x < size.width; ++at.x)
                for (const cv::Point next :
                     {cv::Point((at.x + 1) % size.width, at.y), cv::Point(at.x, (at.y + 1) % size.height)})
                {
                    const Plane& gate = gates[next.x < at.x || next.y < at.y ? 3 : 0];
                    const double flow = (gate(at) + gate(next)) * (colour(next) - colour(at));
                    divergence(at) += flow;
                    divergence(next) -= flow;
                }
        cv::Mat_<cv::Vec2d> spectrum;
        cv::dft(divergence, spectrum, cv::DFT_COMPLEX_OUTPUT);
        spectrum.forEach([&](cv::Vec2d& value, const int* at) {
            const double laplacian =
                4 - 2 * std::cos(CV_2PI * at[0] / size.height) - 2 * std::cos(CV_2PI * at[1] / size.width);
            value *= 0.45 * reach / (1 + reach * reach * laplacian);
        });
        cv::idft(spectrum, divergence, cv::DFT_REAL_OUTPUT | cv::DFT_SCALE);
        total += divergence;
        ++gates;
    }
    return total;
}

void resizeAll(Planes& planes, Size size)
{
    for (Plane& plane : planes)
        plane = resizeBilinear(plane, size);
}

} // namespace

Plane luma(const Planes& rgb)
{
    return 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2];
}

Planes paperOperator(const Planes& rgb, const cv::Mat_<float>& net, double fitEps, const Guidance& guidance)
{
    const Size size = rgb[0].size();
    const int shortSide = std::min(size.width, size.height);
    const Size smallSize(std::min(64 * size.width / shortSide, 1024), std::min(64 * size.height / shortSide, 1024));
    Planes small, result;
    for (const Plane& plane : rgb)
        small.push_back(planeOf(smallSize, [&](cv::Point at) {
            return plane((2 * at.y + 1) * size.height / (2 * smallSize.height),
                         (2 * at.x + 1) * size.width / (2 * smallSize.width));
        }));
    const Planes output = pointwise(small, net), guides = guidance.hiddenWeights.empty() ? rgb : guide(rgb, guidance);
    for (int c = 0; c < 3; ++c)
    {
        const Planes model = fitEps > 0 ? fitWindows({output[c]}, output[3 + c], {1, fitEps, cv::BORDER_CONSTANT})
                                        : Planes{output[c], output[3 + c]};
        result.push_back(
            applyModel({resizeBilinear(model[0], size, true), resizeBilinear(model[1], size, true)}, {guides[c]}));
    }
    return result;
}

Planes bandOperator(const Planes& rgb, const cv::Mat_<float>& net, bool grey)
{
    const Size size = rgb[0].size();
    const double aspect = std::max(size.aspectRatio(), 1 / size.aspectRatio()),
                 cells = 64 * std::sqrt(std::min(1.0, 4 / aspect));
    const auto side = [&](bool isLong) {
        return 8 * std::clamp(cvFloor(cells * (isLong ? aspect : 1) / 8 + 0.5), 2, 128);
    };
    const Size grid(side(size.width >= size.height), side(size.width < size.height));

    Planes moments = rgb, coarse;
    moments.push_back(luma({rgb[0].mul(rgb[0]), rgb[1].mul(rgb[1]), rgb[2].mul(rgb[2])}));
    for (Plane& plane : moments)
    {
        plane = shrinkByArea(plane, grid * 4);
        coarse.push_back(shrinkByArea(plane, grid));
    }
    const auto flat = [&](int c) { return Plane(grid, cv::mean(coarse[c])[0]); };
    const std::vector<Planes> gridBands{
        detailBand(coarse, 1, 3e-3), detailBand(coarse, 4, 2e-2), {flat(0), flat(1), flat(2), Plane(grid, 1.0)}};

    // Slopes 0-2, luma slopes 3-5, offsets 6-8, fine gain and limit, tone gain, low and high, then the bands' weights.
    Planes p = pointwise(bandFeatures(moments, coarse, gridBands), net);
    double contrast = 0;
    for (const Plane& plane : {coarse[0], coarse[1], coarse[2], luma(moments)})
        contrast += std::ranges::max(plane) - std::ranges::min(plane);
    for (Plane& plane : p)
        plane = Mat(cv::mean(plane)[0] + std::min(100 * contrast, 1.0) * (plane - cv::mean(plane)[0]));
    const auto addBand = [&](const Plane& weight, const Planes& band) {
        for (int c = 0; c < 3; ++c)
        {
            p[c] += weight.mul(band[3]);
            p[6 + c] -= weight.mul(band[c]);
        }
    };
    const Plane mean = luma(coarse), middle = mean + 0.1 * p[13], halfWidth = cv::abs(0.06 + 0.1 * p[12]);
    for (int c = 0; c < 3; ++c)
    {
        p[6 + c] = Mat(0.25 * p[6 + c] - p[c].mul(grey ? mean : coarse[c]) - p[3 + c].mul(mean) - p[11].mul(middle));
        p[c] += 1;
        if (p.size() > 24)
            p[6 + c] += spread(coarse[c], &p[24]);
    }
    p[10] = cv::abs(0.03 + 0.1 * p[10]);
    p[12] = middle - halfWidth;
    p[13] = middle + halfWidth;
    for (int i = 0; i < 3; ++i)
        addBand(p[14 + i], gridBands[i]);

    resizeAll(p, grid * 4);
    const std::pair<int, double> bands[] = {{0, 1e3}, {0, 3e-4}, {0, 3e-3}, {1, 1e3}, {1, 4e-4}, {1, 4e-3}, {3, 2e-3}};
    for (int i = 0; i < 7; ++i)
        addBand(p[17 + i], detailBand(moments, bands[i].first, bands[i].second));
    p.resize(14);
    p.push_back(luma(moments));

    resizeAll(p, size);
    const Plane y = luma(rgb);
    Planes result;
    for (int c = 0; c < 3; ++c)
        result.push_back(planeOf(size, [&](cv::Point at) {
            return p[c](at) * (grey ? y : rgb[c])(at) + p[3 + c](at) * y(at) + p[6 + c](at) +
                   p[9](at) * std::clamp(y(at) - p[14](at), -p[10](at), p[10](at)) +
                   p[11](at) * std::clamp(y(at), p[12](at), p[13](at));
        }));
    return grey ? Planes(3, luma(result)) : result;
}

} // namespace opencv_test::reference
