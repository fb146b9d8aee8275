// The refiners, behind real networks.
#include "quality.hpp"

#include <algorithm>

namespace quality {
namespace {

Mat outlineOf(const Mat& regions)
{
    Mat gradient;
    morphologyEx(regions, gradient, MORPH_GRADIENT, Mat::ones(2, 2, CV_8U));
    return gradient > 0;
}

/// The F1 score of an outline against the true one, in percent, over all pictures.
class BoundaryScore
{
public:
    void add(const Mat& found, const Mat& truth, int tolerance = 2)
    {
        const auto matched = [&](const Mat& these, const Mat& those) {
            Mat near;
            dilate(those, near, getStructuringElement(MORPH_ELLIPSE, Size(2, 2) * tolerance + Size(1, 1)));
            return Vec2d(countNonZero(these & near), countNonZero(these));
        };
        precision_ += matched(found, truth);
        recall_ += matched(truth, found);
    }

    double value() const { return 200 / (precision_[1] / precision_[0] + recall_[1] / recall_[0]); }

private:
    Vec2d precision_, recall_;
};

/// A task's own score, and its boundary score.
class Scorer
{
public:
    virtual ~Scorer() = default;
    virtual void add(const Mat& result, const std::string& photoPath) = 0;
    virtual double value() const = 0;

    BoundaryScore boundary;
};

/// The greatest F-measure over the thresholds of an 8-bit map, with precision and recall averaged over pictures.
class SaliencyScorer : public Scorer
{
public:
    void add(const Mat& result, const std::string& photoPath) override
    {
        const Mat truth = imread(sibling(photoPath, "_mask.png"), IMREAD_GRAYSCALE) > 128;
        Mat map;
        result.convertTo(map, CV_8U, result.depth() == CV_8U ? 1 : 255);
        Mat_<double> counts(256, 2, 0.0);
        for (size_t i = 0; i < map.total(); ++i)
            ++counts(map.data[i], truth.data[i] != 0);
        double hits = 0, found = 0;
        for (int threshold = 255; threshold >= 0; --threshold)
        {
            totals_(threshold, 0) += (hits + 1e-4) / (found + 1e-4);
            totals_(threshold, 1) += (hits + 1e-4) / (sum(counts.col(1))[0] + 1e-4);
            hits += counts(threshold, 1);
            found += counts(threshold, 0) + counts(threshold, 1);
        }
        ++pictures_;
        boundary.add(outlineOf(map > 127), outlineOf(truth));
    }

    double value() const override
    {
        return 130 * norm(totals_.col(0).mul(totals_.col(1)) / (0.3 * totals_.col(0) + totals_.col(1)), NORM_INF) /
               pictures_;
    }

private:
    Mat_<double> totals_ = Mat_<double>(256, 2, 0.0);
    int pictures_ = 0;
};

/// The mean intersection over union of the classes that the truth holds.
class SegmentationScorer : public Scorer
{
public:
    void add(const Mat& result, const std::string& photoPath) override
    {
        const Mat colours = imread(sibling(photoPath, "_mask.png"));
        Mat truth(colours.size(), CV_8U, 255), same;
        for (int label = 0; label < classes; ++label)
        {
            Scalar colour; // the label's bits, three at a time, fill the channels from the top
            for (int bit = 0; bit < 8; ++bit)
                colour[2 - bit % 3] += (label >> bit & 1) << (7 - bit / 3);
            inRange(colours, colour, colour, same);
            truth.setTo(label, same);
        }
        for (size_t i = 0; i < truth.total(); ++i)
            if (truth.data[i] < classes)
                ++confusion_(truth.data[i], result.data[i]);
        // The truth leaves a band about five pixels wide unlabelled along each outline, and its middle is taken.
        Mat distance, nearest, filled = truth.clone();
        distanceTransform(truth == 255, distance, nearest, DIST_L2, 5, DIST_LABEL_PIXEL);
        std::vector<uchar> seeds;
        std::copy_if(truth.begin<uchar>(), truth.end<uchar>(), std::back_inserter(seeds),
                     [](uchar v) { return v != 255; });
        filled.forEach<uchar>([&](uchar& label, const int* at) { label = seeds[nearest.at<int>(at) - 1]; });
        boundary.add(outlineOf(result), outlineOf(filled));
    }

    double value() const override
    {
        double total = 0, present = 0;
        for (int c = 0; c < classes; ++c)
            if (const double truths = sum(confusion_.row(c))[0]; truths > 0)
            {
                total += confusion_(c, c) / (truths + sum(confusion_.col(c))[0] - confusion_(c, c));
                ++present;
            }
        return 100 * total / present;
    }

private:
    static constexpr int classes = 21;
    Mat_<double> confusion_ = Mat_<double>(classes, classes, 0.0);
};

/// The RMS error after the best scale and shift, inside the photos' white border.
class DepthScorer : public Scorer
{
public:
    void add(const Mat& result, const std::string& photoPath) override
    {
        const Rect inside(10, 10, result.cols - 20, result.rows - 20);
        Mat truth = floats(imread(sibling(photoPath, "_depth.png"), IMREAD_GRAYSCALE)(inside));
        Mat guess = result(inside) - mean(result(inside));
        truth -= mean(truth);
        total_ += rmse(guess * (guess.dot(truth) / guess.dot(guess)), truth);
        ++pictures_;
        boundary.add(steepest(guess), steepest(truth));
    }

    double value() const override { return total_ / pictures_; }

private:
    /// The steepest twentieth of the pixels.
    static Mat steepest(const Mat& depth)
    {
        Mat slope;
        morphologyEx(depth, slope, MORPH_GRADIENT, Mat::ones(3, 3, CV_8U));
        std::vector<float> slopes(slope.begin<float>(), slope.end<float>());
        const auto limit = slopes.end() - static_cast<ptrdiff_t>(slopes.size() / 20);
        std::ranges::nth_element(slopes, limit);
        return slope > *limit;
    }

    double total_ = 0;
    int pictures_ = 0;
};

Mat sigmoid(const Mat& logits)
{
    Mat odds;
    exp(-logits, odds);
    return 1 / (1 + odds);
}

Mat bilinearLabels(const Mat& blob, Size size)
{
    Mat best(size, CV_32F, -HUGE_VAL), labels(size, CV_8U);
    for (int c = 0; c < blob.size[0]; ++c)
    {
        const Mat plane = resized(blob.row(c).reshape(1, {blob.size[1], blob.size[2]}), size, INTER_LINEAR);
        labels.setTo(c, plane > best);
        best = max(best, plane);
    }
    return labels;
}

/// Without a refiner, bilinear enlargement. The joint head's layer was trained on logits; the others get probabilities.
Mat fullSize(const std::string& task, const Mat& photo, const Mat& saved, DeepGuidedFilter* refiner, bool joint)
{
    Mat result;
    if (task == "segmentation")
    {
        const Mat blob = saved.reshape(1, {21, saved.rows / 21, saved.cols});
        if (!refiner)
            return bilinearLabels(blob, photo.size());
        refiner->refineLabels(photo, blob, result);
        return result;
    }
    const Mat prediction = task == "saliency" && !joint ? sigmoid(saved) : saved;
    if (!refiner)
        return resized(prediction, photo.size(), INTER_LINEAR);
    refiner->refine(photo, prediction, result);
    return task == "saliency" && joint ? sigmoid(result) : result;
}

template <typename TaskScorer>
void backboneRow(const std::string& task, const char* measure, const std::vector<String>& photos,
                 const fs::path& folder)
{
    std::printf("| %s, %s |", task.c_str(), measure);
    for (const std::string& model :
         {std::string(), "layer_" + task, "refine_" + task, (folder / task / "joint.dgm").string()})
    {
        const Ptr<DeepGuidedFilter> refiner = model.empty() ? nullptr : DeepGuidedFilter::create(model);
        const bool joint = fs::path(model).has_extension();
        TaskScorer scorer;
        for (const String& path : photos)
        {
            const fs::path saved =
                folder / task / (joint ? "joint" : "alone") / (fs::path(path).stem().string() + ".tiff");
            scorer.add(fullSize(task, imread(path), imread(saved.string(), IMREAD_UNCHANGED), refiner.get(), joint),
                       path);
        }
        std::printf(" %.2f / %.1f |", scorer.value(), scorer.boundary.value());
    }
    std::printf("\n");
}

} // namespace

void backboneTables(const fs::path& data, const fs::path& predictions)
{
    heading("Behind a ResNet-18 head: the task's score / boundary F1",
            {"Task", "Bilinear", "Untrained layer", "Shipped model", "Trained jointly"});
    std::vector<String> vocTest;
    const std::vector<String> voc = filesLike(data / "masks/voc/*_rgb.jpg");
    for (size_t i = 2; i < voc.size(); i += 3)
        vocTest.push_back(voc[i]);
    backboneRow<SaliencyScorer>("saliency", "max F", filesLike(data / "masks/sod/*_rgb.jpg"), predictions);
    backboneRow<SegmentationScorer>("segmentation", "mIoU", vocTest, predictions);
    backboneRow<DepthScorer>("depth", "RMS", filesLike(data / "depth/nyu_test/*_rgb.jpg"), predictions);
}

void reducedSaliencyTable(const fs::path& data)
{
    heading("Published saliency maps on masks/sod: max F / boundary F1",
            {"Network", "As published", "Refined", "At 1/16, bilinear", "At 1/16, refined"});
    const Ptr<DeepGuidedFilter> refiner = DeepGuidedFilter::create("refine_saliency");
    for (const std::string network : {"dss", "amulet"})
    {
        SaliencyScorer scorers[4];
        for (const String& path : filesLike(data / "masks/sod/*_rgb.jpg"))
        {
            const Mat photo = imread(path), full = imread(sibling(path, "_pred_" + network + ".png"), IMREAD_GRAYSCALE);
            const Mat small = resized(full, {cvRound(full.cols / 16.0), cvRound(full.rows / 16.0)}, INTER_AREA);
            Mat results[] = {full, {}, resized(small, photo.size(), INTER_LINEAR), {}};
            refiner->refine(photo, full, results[1]);
            refiner->refine(photo, small, results[3]);
            for (int i = 0; i < 4; ++i)
                scorers[i].add(results[i], path);
        }
        std::printf("| %s |", network.c_str());
        for (const SaliencyScorer& scorer : scorers)
            std::printf(" %.2f / %.1f |", scorer.value(), scorer.boundary.value());
        std::printf("\n");
    }
}

} // namespace quality
