// What the command is timed against: a program that only reads a picture and writes it again.
#include <opencv2/imgcodecs.hpp>

int main(int argc, char** argv)
{
    return argc == 3 && cv::imwrite(argv[2], cv::imread(argv[1])) ? 0 : 1;
}
