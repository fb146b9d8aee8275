// A picture with its true depth and classes, for the samples to run on when they are given no files.
#pragma once

#include <opencv2/imgproc.hpp>

struct GeneratedScene
{
    cv::Mat picture;
    cv::Mat millimetres; ///< 16U
    cv::Mat labels;      ///< 8U; 0 is the wall
};

/// Patterned shapes before a slanted brick wall, 640x480.
inline GeneratedScene generateScene()
{
    const cv::Size size(640, 480);
    GeneratedScene scene{cv::Mat(size, CV_8UC3, cv::Scalar(150, 170, 190)), {}, cv::Mat::zeros(size, CV_8U)};
    cv::resize(cv::Mat_<ushort>({2, 2}, {4200, 3400, 4000, 3200}), scene.millimetres, size, 0, 0, cv::INTER_CUBIC);
    cv::RNG random(3);
    for (int y = 0; y < size.height; y += 24)
        for (int x = y % 48 - 24; x < size.width; x += 52)
            cv::rectangle(scene.picture, {x, y, 48, 20}, cv::Scalar(120, 140, 180) * random.uniform(0.85, 1.1),
                          cv::FILLED);

    const auto addStar = [&](cv::Point2d centre, int points, double outer, double inner, const cv::Scalar& colour,
                             int millimetres, int label) {
        std::vector<cv::Point> outline;
        for (int i = 0; i < 2 * points; ++i)
        {
            const double angle = CV_PI * i / points + label;
            outline.emplace_back(centre + cv::Point2d(std::cos(angle), std::sin(angle)) * (i % 2 ? inner : outer));
        }
        const std::vector<std::vector<cv::Point>> polygon{outline};
        cv::fillPoly(scene.picture, polygon, colour);
        cv::fillPoly(scene.millimetres, polygon, millimetres);
        cv::fillPoly(scene.labels, polygon, label);
        cv::putText(scene.picture, "flat", centre - cv::Point2d(30, -8), cv::FONT_HERSHEY_SIMPLEX, 1.1, colour * 0.6,
                    3);
    };
    addStar({420, 190}, 2, 170, 150, {160, 110, 40}, 2600, 1);
    addStar({210, 230}, 40, 130, 130, {70, 150, 80}, 2000, 2);
    addStar({390, 330}, 6, 135, 60, {60, 200, 240}, 1300, 3);

    cv::Mat noise(size, CV_8SC3);
    random.fill(noise, cv::RNG::NORMAL, 0, 3);
    cv::GaussianBlur(scene.picture, scene.picture, {3, 3}, 0.6);
    cv::add(scene.picture, noise, scene.picture, cv::noArray(), CV_8U);
    return scene;
}
