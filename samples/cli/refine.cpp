// `refine`.
#include "commands.hpp"
#include "pictures.hpp"

#include <opencv2/deepguided.hpp>
#include <opencv2/dnn.hpp>
#include <opencv2/imgproc.hpp>

#include <map>
#include <ranges>

namespace cli {
namespace {

/// A copy as C x H x W. Channels come last if only that reading has the input's shape, as in TensorFlow's models.
cv::Mat asBlob(const cv::Mat& output, cv::Size input)
{
    if (output.dims < 3 || output.dims > 4 || (output.dims == 4 && output.size[0] != 1))
        throw std::runtime_error("the backbone's output is not a map; expected 1 x C x H x W");
    const int* const sizes = &output.size[output.dims - 3];
    const auto misfit = [&](int height, int width) { return std::abs(std::log(input.aspectRatio() * height / width)); };
    if (sizes[2] != 1 && misfit(sizes[1], sizes[2]) <= misfit(sizes[0], sizes[1]) + 0.2)
        return output.reshape(1, 3, sizes).clone();
    return cv::Mat(output.reshape(1, {sizes[0] * sizes[1], sizes[2]}).t()).reshape(1, {sizes[2], sizes[0], sizes[1]});
}

cv::Mat predicted(cv::dnn::Net& backbone, const cv::Mat& photo, const Refine& options)
{
    cv::Mat input;
    cv::resize(asType(photo, CV_8UC3), input, {options.size[0], options.size[1]}, 0, 0, cv::INTER_AREA);
    const cv::Mat blob = cv::dnn::blobFromImage(input, 1 / 255.0, {}, {}, !options.bgr);
    for (int c = 0; c < 3; ++c)
    {
        cv::Mat plane(input.size(), CV_32F, const_cast<uchar*>(blob.ptr(0, c)));
        plane = (plane - options.mean[c]) / options.deviation[c];
    }
    backbone.setInput(blob);
    return asBlob(backbone.forward(options.outputName), input.size());
}

/// The one plane of a blob that has only one.
cv::Mat planeIfOne(const cv::Mat& blob)
{
    return blob.size[0] == 1 ? blob.reshape(1, {blob.size[1], blob.size[2]}) : blob;
}

cv::dnn::Net readBackbone(const Refine& options)
{
    cv::dnn::Net net = cv::dnn::readNetFromONNX(options.backbone);
    // cv::dnn does not keep the order in which they were declared.
    if (const std::vector<std::string> names = net.getUnconnectedOutLayersNames();
        names.size() > 1 && options.outputName.empty())
        throw std::runtime_error(options.backbone + " has several outputs; give --output-name with one of: " +
                                 (names | std::views::join_with(' ') | std::ranges::to<std::string>()));
    return net;
}

cv::Mat wholeNumbers(const cv::Mat& floats)
{
    cv::Mat labels, back;
    floats.convertTo(labels, cv::checkRange(floats, true, nullptr, 0, 65536) ? CV_16U : CV_16S);
    labels.convertTo(back, CV_32F);
    if (cv::countNonZero(back != floats))
        throw std::runtime_error(
            "the prediction holds fractions or very large numbers; --labels expects 16-bit labels");
    return labels;
}

/// A colour picture as a label per colour, and back. Transparent colours come first, and then black.
class Palette
{
public:
    cv::Mat labelsOf(const cv::Mat& picture)
    {
        if (picture.depth() != CV_8U)
            throw std::runtime_error("a colour prediction for --labels must have 8 bits");
        type_ = picture.type();
        cv::Mat bgra;
        cv::cvtColor(picture, bgra, picture.channels() == 3 ? cv::COLOR_BGR2BGRA : cv::COLOR_BGRA2RGBA);
        cv::Mat_<int> labels(bgra.rows, bgra.cols, bgra.ptr<int>());
        std::map<unsigned, int> indices;
        for (const int colour : labels)
            if (indices.emplace(colour, 0).second && indices.size() > 256)
                throw std::runtime_error("the prediction has over 256 colours; --labels expects one for each class, "
                                         "which JPEG and smooth resizing do not keep");
        for (auto& [colour, index] : indices)
        {
            index = static_cast<int>(colours_.size());
            colours_.push_back(static_cast<int>(colour));
        }
        for (int& label : labels)
            label = indices[label];
        cv::Mat bytes;
        labels.convertTo(bytes, CV_8U);
        return bytes;
    }

    bool empty() const { return colours_.empty(); }

    /// True if label 0 is transparent or black.
    bool hasBackground() const { return (colours_[0] & 0xff000000) == 0 || (colours_[0] & 0xffffff) == 0; }

    cv::Mat painted(const cv::Mat_<uchar>& labels) const
    {
        cv::Mat_<int> packed(labels.size());
        std::transform(labels.begin(), labels.end(), packed.begin(), [&](uchar label) { return colours_[label]; });
        cv::Mat picture;
        cv::cvtColor(cv::Mat(packed.size(), CV_8UC4, packed.data), picture,
                     type_ == CV_8UC3 ? cv::COLOR_BGRA2BGR : cv::COLOR_RGBA2BGRA);
        return picture;
    }

private:
    std::vector<int> colours_;
    int type_ = CV_8UC3;
};

/// Far-apart hues for neighbouring numbers.
cv::Mat colouredClasses(const cv::Mat& labels)
{
    cv::Mat_<int> numbers = labels.clone();
    for (int& number : numbers)
        number = number * 97 & 255;
    cv::Mat hues, colours;
    numbers.convertTo(hues, CV_8U);
    cv::applyColorMap(hues, colours, cv::COLORMAP_HSV);
    return colours;
}

/// `cover` is how much of each pixel belongs to what was found, as floats in 0..1.
cv::Mat overlay(const cv::Mat& photo, const cv::Mat& colours, const cv::Mat& cover)
{
    cv::Mat blend;
    cv::blendLinear(asType(photo, CV_8UC3), asType(colours, CV_8UC3), 1 - cover / 2, cover / 2, blend);
    return blend;
}

cv::Mat cutout(const cv::Mat& photo, const cv::Mat& cover)
{
    std::vector<cv::Mat> planes;
    cv::split(asType(photo, CV_MAKETYPE(photo.depth(), 4)), planes);
    cv::multiply(planes[3], cover, planes[3], 1, photo.depth());
    cv::Mat result;
    cv::merge(planes, result);
    return result;
}

Result fromLabels(const cv::Mat& photo, const cv::Mat& labels, const Palette& palette, Refine::Product product)
{
    if (product == Refine::Product::depth)
        throw std::runtime_error("the prediction holds classes; --write depth expects one channel of numbers");
    const cv::Mat painted = palette.empty() ? labels : palette.painted(labels);
    if (product == Refine::Product::mask)
        return {painted, Content::measurements};
    const bool hasBackground = palette.empty() || palette.hasBackground();
    if (!hasBackground && product == Refine::Product::cutout)
        throw std::runtime_error("the prediction has no black or transparent background to cut away");
    const cv::Mat cover = asType(hasBackground ? labels != 0 : labels >= 0, CV_32F);
    return {product == Refine::Product::cutout
                ? cutout(photo, cover)
                : overlay(photo, palette.empty() ? colouredClasses(labels) : painted, cover)};
}

Result fromNumbers(const cv::Mat& photo, const cv::Mat& numbers, Refine::Product product)
{
    if (product == Refine::Product::depth)
        return {numbers, Content::measurements};
    if (numbers.depth() == CV_32F && !cv::checkRange(numbers, true, nullptr, -0.5, 1.5))
        throw std::runtime_error("the prediction is not a mask in 0..1; give --sigmoid for logits, or --write depth");
    if (product == Refine::Product::mask)
        return {numbers};
    const cv::Mat cover = cv::min(cv::max(asType(onePlane(numbers, "a mask without --labels"), CV_32F), 0.0), 1.0);
    return {product == Refine::Product::cutout ? cutout(photo, cover)
                                               : overlay(photo, cv::Mat(photo.size(), CV_8UC3, {40, 40, 255}), cover)};
}

} // namespace

int Refine::run()
{
    const Companion predictions(prediction, batch);
    batch.extension = product == Product::depth ? ".tiff" : ".png";
    cv::dnn::Net net;
    if (!backbone.empty())
    {
        batch.otherInputs.emplace_back(backbone);
        net = readBackbone(*this);
    }
    std::map<std::string, cv::Ptr<cv::DeepGuidedFilter>> loaded;
    const auto refinerNamed = [&](const std::string& name) {
        if (!loaded.contains(name))
        {
            const cv::Ptr<cv::DeepGuidedFilter> fresh = cv::DeepGuidedFilter::create(name, device);
            fresh->setRadius(radius.value_or(fresh->getRadius()));
            fresh->setEps(eps.value_or(fresh->getEps()));
            loaded[name] = fresh;
        }
        return loaded[name];
    };
    if (!model.empty())
        refinerNamed(model); // one error for a bad model, not one for each file

    return runBatch(batch, [&](const cv::Mat& photo, const fs::path& path) {
        cv::Mat coarse = backbone.empty() ? predictions.of(path) : planeIfOne(predicted(net, photo, *this)), fine;
        if (backbone.empty())
            checkTurnedAlike(photo, coarse);
        const bool classes = labels || coarse.dims > 2;
        const char* suited = classes                     ? "refine_segmentation"
                             : product == Product::depth ? "refine_depth"
                                                         : "refine_saliency";
        const cv::Ptr<cv::DeepGuidedFilter> refiner = refinerNamed(model.empty() ? suited : model);
        if (classes)
        {
            Palette palette;
            if (coarse.dims == 2 && coarse.channels() > 1)
                coarse = palette.labelsOf(coarse);
            else if (coarse.dims == 2 && coarse.depth() == CV_32F)
                coarse = wholeNumbers(coarse);
            refiner->refineLabels(photo, coarse, fine);
            return std::vector{fromLabels(photo, fine, palette, product)};
        }
        if (isGrey(coarse))
            coarse = onePlane(coarse, "a prediction");
        if (product != Product::depth && coarse.depth() != CV_32F && cv::norm(coarse, cv::NORM_INF) == 1)
            coarse = coarse * whiteLevel(coarse.depth()); // a mask saved as zeros and ones
        if (sigmoid && !refiner->getSecondPass())         // that pass takes the sigmoid itself
        {
            cv::Mat odds;
            coarse.convertTo(odds, CV_32F, -1);
            cv::exp(cv::min(odds, 80.0), odds);
            coarse = cv::Mat(1 / (1 + odds));
        }
        refiner->refine(photo, coarse, fine);
        return std::vector{fromNumbers(photo, fine, product)};
    });
}

} // namespace cli
