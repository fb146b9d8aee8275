// Model files of format version 1 open in every release, and give the results that they gave in release 0.1.0.
#include "../test_precomp.hpp"

namespace opencv_test {
namespace {

using FormatV1 = testing::TestWithParam<std::string>;

std::string getPath(const std::string& name)
{
    return DEEPGUIDED_FORMAT_V1_DIR "/" + name;
}

Mat readImage(const std::string& name)
{
    return imread(getPath(name + ".png"), IMREAD_UNCHANGED);
}

TEST_P(FormatV1, GivesTheReleasedResult)
{
    const std::string& name = GetParam();
    const std::string path = getPath(name + ".dgm");
    const dg::ModelInfo info = dg::describeModel(path);
    EXPECT_EQ(info.formatVersion, 1);
    EXPECT_EQ(info.description, "Test model: " + name);

    const Mat photo = readImage("photo"), map = readImage("map"), expected = readImage(name);
    Mat actual;
    if (info.kind == "operator")
        DeepGuidedFilter::create(path)->apply(photo, actual);
    else if (info.kind == "refiner")
        DeepGuidedFilter::create(path)->refine(photo, map, actual);
    else
    {
        const Ptr<SVLRM> model = SVLRM::create(path);
        model->filter(photo, model->isForDepth() ? map : readImage("noisy"), actual);
    }
    ASSERT_EQ(actual.type(), expected.type());
    ASSERT_EQ(actual.size(), expected.size());
    EXPECT_LE(largestDifference(actual, expected), 1); // instruction sets and OpenCV versions round differently
}

INSTANTIATE_TEST_CASE_P(Models, FormatV1,
                        testing::Values("operator_bands", "operator_bands_gray_spread", "operator_paper_fit",
                                        "operator_paper_guidance", "refiner_cells", "refiner_layer",
                                        "svlrm_cells_depth", "svlrm_cells_photo", "svlrm_cells_texture",
                                        "svlrm_cells_flash", "svlrm_paper", "svlrm_closed_form", "svlrm_tv"));

} // namespace
} // namespace opencv_test
