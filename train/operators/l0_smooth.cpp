// L0 gradient minimisation (Xu et al. 2011), by half-quadratic splitting.
#include "operators.hpp"
#include "picture.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace operators {
namespace {

constexpr double lambda = 0.01; // the price of a pixel with a gradient, for intensities in [0, 1]
constexpr double betaGrowth = 2;
constexpr double betaLimit = 1e5;

using Planes = std::vector<cv::Mat1f>;

/// A DFT's work per sample, which is proportional to the sum of the prime factors of its length.
int transformCost(int length)
{
    int cost = 0;
    for (int factor = 2; length > 1; ++factor)
        for (; length % factor == 0; length /= factor)
            cost += factor;
    return cost;
}

/// Applies out[y] = in[y] + pole * out[y - 1] in place to every column, taken as periodic. Each column has its own
/// pole in (0, 1); wrapGain is 1 / (1 - pole^rows), the sum over all earlier periods.
void filterColumns(cv::Mat1f& plane, const std::vector<float>& pole, const std::vector<float>& wrapGain, bool upwards)
{
    const int width = plane.cols;
    const auto rowAt = [&](int step) { return plane[upwards ? plane.rows - 1 - step : step]; };
    std::vector<float> state(width, 0.f);
    for (int step = 0; step < plane.rows; ++step)
    {
        const float* row = rowAt(step);
        for (int x = 0; x < width; ++x)
            state[x] = row[x] + pole[x] * state[x];
    }
    for (int x = 0; x < width; ++x)
        state[x] *= wrapGain[x];
    for (int step = 0; step < plane.rows; ++step)
    {
        float* row = rowAt(step);
        for (int x = 0; x < width; ++x)
            row[x] = state[x] = row[x] + pole[x] * state[x];
    }
}

/// Replaces each plane f by the u with u / beta - laplacian(u) = f, on a periodic domain.
///
/// After a DFT of the rows, each column is a cyclic tridiagonal system (1 - pole z)(1 - pole / z) / pole. Two recursive
/// filters invert it exactly, in a fraction of the time of a DFT down the columns and back.
void solveScreenedPoisson(Planes& planes, double beta)
{
    const cv::Size size = planes[0].size();
    std::vector<float> pole(size.width), wrapGain(size.width);
    for (int x = 0; x < size.width; ++x)
    {
        const int frequency = (x + 1) / 2; // cv::dft packs a real row as Re0, Re1, Im1, Re2, ...
        const double halfDiagonal = 2 - std::cos(2 * CV_PI * frequency / size.width) + 0.5 / beta;
        pole[x] = halfDiagonal - std::sqrt(halfDiagonal * halfDiagonal - 1);
        wrapGain[x] = 1 / (1 - std::pow(double{pole[x]}, size.height));
    }
    for (cv::Mat1f& plane : planes)
    {
        cv::dft(plane, plane, cv::DFT_ROWS);
        filterColumns(plane, pole, wrapGain, false);
        filterColumns(plane, pole, wrapGain, true);
        for (int y = 0; y < size.height; ++y)
            std::transform(pole.begin(), pole.end(), plane[y], plane[y], std::multiplies<>());
        cv::idft(plane, plane, cv::DFT_ROWS | cv::DFT_SCALE);
    }
}

/// The forward differences of row y, one row of dx and dy per channel, kept only at the pixels where their squared
/// norm over all channels is below the threshold. These are the gradients that the next step flattens.
void findWeakGradients(const Planes& smooth, int y, float threshold, cv::Mat1f& dx, cv::Mat1f& dy)
{
    const int width = dx.cols;
    std::vector<float> energy(width, 0.f);
    for (int channel = 0; channel < dx.rows; ++channel)
    {
        const float* row = smooth[channel][y];
        const float* below = smooth[channel][(y + 1) % smooth[channel].rows];
        float *across = dx[channel], *down = dy[channel];
        std::transform(row + 1, row + width, row, across, std::minus<>());
        across[width - 1] = row[0] - row[width - 1];
        std::transform(below, below + width, row, down, std::minus<>());
        for (int x = 0; x < width; ++x)
            energy[x] += across[x] * across[x] + down[x] * down[x];
    }
    const auto keepWeak = [threshold](float norm, float difference) { return norm < threshold ? difference : 0.f; };
    for (int channel = 0; channel < dx.rows; ++channel)
        for (float* differences : {dx[channel], dy[channel]})
            std::transform(energy.begin(), energy.end(), differences, differences, keepWeak);
}

/// The residual of the paper's quadratic subproblem at the current estimate, divided by beta. Solving for a correction
/// keeps single precision enough: the paper's own right-hand side adds the picture to terms 1e5 times as large.
void computeResidual(const Planes& input, const Planes& smooth, double beta, Planes& residual)
{
    const int channels = static_cast<int>(input.size()), width = input[0].cols, height = input[0].rows;
    const float threshold = lambda / beta, fidelity = 1 / beta;
    cv::Mat1f dx(channels, width), dy(channels, width), dyAbove(channels, width);
    findWeakGradients(smooth, height - 1, threshold, dx, dyAbove);
    for (int y = 0; y < height; ++y)
    {
        findWeakGradients(smooth, y, threshold, dx, dy);
        for (int channel = 0; channel < channels; ++channel)
        {
            const float *wanted = input[channel][y], *current = smooth[channel][y];
            const float *across = dx[channel], *down = dy[channel], *downAbove = dyAbove[channel];
            float* out = residual[channel][y];
            for (int x = 0; x < width; ++x)
                out[x] = fidelity * (wanted[x] - current[x]) + (across[x] + down[x] - downAbove[x]);
            std::transform(out + 1, out + width, across, out + 1, std::minus<>());
            out[0] -= across[width - 1];
        }
        cv::swap(dy, dyAbove);
    }
}

} // namespace

cv::Mat l0Smooth(const cv::Mat& bgr)
{
    requirePicture(bgr, CV_8UC3, "bgr");
    // Only rows are transformed, so make them the side that factors better: 1538 = 2 * 769 is a common width.
    if (transformCost(bgr.rows) < transformCost(bgr.cols))
        return l0Smooth(bgr.t()).t();

    Planes input, smooth, correction;
    cv::split(toUnitRange(bgr), input);
    for (const cv::Mat1f& plane : input)
    {
        smooth.push_back(plane.clone());
        correction.emplace_back(plane.size());
    }
    const int rounds = cvCeil(std::log(betaLimit / (2 * lambda)) / std::log(betaGrowth));
    for (int round = 0; round < rounds; ++round)
    {
        const double beta = 2 * lambda * std::pow(betaGrowth, round);
        computeResidual(input, smooth, beta, correction);
        solveScreenedPoisson(correction, beta);
        for (size_t channel = 0; channel < smooth.size(); ++channel)
            smooth[channel] += correction[channel];
    }
    cv::Mat result;
    cv::merge(smooth, result);
    result.convertTo(result, CV_8U, 255);
    return result;
}

} // namespace operators
