// Generated images and measures of difference, for the tests and the GPU benchmark.
#pragma once

#include <opencv2/imgproc.hpp>

namespace opencv_test {

using namespace cv;

inline double whiteLevel(int depth)
{
    return depth == CV_8U ? 255 : depth == CV_16U ? 65535 : depth == CV_16S ? 32767 : 1;
}

inline Mat converted(const Mat& picture, int depth, double scale = 1, double shift = 0)
{
    Mat result;
    picture.convertTo(result, depth, scale, shift);
    return result;
}

/// Unlike cv::norm, infinite if either holds a NaN.
inline double largestDifference(const Mat& a, const Mat& b)
{
    const Mat difference = converted(a, CV_64F) - converted(b, CV_64F);
    return checkRange(difference) ? cv::norm(difference, NORM_INF) : HUGE_VAL;
}

/// Overlapping discs of flat colour with some noise, from black to white.
inline Mat makeScene(Size size, int type, uint64 seed = 1)
{
    RNG random(seed);
    std::vector<Mat> planes;
    for (int c = 0; c < CV_MAT_CN(type); ++c)
    {
        RNG places(seed + 1);
        Mat plane(size, CV_32F, Scalar(random.uniform(0.1, 0.9))), noise(size, CV_32F);
        for (int disc = 0; disc < 12; ++disc)
        {
            const int x = places.uniform(0, size.width), y = places.uniform(0, size.height);
            circle(plane, {x, y}, places.uniform(0, (size.width + size.height) / 8 + 1), random.uniform(0.05, 0.95),
                   FILLED);
        }
        random.fill(noise, RNG::UNIFORM, -0.05, 0.05);
        planes.push_back(plane + noise);
    }
    Mat scene;
    merge(planes, scene);
    return converted(scene, CV_MAT_DEPTH(type), whiteLevel(CV_MAT_DEPTH(type)));
}

/// Shapes at different depths, in millimetres, and a picture with their outlines and some texture of its own.
struct DepthScene
{
    explicit DepthScene(Size size, uint64 seed = 1)
        : picture(size, CV_8UC3, Scalar(90, 110, 120)), depth(size, CV_32F, 4000)
    {
        RNG random(seed);
        for (int shape = 0; shape < 8; ++shape)
        {
            const Point centre(random.uniform(0, size.width), random.uniform(0, size.height));
            const Size axes =
                Size(random.uniform(12, 40), random.uniform(12, 40)) * (1 + (size.width + size.height) / 400);
            const double angle = random.uniform(0, 180);
            ellipse(picture, centre, axes, angle, 0, 360, Scalar(random(256), random(256), random(256)), FILLED);
            ellipse(depth, centre, axes, angle, 0, 360, 3600 - 350 * shape, FILLED);
        }
        addWeighted(picture, 0.85, makeScene(size, CV_8UC3, seed + 5), 0.15, 0, picture);
    }

    Mat picture, depth;
};

inline Mat resized(const Mat& picture, Size size, int interpolation = INTER_AREA)
{
    Mat result;
    resize(picture, result, size, 0, 0, interpolation);
    return result;
}

inline double rmse(const Mat& a, const Mat& b)
{
    return cv::norm(converted(a, CV_64F), converted(b, CV_64F)) /
           std::sqrt(static_cast<double>(a.total()) * a.channels());
}

/// Gaussian, in the picture's own units and type.
inline Mat withNoise(const Mat& picture, double sigma, uint64 seed = 1)
{
    Mat noise(picture.size(), CV_32FC(picture.channels()));
    RNG(seed).fill(noise.reshape(1), RNG::NORMAL, 0, sigma);
    return converted(converted(picture, CV_32F) + noise, picture.depth());
}

/// The picture as a view into a larger Mat that holds other values.
inline Mat embedded(const Mat& picture)
{
    const Mat parent = makeScene(picture.size() + Size(9, 5), picture.type(), 99);
    Mat view = parent(Rect({3, 2}, picture.size()));
    picture.copyTo(view);
    return view;
}

} // namespace opencv_test
