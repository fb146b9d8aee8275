#include "reference.hpp"

namespace opencv_test::reference {

using cv::Mat;

Planes planesOf(const Mat& picture, double scale)
{
    Mat doubles;
    picture.convertTo(doubles, CV_64F, scale);
    Planes planes;
    cv::split(doubles, planes);
    return planes;
}

Mat merged(const Planes& planes)
{
    Mat picture;
    cv::merge(planes, picture);
    return picture;
}

namespace {

using Taps = std::vector<std::pair<int, double>>; // position and weight

/// `tapsFor(result index, input length, result length)` gives the weights along either axis.
template <typename TapsFor>
Plane separable(Plane plane, cv::Size size, const TapsFor& tapsFor)
{
    for (const int length : {size.height, size.width})
    {
        Plane result(length, plane.cols, 0.0);
        for (int i = 0; i < length; ++i)
            for (const auto& [position, weight] : tapsFor(i, plane.rows, length))
                for (int x = 0; x < plane.cols; ++x)
                    result(i, x) += weight * plane(position, x);
        plane = Mat(result.t());
    }
    return plane;
}

Planes withoutAlpha(const Mat& guide)
{
    Planes planes = planesOf(guide);
    planes.resize(std::min(guide.channels(), 3));
    return planes;
}

} // namespace

Plane windowSum(const Plane& plane, int radius, int border)
{
    return separable(plane, plane.size(), [&](int i, int length, int) {
        Taps taps;
        for (int d = -radius; d <= radius; ++d)
            if (const int position = cv::borderInterpolate(i + d, length, border); position >= 0)
                taps.emplace_back(position, 1);
        return taps;
    });
}

Plane shrinkByArea(const Plane& plane, cv::Size size)
{
    return separable(plane, size, [](int i, int length, int results) {
        const double step = static_cast<double>(length) / results, start = i * step, end = start + step;
        Taps taps;
        for (int position = cvFloor(start); position < std::min<double>(end, length); ++position)
            taps.emplace_back(position, (std::min(end, position + 1.0) - std::max<double>(start, position)) / step);
        return taps;
    });
}

Plane resizeBilinear(const Plane& plane, cv::Size size, bool alignCorners)
{
    return separable(plane, size, [&](int i, int length, int results) {
        const double at =
            alignCorners ? i * (length - 1.0) / std::max(results - 1, 1) : (i + 0.5) * length / results - 0.5;
        const int before = cvFloor(at);
        return Taps{{std::max(before, 0), 1 - (at - before)}, {std::min(before + 1, length - 1), at - before}};
    });
}

Planes fitWindows(const Planes& guide, const Plane& source, const Windows& windows)
{
    const int n = static_cast<int>(guide.size());
    const Plane weights = windows.weights.empty() ? Plane(source.size(), 1.0) : windows.weights;
    const Plane total = windowSum(weights, windows.radius, windows.border);
    const auto mean = [&](const Plane& values) {
        Plane weighted = values.mul(weights);
        weighted.setTo(0, weights == 0);
        return Plane(windowSum(weighted, windows.radius, windows.border) / total);
    };
    Planes all = guide, means, products, model;
    all.push_back(source);
    for (int i = 0; i <= n; ++i)
    {
        means.push_back(mean(all[i]));
        for (int j = 0; j < n; ++j)
            products.push_back(mean(all[i].mul(all[j])));
    }
    for (int i = 0; i < n + 2; ++i)
        model.emplace_back(source.size(), 0.0);

    for (int y = 0; y < source.rows; ++y)
        for (int x = 0; x < source.cols; ++x)
        {
            if (total(y, x) == 0)
                continue;
            cv::Matx33d covariance = cv::Matx33d::eye();
            cv::Vec3d cross;
            for (int j = 0; j < n; ++j)
            {
                cross[j] = products[n * n + j](y, x) - means[n](y, x) * means[j](y, x);
                for (int i = 0; i < n; ++i)
                    covariance(i, j) =
                        products[i * n + j](y, x) - means[i](y, x) * means[j](y, x) + (i == j ? windows.eps : 0);
            }
            for (int i = 0; i < 3; ++i) // Gauss-Jordan elimination
                for (int row = 0; row < 3; ++row)
                {
                    const double factor = row == i ? 0 : covariance(row, i) / covariance(i, i);
                    cross[row] -= factor * cross[i];
                    for (int j = 0; j < 3; ++j)
                        covariance(row, j) -= factor * covariance(i, j);
                }
            model[n](y, x) = means[n](y, x);
            for (int i = 0; i < n; ++i)
            {
                model[i](y, x) = cross[i] / covariance(i, i);
                model[n](y, x) -= model[i](y, x) * means[i](y, x);
            }
            model[n + 1](y, x) = 1;
        }
    return model;
}

Planes averagedModel(const Planes& guide, const Plane& source, const Windows& windows)
{
    Planes model = fitWindows(guide, source, windows);
    const Plane count = cv::max(Mat(windowSum(model.back(), windows.radius, windows.border)), 1.0);
    for (Plane& plane : model)
        plane = windowSum(plane, windows.radius, windows.border) / count;
    return model;
}

Plane applyModel(const Planes& model, const Planes& guide)
{
    Plane result = model[guide.size()].clone();
    for (size_t i = 0; i < guide.size(); ++i)
        result += model[i].mul(guide[i]);
    return result;
}

Mat guidedFilter(const Mat& guide, const Mat& source, const Windows& windows)
{
    const Planes guides = withoutAlpha(guide);
    Planes results = planesOf(source);
    for (Plane& plane : results)
        plane = applyModel(averagedModel(guides, plane, windows), guides);
    return merged(results);
}

Mat guidedUpsample(const Mat& guide, const Planes& smallGuide, const Planes& smallSource, const Windows& windows)
{
    Planes results;
    for (const Plane& source : smallSource)
    {
        Planes model = averagedModel(smallGuide, source, windows);
        for (Plane& plane : model)
            plane = resizeBilinear(plane, guide.size());
        results.emplace_back(applyModel(model, withoutAlpha(guide)) / model.back());
        results.back().setTo(0, model.back() < 0.5);
    }
    return merged(results);
}

Planes pointwise(const Planes& input, const cv::Mat_<float>& weights)
{
    Planes output;
    for (int row = 0; row < weights.rows; ++row)
    {
        output.emplace_back(input[0].size(), static_cast<double>(weights(row, weights.cols - 1)));
        for (size_t i = 0; i < input.size(); ++i)
            output.back() += weights(row, static_cast<int>(i)) * input[i];
    }
    return output;
}

} // namespace opencv_test::reference
