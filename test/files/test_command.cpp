// The deepguided command, on files as people have them.
#include "../devices.hpp"
#include "../model_builder.hpp"

#include <filesystem>
#include <fstream>

namespace opencv_test {
namespace {

namespace fs = std::filesystem;

class Command : public testing::Test
{
protected:
    void SetUp() override { fs::create_directories(folder_ / "in"); }
    void TearDown() override { fs::remove_all(folder_); }

    std::string path(const std::string& name) const { return (folder_ / name).string(); }
    void save(const std::string& name, const Mat& picture) const { ASSERT_TRUE(imwrite(path(name), picture)); }
    Mat load(const std::string& name) const { return imread(path(name), IMREAD_UNCHANGED); }
    void write(const std::string& name, const std::string& bytes) const
    {
        std::ofstream(path(name), std::ios::binary) << bytes;
    }

    std::string read(const std::string& name) const
    {
        std::ifstream file(path(name), std::ios::binary);
        return {std::istreambuf_iterator<char>(file), {}};
    }

    bool succeeds(const std::string& arguments) const
    {
        // NOLINTNEXTLINE(bugprone-command-processor): the command is started as users start it
        return std::system(
                   ("cd '" + folder_.string() + "' && '" DEEPGUIDED_COMMAND "' " + arguments + " >log 2>&1").c_str()) ==
               0;
    }

    void expectSuccess(const std::string& arguments) const { EXPECT_TRUE(succeeds(arguments)) << read("log"); }

    void expectFailure(const std::string& arguments, std::initializer_list<const char*> phrases) const
    {
        EXPECT_FALSE(succeeds(arguments)) << arguments;
        for (const char* phrase : phrases)
            EXPECT_TRUE(read("log").contains(phrase)) << '"' << phrase << "\" is not in: " << read("log");
    }

    static Mat enhanced(const Mat& picture)
    {
        Mat result;
        DeepGuidedFilter::create("l0_smooth")->apply(picture, result);
        return result;
    }

private:
    const fs::path folder_ = tempfile();
};

TEST_F(Command, EnhanceKeepsDepthAndAlpha)
{
    const std::map<std::string, int> files{
        {"grey.png", CV_8UC1}, {"deep é.PNG", CV_16UC4}, {"a.tiff", CV_16UC3}, {"b.pfm", CV_32FC3}};
    for (const auto& [name, type] : files)
        save("in/" + name, makeScene({70, 50}, type));
    write("in/notes.txt", "not a picture");
    expectSuccess("enhance in -o out");
    for (const auto& [name, type] : files)
    {
        ASSERT_EQ(load("out/" + name).type(), type);
        EXPECT_EQ(largestDifference(load("out/" + name), enhanced(load("in/" + name))), 0);
    }
    expectSuccess("enhance in/b.pfm -o floats.tif");
    EXPECT_EQ(largestDifference(load("floats.tif"), load("out/b.pfm")), 0);
}

TEST_F(Command, PhotoIsConvertedForAPoorerFormat)
{
    Mat picture(10, 10, CV_16UC4, Scalar(257 * 40, 257 * 80, 257 * 120, 65535)),
        expected(10, 10, CV_8UC3, Scalar(40, 80, 120));
    picture.row(0) = Scalar::all(0);
    expected.row(0) = Scalar::all(255);
    save("a.png", picture);
    expectSuccess("enhance --strength 0 a.png -o a.bmp");
    EXPECT_EQ(largestDifference(load("a.bmp"), expected), 0);
}

TEST_F(Command, JpegIsTurnedUprightAndMustBeWhole)
{
    save("plain.jpg", makeScene({70, 50}, CV_8UC3));
    const std::string jpeg = read("plain.jpg");
    // An EXIF segment with orientation 6, ending as its thumbnail would.
    const std::string exif("\xff\xe1\0\x24"
                           "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0\xff\xd9",
                           38);
    const std::string turned = jpeg.substr(0, 2) + exif + jpeg.substr(2);
    write("phone.jpg", turned + "a motion photo's video");
    expectSuccess("enhance phone.jpg -o phone.png");
    Mat upright;
    rotate(load("plain.jpg"), upright, ROTATE_90_CLOCKWISE);
    EXPECT_EQ(largestDifference(load("phone.png"), enhanced(upright)), 0);

    write("cut.jpg", turned.substr(0, turned.size() - 100));
    expectFailure("enhance cut.jpg -o cut.png", {"cut.jpg", "truncated"});
    EXPECT_FALSE(fs::exists(path("cut.png")));
}

TEST_F(Command, PngIsTurnedUprightWithItsAlpha)
{
    const std::string chunk("eXIfMM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0", 30);
    const uint32_t sum = __builtin_bswap32(crc32(chunk));
    for (const int type : {CV_8UC3, CV_16UC4})
    {
        Mat upright;
        save("plain.png", makeScene({70, 50}, type));
        rotate(load("plain.png"), upright, ROTATE_90_CLOCKWISE);
        write("tagged.png", read("plain.png")
                                .insert(33, std::string("\0\0\0\x1a", 4) + chunk +
                                                std::string(reinterpret_cast<const char*>(&sum), 4)));
        expectSuccess("enhance --strength 0 tagged.png -o out.png");
        EXPECT_EQ(largestDifference(load("out.png"), upright), 0);
    }
    save("depth.png", makeScene({14, 10}, CV_16U));
    expectFailure("upsample depth.png -g tagged.png -o out.png", {"on its side", "EXIF"});
    expectFailure("refine tagged.png -p depth.png -o out.png", {"on its side"});
    expectFailure("restore depth.png -o out.png", {"depth map", "--guide"});
}

TEST_F(Command, BadFileDoesNotStopTheRest)
{
    save("in/b.png", makeScene({20, 20}, CV_8UC3));
    write("in/a.png", read("in/b.png").substr(0, 200));
    write("in/c.png", "");
    imwrite(path("pages.tiff"), std::vector<Mat>(2, load("in/b.png")));
    expectFailure("enhance pages.tiff -o out", {"several pages"});
    expectFailure("enhance --compare in missing.png -o out",
                  {"a.png", "c.png: the file is empty", "missing.png: No such file"});
    EXPECT_EQ(load("out/b.png").size(), Size(40, 20));
    EXPECT_EQ(std::distance(fs::directory_iterator(path("out")), {}), 1);
}

TEST_F(Command, NothingIsOverwrittenUnasked)
{
    save("a.png", makeScene({20, 20}, CV_8UC3));
    save("in/a.png", makeScene({20, 20}, CV_8UC3, 2));
    const std::string original = read("a.png");
    expectFailure("enhance a.png -o in/../a.png", {"--overwrite"});
    expectFailure("enhance a.png -o .", {"--overwrite"});
    expectFailure("filter in/a.png --guide a.png -o a.png", {"--overwrite"});
    expectFailure("enhance a.png in -o out", {"would both be written"});
    EXPECT_EQ(read("a.png"), original);
    fs::permissions(path("a.png"), fs::perms::owner_all);
    fs::create_symlink("a.png", path("link.png"));
    expectSuccess("enhance link.png -o link.png --overwrite");
    EXPECT_EQ(fs::status(path("a.png")).permissions(), fs::perms::owner_all);
    EXPECT_NE(read("a.png"), original);
}

TEST_F(Command, FilterMatchesTheLibraryAndFillsDepth)
{
    const Mat photo = makeScene({70, 50}, CV_8UC3), wall(50, 70, CV_16U, Scalar(1000));
    save("photo.png", photo);
    expectSuccess("filter photo.png -r 3 --eps 200 -o smooth.png");
    Mat expected, depth = wall.clone();
    dg::guidedFilter(photo, photo, expected, 3, 200);
    EXPECT_EQ(largestDifference(load("smooth.png"), expected), 0);

    depth(Rect(20, 20, 4, 4)) = 0;
    save("depth.png", depth);
    expectSuccess("filter depth.png --depth --guide photo.png -o filled.png");
    EXPECT_EQ(largestDifference(load("filled.png"), wall), 0);
    expectFailure("filter depth.png --guide photo.png -o depth.jpg", {"depth.jpg", "CV_16UC1"});
}

TEST_F(Command, UpsampleAndRestoreMatchTheLibrary)
{
    const DepthScene scene({128, 96});
    const Mat small = converted(resized(scene.depth, {32, 24}), CV_16U);
    Mat asColour, expected;
    cvtColor(small, asColour, COLOR_GRAY2BGR); // as some programs save grey
    fs::create_directories(path("guides"));
    save("guides/a.bmp", scene.picture);
    save("in/a.png", asColour);
    expectSuccess("upsample in -g guides -o out --alpha alpha --beta beta --preview preview");
    SVLRM::create("depth_upsample")->filter(scene.picture, small, expected);
    EXPECT_EQ(largestDifference(load("out/a.png"), expected), 0);
    Mat luma;
    cvtColor(converted(scene.picture, CV_32F, 1 / 255.0), luma, COLOR_BGR2GRAY);
    EXPECT_LE(largestDifference(load("alpha/a.tiff").mul(luma) + load("beta/a.tiff"), expected), 0.6);
    EXPECT_EQ(load("preview/a.png").type(), CV_8UC3);
    expectFailure("upsample in/a.png -g guides -o depth.jpg", {"depth.jpg", "CV_16UC1"});
    expectFailure("upsample in/a.png -g guides -o b.png --preview guides/a.bmp", {"--overwrite"});
    expectFailure("upsample guides/a.bmp -g guides -o b.png", {"3 channels", "depth map"});

    for (const auto& [options, model] : {std::pair{"", "denoise"}, {"-g guides", "flash_deblur"}})
    {
        expectSuccess(std::string("restore guides/a.bmp -o b.png ") + options);
        SVLRM::create(model)->filter(scene.picture, scene.picture, expected);
        EXPECT_EQ(largestDifference(load("b.png"), expected), 0) << model;
    }
}

TEST_F(Command, RefineWritesEachProduct)
{
    const DepthScene scene({128, 96});
    const Mat mask = resized(scene.depth < 3000, {32, 24});
    save("photo.png", scene.picture);
    save("mask.png", mask);
    Mat expected, alpha;
    DeepGuidedFilter::create("refine_saliency")->refine(scene.picture, mask, expected);
    expectSuccess("refine photo.png -p mask.png -o fine.png");
    EXPECT_EQ(largestDifference(load("fine.png"), expected), 0);
    expectSuccess("refine photo.png -p mask.png -w cutout -o cutout.png");
    extractChannel(load("cutout.png"), alpha, 3);
    EXPECT_EQ(largestDifference(alpha, expected), 0);
    save("ones.png", (mask > 127) / 255);
    expectSuccess("refine photo.png -p ones.png -o fine.png");
    EXPECT_EQ(cv::norm(load("fine.png"), NORM_INF), 255);
    expectSuccess("refine photo.png -p mask.png -w overlay --compare -o overlay.jpg");
    EXPECT_EQ(load("overlay.jpg").size(), Size(256, 96));

    save("depth.pfm", resized(scene.depth, {32, 24}));
    expectFailure("refine photo.png -p depth.pfm -o fine.png", {"--write depth"});
    expectFailure("refine photo.png -p depth.pfm -w depth -o fine.png", {"CV_32FC1", ".tiff"});
    expectSuccess("refine photo.png -p depth.pfm -w depth -o fine.tiff");
    EXPECT_LT(rmse(load("fine.tiff"), scene.depth),
              rmse(resized(load("depth.pfm"), {128, 96}, INTER_LINEAR), scene.depth));

    Mat colours(mask.size(), CV_8UC3, Scalar(0, 128, 0)), painted(expected.size(), CV_8UC3, Scalar(0, 128, 0));
    save("classes.png", colours.setTo(Scalar(200, 0, 128), mask > 127));
    expectSuccess("refine photo.png -p classes.png --labels -o fine.png");
    DeepGuidedFilter::create("refine_segmentation")->refineLabels(scene.picture, mask > 127, expected);
    EXPECT_LE(cv::norm(load("fine.png"), painted.setTo(Scalar(200, 0, 128), expected), NORM_L1), 0);
    expectFailure("refine photo.png -p classes.png --labels -w cutout -o fine.png", {"no black"});
    save("smooth.png", makeScene({60, 60}, CV_8UC3));
    expectFailure("refine photo.png -p smooth.png --labels -o fine.png", {"256 colours"});
}

TEST_F(Command, RefineRunsABackbone)
{
    Mat photo(96, 128, CV_8UC3, Scalar(200, 90, 20));
    photo(Rect(30, 20, 51, 43)) = Scalar(20, 90, 200);
    save("photo.png", photo);
    Mat red;
    inRange(photo, Scalar(0, 0, 200), Scalar::all(255), red);
    write("red.onnx", pointwiseOnnx(Mat_<float>({1, 4}, {10, 0, -10, 0})));
    write("classes.onnx", pointwiseOnnx(Mat_<float>({2, 4}, {0, 0, 10, 0, 10, 0, 0, 0})));
    const int outline = 2 * (51 + 43); // so within a pixel of it, where the backbone's cells are four
    const std::string common = "refine photo.png --size 32,24 --mean 0.5,0.5,0.5 --std 1,1,1 -o fine.png ";
    expectSuccess(common + "-b red.onnx --sigmoid");
    EXPECT_LE(countNonZero((load("fine.png") > 32767) != red), outline);
    expectSuccess(common + "-b classes.onnx --bgr");
    EXPECT_LE(countNonZero((load("fine.png") == 0) != red), outline);
}

TEST_F(Command, TiffWithDeclaredAlphaIsNotDarkened)
{
    // One pixel of (200, 100, 50) at half opacity, whose tags say that alpha is not premultiplied.
    std::string tiff("II*\0\x0c\0\0\0\xc8\x64\x32\x80\x08\0", 14);
    for (const auto& [tag, value] :
         {std::pair{256, 1}, {257, 1}, {258, 8}, {262, 2}, {273, 8}, {277, 4}, {279, 4}, {338, 2}})
    {
        const uint16_t entry[] = {static_cast<uint16_t>(tag), 3, 1, 0, static_cast<uint16_t>(value), 0};
        tiff.append(reinterpret_cast<const char*>(entry), sizeof entry);
    }
    write("a.tif", tiff + std::string(4, 0));
    expectSuccess("enhance --strength 0 a.tif -o a.png");
    EXPECT_LE(largestDifference(load("a.png"), Mat(1, 1, CV_8UC4, Scalar(50, 100, 200, 128))), 1);
}

TEST_F(Command, VideoKeepsEveryFrameAndMustBeWhole)
{
    {
        VideoWriter clip(path("in/clip.AVI"), VideoWriter::fourcc('M', 'J', 'P', 'G'), 12, {96, 64});
        for (int i = 0; i < 20; ++i)
            clip.write(makeScene({96, 64}, CV_8UC3, 1 + i / 10));
    }
    expectSuccess("enhance --model style in -o out");
    expectSuccess("enhance --model style --compare in/clip.AVI -o both.mp4");
    for (const auto& [name, width] : {std::pair{"out/clip.AVI", 96}, {"both.mp4", 192}})
    {
        VideoCapture result(path(name));
        EXPECT_NEAR(result.get(CAP_PROP_FPS), 12, 0.01);
        int frames = 0;
        for (Mat frame, grey; result.read(frame); ++frames)
        {
            ASSERT_EQ(frame.size(), Size(width, 64));
            const Scalar colour = mean(frame.colRange(width - 96, width));
            EXPECT_NEAR(colour[0], colour[2], 4); // the style is grey
        }
        EXPECT_EQ(frames, 20);
    }
    write("cut.avi", read("in/clip.AVI").substr(0, read("in/clip.AVI").size() / 2));
    expectFailure("enhance cut.avi -o short/cut.avi", {"cut.avi", "truncated"});
    EXPECT_TRUE(fs::is_empty(path("short")));
    expectFailure("enhance cut.avi -o cut.avi --overwrite", {"sound"});
}

using OpenCL_Command = Command;

TEST_F(OpenCL_Command, MatchesTheCpuAt4K)
{
    runOn(dg::DEVICE_OPENCL, [] {});
    const DepthScene scene({3840, 2160});
    save("photo.ppm", scene.picture);
    save("map.pgm", converted(resized(scene.depth, {480, 270}), CV_8U, 1 / 20.0));
    for (const std::string arguments : {"filter photo.ppm", "enhance photo.ppm", "upsample map.pgm --guide photo.ppm",
                                        "refine photo.ppm --prediction map.pgm"})
    {
        expectSuccess(arguments + " -o cpu.bmp");
        expectSuccess(arguments + " -o gpu.bmp --device opencl");
        EXPECT_LE(largestDifference(load("gpu.bmp"), load("cpu.bmp")), 1) << arguments;
    }
}

TEST_F(Command, DefaultEpsIgnoresMarkers)
{
    Mat map = makeScene({70, 50}, CV_32F);
    map.at<float>(5, 5) = NAN;
    save("nan.pfm", map);
    map.at<float>(5, 5) = 1e38f;
    save("marker.pfm", map);
    expectSuccess("filter nan.pfm marker.pfm -o out");
    EXPECT_EQ(largestDifference(load("out/marker.pfm"), load("out/nan.pfm")), 0);
}

TEST_F(Command, ModelsAndBadOptions)
{
    expectSuccess("models");
    for (const String& name : dg::builtInModels())
        EXPECT_TRUE(read("log").contains(dg::describeModel(name).description));
    expectFailure("enhance --model nothing a.png -o b.png", {"\"nothing\"", "l0_smooth"});
    expectFailure("enhance --device tpu a.png -o b.png", {"tpu", "cuda"});
    expectFailure("enhance a.png -o b.xyz", {"b.xyz", ".png"});
    expectFailure("enhance --strength 3 a.png -o b.png", {"strength is 3"});
}

} // namespace
} // namespace opencv_test
