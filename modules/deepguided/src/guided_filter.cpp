// The public guided filters: check, allocate, then hand over.
#include "algorithm_settings.hpp"
#include "fast_filter.hpp"
#include "merged_guide.hpp"
#include "public_call.hpp"

#include <opencv2/deepguided.hpp>

#include <cfloat>

namespace cv::deepguided {
namespace {

constexpr int maxSubsample = 256;

View samplesOf(PublicCall& call, InputArray picture, const char* name, std::initializer_list<int> channels = {})
{
    return call.input(picture, name, {CV_8U, CV_16U, CV_16S, CV_32F}, channels);
}

View guideOf(PublicCall& call, InputArray guide, const char* name = "guide")
{
    return samplesOf(call, guide, name, {1, 2, 3, 4});
}

/// `dDepth` may also be a full type, as in ximgproc.
int getOutputDepth(int dDepth, int sourceDepth)
{
    if (dDepth < -1 || dDepth > CV_MAT_TYPE_MASK || (dDepth >= 0 && CV_MAT_DEPTH(dDepth) > CV_16F))
        CV_Error_(Error::StsOutOfRange,
                  ("dDepth is %d; expected -1, a depth from CV_8U to CV_16F, or a type of such a depth", dDepth));
    return dDepth < 0 ? sourceDepth : CV_MAT_DEPTH(dDepth);
}

void checkWindow(int radius, double eps)
{
    checkInRange(radius, "radius", 0, maxRadius);
    checkInRange(eps, "eps", 0, DBL_MAX);
}

void checkScale(double scale)
{
    checkInRange(scale, "scale", 1.0 / maxSubsample, 1);
}

/// Allocates `dst` and has `write` fill it. Depths for which there is no kernel go through floats on the host.
template <typename Write>
void writeResult(PublicCall& call, OutputArray dst, Size size, const View& source, int dDepth, const Write& write)
{
    const int depth = getOutputDepth(dDepth, source.depth());
    const bool direct = depth == CV_8U || depth == CV_16U || depth == CV_16S || depth == CV_32F;
    if (!direct && dst.isGpuMat())
        CV_Error_(Error::StsUnsupportedFormat,
                  ("dDepth is %s; for a GpuMat expected CV_8U, CV_16U, CV_16S or CV_32F", depthToString(depth)));
    Mat floats;
    write(direct ? call.output(dst, size, CV_MAKETYPE(depth, source.channels()))
                 : call.output(floats, size, CV_32FC(source.channels())));
    call.finish();
    if (!direct)
        floats.convertTo(dst, depth);
}

/// The checked arguments of a filter whose pictures all have one size.
struct Arguments
{
    Arguments(PublicCall& call, const View& guide, InputArray src, int radius, double eps, InputArray weights)
        : call(call), guide(guide), source(samplesOf(call, src, "src")), radius(radius), eps(eps)
    {
        checkSameSize(source, "src", guide, "guide");
        confidence = call.confidence(weights, source, "src");
        checkWindow(radius, eps);
    }

    /// Copies whichever inputs the result would overwrite.
    void detachFrom(const View& result)
    {
        const bool selfGuided = guide == source;
        guide = call.detached(guide, result);
        source = selfGuided ? guide : call.detached(source, result);
        confidence = call.detached(confidence, result);
    }

    WindowProblem problem() const { return {withoutAlpha(guide), source, radius, eps, confidence}; }

    /// Fits at `size`, to which the radius refers.
    void filter(OutputArray dst, int dDepth, Size size, Sampling sampling)
    {
        writeResult(call, dst, source.size(), source, dDepth, [&](const View& result) {
            if (size == source.size())
            {
                detachFrom(result);
                return WindowFilter(problem()).filter(result);
            }
            guide = call.detachedUnlessSame(guide, result); // the others are read before anything is written
            filterSmall(problem(), size, sampling, result);
        });
    }

    PublicCall& call;
    View guide, source, confidence;
    int radius;
    double eps;
};

class GuidedFilterImpl final : public GuidedFilter
{
public:
    GuidedFilterImpl(InputArray guide, int radius, double eps, double scale, int device)
        : radius_(radius), eps_(eps), scale_(scale), device_(device)
    {
        checkWindow(radius, eps);
        checkScale(scale);
        checkPicture(guide, "guide", {CV_8U, CV_16U, CV_16S, CV_32F}, {1, 2, 3, 4});
        guide_ = PublicCall(device, {&guide}).onHost(guide).clone();
        storedSettings_.add("radius", radius_, true, [this](int value) {
            checkWindow(value, eps_);
            radius_ = value;
        });
        storedSettings_.add("eps", eps_, true, [this](double value) {
            checkWindow(radius_, value);
            eps_ = value;
        });
        storedSettings_.add("scale", scale_, true, [this](double value) {
            checkScale(value);
            scale_ = value;
        });
    }

    void filter(InputArray src, OutputArray dst, int dDepth, InputArray confidence) override
    {
        guidedFilter(guide_, src, dst, radius_, eps_, dDepth, scale_, confidence, device_);
    }

    String getDefaultName() const override { return "GuidedFilter"; }
    void write(FileStorage& storage) const override { storedSettings_.write(storage); }
    void read(const FileNode& node) override { storedSettings_.read(node); }
    void clear() override { storedSettings_.restoreDefaults(); }

private:
    Mat guide_;
    int radius_;
    double eps_, scale_;
    int device_;
    AlgorithmSettings storedSettings_{*this};
};

} // namespace

Ptr<GuidedFilter> createGuidedFilter(InputArray guide, int radius, double eps, double scale, int device)
{
    return makePtr<GuidedFilterImpl>(MergedGuide(guide).getArray(), radius, eps, scale, device);
}

void guidedFilter(InputArray guide, InputArray src, OutputArray dst, int radius, double eps, int dDepth, double scale,
                  InputArray confidence, int device)
{
    const MergedGuide merged(guide);
    PublicCall call(device, {&merged.getArray(), &src, &dst, &confidence});
    Arguments arguments(call, guideOf(call, merged.getArray()), src, radius, eps, confidence);
    checkScale(scale);
    const auto side = [&](int pixels) { return std::max(1, static_cast<int>(pixels * scale)); };
    arguments.filter(dst, dDepth, {side(arguments.source.width()), side(arguments.source.height())}, Sampling::linear);
}

void fastGuidedFilter(InputArray guide, InputArray src, OutputArray dst, int radius, double eps, int subsample,
                      int dDepth, int device)
{
    const MergedGuide merged(guide);
    PublicCall call(device, {&merged.getArray(), &src, &dst});
    Arguments arguments(call, guideOf(call, merged.getArray()), src, radius, eps, noArray());
    checkInRange(subsample, "subsample", 1, maxSubsample);
    // Without a window of at least 3x3 there would be no slope, and edges would blur.
    arguments.radius = std::max((radius + subsample / 2) / subsample, std::min(radius, 1));
    arguments.filter(dst, dDepth,
                     {divUp(arguments.source.width(), subsample), divUp(arguments.source.height(), subsample)},
                     Sampling::area);
}

void guidedUpsample(InputArray guide, InputArray lowSrc, OutputArray dst, int radius, double eps, InputArray lowGuide,
                    InputArray confidence, int device)
{
    const MergedGuide merged(guide), mergedLowRes(lowGuide, 3, "lowGuide");
    PublicCall call(device, {&merged.getArray(), &lowSrc, &dst, &mergedLowRes.getArray(), &confidence});
    const View large = guideOf(call, merged.getArray()), source = samplesOf(call, lowSrc, "lowSrc");
    const View weights = call.confidence(confidence, source, "lowSrc");
    const View given = lowGuide.empty() ? View() : guideOf(call, mergedLowRes.getArray(), "lowGuide");
    checkWindow(radius, eps);
    if (source.width() > large.width() || source.height() > large.height())
        CV_Error_(Error::StsUnmatchedSizes, ("lowSrc is %dx%d; expected at most the size of guide, %dx%d",
                                             source.width(), source.height(), large.width(), large.height()));
    if (!given.empty())
    {
        checkSameSize(given, "lowGuide", source, "lowSrc");
        if (given.type() != large.type())
            CV_Error_(Error::StsUnmatchedFormats,
                      ("lowGuide has type %s; expected the type of guide, %s", typeToString(given.type()).c_str(),
                       typeToString(large.type()).c_str()));
    }

    writeResult(call, dst, large.size(), source, -1, [&](const View& result) {
        const View lowResGuide = given.empty() ? given : withoutAlpha(call.detached(given, result));
        upsampleAroundHoles({lowResGuide, call.detached(source, result), radius, eps, call.detached(weights, result)},
                            withoutAlpha(call.detachedUnlessSame(large, result)), result);
    });
}

void guidedLayer(InputArray guide, InputArray src, OutputArray dst, int radius, double eps, int dDepth,
                 InputArray confidence, int device)
{
    const MergedGuide merged(guide, CV_CN_MAX);
    PublicCall call(device, {&merged.getArray(), &src, &dst, &confidence});
    Arguments arguments(call, samplesOf(call, merged.getArray(), "guide"), src, radius, eps, confidence);
    const int guides = arguments.guide.channels(), channels = arguments.source.channels();
    if (guides != 1 && guides != channels)
        CV_Error_(Error::StsUnmatchedFormats,
                  ("guide has %d channels; expected 1, or %d as src has", guides, channels));

    writeResult(call, dst, arguments.source.size(), arguments.source, dDepth, [&](const View& result) {
        arguments.detachFrom(result);
        const int together = channels / guides;
        for (int c = 0; c < guides; ++c)
            WindowFilter({arguments.guide.crop(1, c, 1), arguments.source.crop(1, c, together), radius, eps,
                          arguments.confidence, WindowBorder::cut})
                .filter(result.crop(1, c, together));
    });
}

} // namespace cv::deepguided
