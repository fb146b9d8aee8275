// Smooths a photo with the guided filter, or enlarges a depth map of it along the photo's edges.
#include <opencv2/deepguided.hpp>
#include <opencv2/imgcodecs.hpp>

#include <iostream>

int main(int argc, char** argv)
try
{
    const cv::CommandLineParser parser(argc, argv,
                                       "{@photo  |              | the picture to read}"
                                       "{@result | filtered.png | the picture to write}"
                                       "{depth   |              | a smaller depth map of the same view, 0 for holes}");
    if (!parser.has("@photo"))
    {
        parser.printMessage();
        return 1;
    }
    const cv::Mat photo = cv::imread(parser.get<std::string>("@photo"));

    cv::Mat result;
    if (parser.has("depth"))
    {
        const cv::Mat depth = cv::imread(parser.get<std::string>("depth"), cv::IMREAD_ANYDEPTH);
        cv::deepguided::guidedUpsample(photo, depth, result, 1, 10 * 10, cv::noArray(), depth > 0);
    }
    else
        cv::deepguided::guidedFilter(photo, photo, result, 8, 20 * 20); // smooths contrast under about 20 levels

    return cv::imwrite(parser.get<std::string>("@result"), result) ? 0 : 1;
}
catch (const std::exception& error)
{
    std::cerr << error.what() << '\n';
    return 1;
}
