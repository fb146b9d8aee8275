// cv::Algorithm's save, read and clear.
#include "test_precomp.hpp"

namespace opencv_test {
namespace {

/// Passes the settings of `source` to `target` through a file of each format, and calls `check` after each.
void transferSettings(const Algorithm& source, Algorithm& target, const std::function<void()>& check)
{
    for (const char* extension : {".yml", ".xml", ".json"})
    {
        SCOPED_TRACE(extension);
        const std::string path = tempfile(extension);
        source.save(path);
        const FileStorage storage(path, FileStorage::READ);
        std::remove(path.c_str());
        for (const FileNode& node : {storage.getFirstTopLevelNode(), storage.root()})
        {
            target.clear();
            target.read(node);
            check();
        }
    }
}

void readText(Algorithm& target, const std::string& json)
{
    target.read(FileStorage(json, FileStorage::READ | FileStorage::MEMORY).root());
}

TEST(Settings, DeepGuidedFilterRoundTripsAndClears)
{
    Ptr<DeepGuidedFilter> source = DeepGuidedFilter::create("detail"), target = DeepGuidedFilter::create("detail");
    source->setStrength(1.0 / 3);
    transferSettings(*source, *target, [&] { EXPECT_EQ(target->getStrength(), 1.0 / 3); });
    target->clear();
    EXPECT_EQ(target->getStrength(), 1);

    source = DeepGuidedFilter::create("layer_saliency");
    target = DeepGuidedFilter::create("layer_saliency");
    const auto getSettings = [&] { return std::tuple(target->getRadius(), target->getEps(), target->getSecondPass()); };
    source->setRadius(3);
    source->setEps(0.5);
    source->setSecondPass(true);
    transferSettings(*source, *target, [&] { EXPECT_EQ(getSettings(), std::tuple(3, 0.5, true)); });
    target->clear();
    EXPECT_EQ(getSettings(), std::tuple(8, 0.01, false));
}

TEST(Settings, SvlrmRoundTripsAndClears)
{
    Ptr<SVLRM> source = SVLRM::create("tv"), target = SVLRM::create("tv");
    const auto getSettings = [&] {
        return std::tuple(target->getZeroIsHole(), target->getMaxHoleDistance(), target->getMu(), target->getEta(),
                          target->getStep(), target->getIterations());
    };
    source->setZeroIsHole(true);
    source->setMaxHoleDistance(HUGE_VAL);
    source->setMu(0.3);
    source->setEta(0.4);
    source->setStep(0.05);
    source->setIterations(7);
    transferSettings(*source, *target,
                     [&] { EXPECT_EQ(getSettings(), std::tuple(true, HUGE_VAL, 0.3, 0.4, 0.05, 7)); });
    target->clear();
    EXPECT_EQ(getSettings(), std::tuple(false, 16.0, 0.2, 0.2, 0.01, 200));

    source = SVLRM::create("scale_aware");
    target = SVLRM::create("scale_aware");
    source->setScale(20);
    transferSettings(*source, *target, [&] { EXPECT_EQ(target->getScale(), 20); });
}

TEST(Settings, GuidedFilterRoundTripsAndClears)
{
    const Mat image = makeScene({60, 40}, CV_8UC3);
    const Ptr<dg::GuidedFilter> target = dg::createGuidedFilter(image, 1, 10);
    const auto expectSettings = [&](int radius, double eps, double scale) {
        Mat expected, actual;
        dg::guidedFilter(image, image.clone(), expected, radius, eps, -1, scale);
        target->filter(image, actual);
        EXPECT_EQ(largestDifference(actual, expected), 0);
    };
    transferSettings(*dg::createGuidedFilter(image, 4, 900, 0.5), *target, [&] { expectSettings(4, 900, 0.5); });
    target->clear();
    expectSettings(1, 10, 1);
}

TEST(Settings, ClearResetsAStream)
{
    const Ptr<DeepGuidedStream> stream = DeepGuidedFilter::create("detail")->createStream();
    const Mat frame = makeScene({64, 48}, CV_8UC3);
    Mat result;
    transferSettings(*stream, *stream, [&] {
        for (const bool isFirst : {true, false})
        {
            stream->apply(frame, result);
            EXPECT_EQ(stream->wasCut(), isFirst);
        }
    });
}

TEST(Settings, InvalidNodeChangesNothing)
{
    const Ptr<SVLRM> model = SVLRM::create("tv");
    const auto expectRejected = [&](const std::string& entry, std::initializer_list<const char*> phrases) {
        expectError([&] { readText(*model, R"({"name": "SVLRM", "maxHoleDistance": 3, )" + entry + "}"); }, phrases);
        EXPECT_EQ(model->getMaxHoleDistance(), 16);
    };
    expectRejected(R"("mu": -1)", {"mu is -1"});
    expectRejected(R"("mu": "high")", {"mu is \"high\"", "a number"});
    expectRejected(R"("iterations": 2.5)", {"iterations is 2.5", "integer"});
    expectRejected(R"("scale": 5)", {"no scale"});
    expectError([&] { readText(*model, R"({"name": "DeepGuidedFilter"})"); }, {"DeepGuidedFilter", "SVLRM"});
    expectError([&] { model->read(FileNode()); }, {"is empty", "a map"});
}

} // namespace
} // namespace opencv_test
