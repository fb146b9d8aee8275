// Applies a learned operator to a photo.
#include <opencv2/deepguided.hpp>
#include <opencv2/imgcodecs.hpp>

#include <iostream>

int main(int argc, char** argv)
try
{
    const cv::CommandLineParser parser(argc, argv,
                                       "{@photo  |              | the picture to read}"
                                       "{@result | enhanced.png | the picture to write}"
                                       "{model   | l0_smooth    | a built-in name or a .dgm file}");
    if (!parser.has("@photo"))
    {
        parser.printMessage();
        return 1;
    }
    const cv::Mat photo = cv::imread(parser.get<std::string>("@photo"));

    cv::Mat result;
    cv::DeepGuidedFilter::create(parser.get<std::string>("model"))->apply(photo, result);

    return cv::imwrite(parser.get<std::string>("@result"), result) ? 0 : 1;
}
catch (const std::exception& error)
{
    std::cerr << error.what() << '\n';
    return 1;
}
