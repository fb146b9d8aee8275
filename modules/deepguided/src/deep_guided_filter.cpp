// The public DeepGuidedFilter and its stream: check, allocate, then hand over.
#include "algorithm_settings.hpp"
#include "gpu_context.hpp"
#include "photo_operator.hpp"
#include "public_call.hpp"
#include "refiner.hpp"

#include <opencv2/deepguided.hpp>

#include <cfloat>

namespace cv {
namespace deepguided {
namespace {

class DeepGuidedFilterImpl final : public DeepGuidedFilter, public std::enable_shared_from_this<DeepGuidedFilterImpl>
{
public:
    DeepGuidedFilterImpl(const ModelFile& file, int device) : device_(device)
    {
        openDevice(device);
        const Manifest& manifest = file.manifest();
        if (manifest.choice("kind", {"operator", "refiner"}) == 0)
            operator_ = manifest.choice("architecture", {"bands", "paper"}) ? makePaperOperator(file, device)
                                                                            : makeBandOperator(file, device);
        else
        {
            refiner_ = manifest.choice("architecture", {"cells", "layer"}) ? makeLayerRefiner(file)
                                                                           : makeNetRefiner(file, device);
            layer_ = {manifest.integer("radius", 0, maxRadius), manifest.number("eps", 0, DBL_MAX),
                      hasSecondPass() && manifest.has("second_pass") && manifest.integer("second_pass", 0, 1)};
        }
        storedSettings_.add("strength", strength_, !refiner_, [this](double value) { setStrength(value); });
        storedSettings_.add("radius", layer_.radius, !operator_, [this](int value) { setRadius(value); });
        storedSettings_.add("eps", layer_.eps, !operator_, [this](double value) { setEps(value); });
        storedSettings_.add("secondPass", layer_.secondPass, hasSecondPass(),
                            [this](bool value) { setSecondPass(value); });
    }

    void apply(InputArray src, OutputArray dst) override { apply(src, dst, nullptr); }

    void apply(InputArray src, OutputArray dst, SteadyPicture* video) const
    {
        requireOperator("apply");
        PublicCall call(device_, {&src, &dst});
        const View picture = call.photo(src, "src"), result = call.output(dst, picture.size(), picture.type());
        operator_->apply(operator_->worksInPlace() ? call.detachedUnlessSame(picture, result)
                                                   : call.detached(picture, result),
                         result, static_cast<float>(strength_), video);
        call.finish();
    }

    Ptr<DeepGuidedStream> createStream() override;

    void refine(InputArray image, InputArray prediction, OutputArray dst) override
    {
        requireRefiner("refine");
        PublicCall call(device_, {&image, &prediction, &dst});
        const View picture = call.photo(image, "image");
        const Prediction given(apartFrom(call.onHost(prediction), dst), "prediction", false);
        checkInRange(given.view().channels(), "the number of channels", 1, CV_CN_MAX);
        const View result = call.output(dst, picture.size(), given.view().type());
        refiner_->refine(call.detached(picture, result), given, layer_, result);
        call.finish();
    }

    void refineLabels(InputArray image, InputArray scoresOrLabels, OutputArray labels) override
    {
        requireRefiner("refineLabels");
        PublicCall call(device_, {&image, &scoresOrLabels, &labels});
        const View picture = call.photo(image, "image");
        const Prediction given(apartFrom(call.onHost(scoresOrLabels), labels), "scoresOrLabels", true);
        const int classes = given.view().channels();
        if (classes == 1 && !given.isLabelMap())
            CV_Error(Error::StsUnsupportedFormat,
                     "scoresOrLabels is one channel of floats; expected integer labels, or "
                     "a score for each of several classes (refine takes one probability)");
        const int depth = given.isLabelMap() ? given.depth() : classes <= 256 ? CV_8U : CV_16U;
        if (depth == CV_32S && labels.isGpuMat())
            CV_Error(Error::StsUnsupportedFormat,
                     "scoresOrLabels has depth CV_32S; for a GpuMat expected 8 or 16 bits");
        Mat floats; // no kernel writes 32S
        const View result =
            depth == CV_32S ? call.output(floats, picture.size(), CV_32F) : call.output(labels, picture.size(), depth);
        refiner_->label(call.detached(picture, result), given, layer_, result);
        call.finish();
        if (depth == CV_32S)
            floats.convertTo(labels, depth);
    }

    void setStrength(double strength) override
    {
        requireOperator("setStrength");
        checkInRange(strength, "strength", 0, 1);
        strength_ = strength;
    }

    void setRadius(int radius) override
    {
        requireRefiner("setRadius");
        checkInRange(radius, "radius", 0, maxRadius);
        layer_.radius = radius;
    }

    void setEps(double eps) override
    {
        requireRefiner("setEps");
        checkInRange(eps, "eps", 0, DBL_MAX);
        layer_.eps = eps;
    }

    void setSecondPass(bool secondPass) override
    {
        if (!hasSecondPass())
            CV_Error(Error::StsBadArg, "this model has no second pass; expected a model such as layer_saliency");
        layer_.secondPass = secondPass;
    }

    double getStrength() const override { return strength_; }
    int getRadius() const override { return layer_.radius; }
    double getEps() const override { return layer_.eps; }
    bool getSecondPass() const override { return layer_.secondPass; }
    int getDevice() const override { return device_; }

    int getNetDevice() const override
    {
        const Network* network = operator_ ? &operator_->network() : refiner_->network();
        return network ? network->device() : device_;
    }

    String getDefaultName() const override { return "DeepGuidedFilter"; }
    void write(FileStorage& storage) const override { storedSettings_.write(storage); }
    void read(const FileNode& node) override { storedSettings_.read(node); }
    void clear() override { storedSettings_.restoreDefaults(); }

private:
    bool hasSecondPass() const { return refiner_ && !refiner_->network(); }

    void requireOperator(const char* method) const
    {
        if (!operator_)
            CV_Error_(Error::StsBadArg, ("this model is a refiner; %s expects an operator, such as l0_smooth", method));
    }

    void requireRefiner(const char* method) const
    {
        if (!refiner_)
            CV_Error_(Error::StsBadArg,
                      ("this model is an operator; %s expects a refiner, such as refine_saliency", method));
    }

    /// The prediction, or a copy of it if `dst` may be the same memory.
    static Mat apartFrom(const Mat& prediction, InputArray dst)
    {
        const Mat other = dst.isMat() ? dst.getMat() : Mat();
        const bool shared = other.datastart < prediction.dataend && prediction.datastart < other.dataend;
        return shared ? prediction.clone() : prediction;
    }

    int device_;
    std::unique_ptr<PhotoOperator> operator_; // a model is one or the other
    std::unique_ptr<Refiner> refiner_;
    double strength_ = 1;
    LayerSettings layer_;
    AlgorithmSettings storedSettings_{*this};
};

class DeepGuidedStreamImpl final : public DeepGuidedStream
{
public:
    explicit DeepGuidedStreamImpl(std::shared_ptr<const DeepGuidedFilterImpl> filter) : filter_(std::move(filter)) {}

    void apply(InputArray frame, OutputArray dst) override { filter_->apply(frame, dst, &history_); }
    void reset() override { history_.reset(); }
    void clear() override { reset(); }
    bool wasCut() const override { return history_.startedAfresh(); }
    String getDefaultName() const override { return "DeepGuidedStream"; }

private:
    std::shared_ptr<const DeepGuidedFilterImpl> filter_;
    SteadyPicture history_;
};

Ptr<DeepGuidedStream> DeepGuidedFilterImpl::createStream()
{
    requireOperator("createStream");
    return makePtr<DeepGuidedStreamImpl>(shared_from_this());
}

} // namespace
} // namespace deepguided

Ptr<DeepGuidedFilter> DeepGuidedFilter::create(const String& model, int device)
{
    return makePtr<deepguided::DeepGuidedFilterImpl>(deepguided::ModelFile::open(model), device);
}

Ptr<DeepGuidedFilter> DeepGuidedFilter::createFromBuffer(const std::vector<uchar>& buffer, int device)
{
    return makePtr<deepguided::DeepGuidedFilterImpl>(deepguided::ModelFile(buffer, "the model in buffer"), device);
}

} // namespace cv
