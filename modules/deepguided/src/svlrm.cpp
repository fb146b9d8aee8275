// The public SVLRM: check, allocate, then hand over.
#include "algorithm_settings.hpp"
#include "gpu_context.hpp"
#include "joint_filter.hpp"
#include "kernel_call.hpp"
#include "public_call.hpp"

#include <opencv2/deepguided.hpp>

namespace cv {
namespace deepguided {
namespace {

constexpr int maxRatio = 16;

enum class Architecture
{
    cells,
    paper,
    closedForm,
    totalVariation
};

class SvlrmImpl final : public SVLRM
{
public:
    SvlrmImpl(const ModelFile& file, int device) : device_(device)
    {
        openDevice(device);
        const Manifest& manifest = file.manifest();
        manifest.choice("kind", {"svlrm"});
        architecture_ =
            static_cast<Architecture>(manifest.choice("architecture", {"cells", "paper", "closed_form", "tv"}));
        const bool prior = architecture_ == Architecture::closedForm || architecture_ == Architecture::totalVariation;
        constexpr Task tasks[] = {Task::depth, Task::photo, Task::texture, Task::flash};
        task_ = prior ? Task::any : tasks[manifest.choice("task", {"depth", "photo", "texture", "flash"})];
        predictor_ = architecture_ == Architecture::cells        ? makeCellPredictor(file, task_, device)
                     : architecture_ == Architecture::paper      ? makePaperPredictor(file, device)
                     : architecture_ == Architecture::closedForm ? makeClosedFormPredictor()
                                                                 : makeTotalVariationPredictor();
        zeroIsHole_ = manifest.has("zero_is_hole") ? manifest.integer("zero_is_hole", 0, 1) : task_ == Task::depth;
        registerSettings();
    }

    void filter(InputArray guide, InputArray src, OutputArray dst, InputArray confidence) override
    {
        PublicCall call(device_, {&guide, &src, &dst, &confidence});
        const Inputs inputs = checked(call, guide, src, confidence);
        solve(call, inputs, {call.output(dst, inputs.guide.size(), inputs.source.type()), {}, {}, {}});
    }

    void coefficients(InputArray guide, InputArray src, OutputArray alpha, OutputArray beta, OutputArray guidePlane,
                      InputArray confidence) override
    {
        PublicCall call(device_, {&guide, &src, &alpha, &beta, &guidePlane, &confidence});
        const Inputs inputs = checked(call, guide, src, confidence);
        const auto output = [&](OutputArray array, int channels) {
            return array.needed() ? call.output(array, inputs.guide.size(), CV_32FC(channels)) : View();
        };
        const int channels = inputs.source.channels();
        solve(call, inputs, {{}, output(alpha, channels), output(beta, channels), output(guidePlane, 1)});
    }

    void setZeroIsHole(bool zeroIsHole) override
    {
        requireHoles("zeroIsHole");
        zeroIsHole_ = zeroIsHole;
    }

    void setMaxHoleDistance(double pixels) override
    {
        requireHoles("maxHoleDistance");
        checkInRange(pixels, "maxHoleDistance", 0, HUGE_VAL);
        maxHoleDistance_ = pixels;
    }

    void setScale(double pixels) override
    {
        require(hasScale(), "scale", "scale_aware");
        checkInRange(pixels, "scale", 3, 32);
        settings_.scale = pixels;
    }

    void setMu(double mu) override { settings_.mu = checkedPrice(mu, "mu"); }
    void setEta(double eta) override { settings_.eta = checkedPrice(eta, "eta"); }

    void setStep(double step) override
    {
        require(architecture_ == Architecture::totalVariation, "step", "tv");
        checkInRange(step, "step", 0, 0.2); // from 0.25 up the descent can diverge
        settings_.step = step;
    }

    void setIterations(int iterations) override
    {
        require(architecture_ == Architecture::totalVariation, "iterations", "tv");
        checkInRange(iterations, "iterations", 1, 10000);
        settings_.iterations = iterations;
    }

    bool getZeroIsHole() const override { return zeroIsHole_; }
    double getMaxHoleDistance() const override { return maxHoleDistance_; }
    double getScale() const override { return settings_.scale; }
    double getMu() const override { return settings_.mu; }
    double getEta() const override { return settings_.eta; }
    double getStep() const override { return settings_.step; }
    int getIterations() const override { return settings_.iterations; }
    int getDevice() const override { return device_; }
    int getNetDevice() const override { return predictor_->network() ? predictor_->network()->device() : device_; }
    bool isForDepth() const override { return task_ == Task::depth; }
    String getDefaultName() const override { return "SVLRM"; }
    void write(FileStorage& storage) const override { storedSettings_.write(storage); }
    void read(const FileNode& node) override { storedSettings_.read(node); }
    void clear() override { storedSettings_.restoreDefaults(); }

private:
    struct Inputs
    {
        View guide, source, confidence;
        bool isSelfGuidedMap = false; ///< see JointProblem::isGuidedBySource
    };

    bool allowsHoles() const { return task_ == Task::depth || task_ == Task::any; }
    bool hasScale() const { return task_ == Task::texture && architecture_ == Architecture::cells; }

    void registerSettings()
    {
        const auto add = [this]<typename T>(const char* key, const T& value, bool isUsed, void (SvlrmImpl::*set)(T)) {
            storedSettings_.add(key, value, isUsed, std::bind_front(set, this));
        };
        const bool isPrior = task_ == Task::any, isIterative = architecture_ == Architecture::totalVariation;
        add("zeroIsHole", zeroIsHole_, allowsHoles(), &SvlrmImpl::setZeroIsHole);
        add("maxHoleDistance", maxHoleDistance_, allowsHoles(), &SvlrmImpl::setMaxHoleDistance);
        add("scale", settings_.scale, hasScale(), &SvlrmImpl::setScale);
        add("mu", settings_.mu, isPrior, &SvlrmImpl::setMu);
        add("eta", settings_.eta, isPrior, &SvlrmImpl::setEta);
        add("step", settings_.step, isIterative, &SvlrmImpl::setStep);
        add("iterations", settings_.iterations, isIterative, &SvlrmImpl::setIterations);
    }

    static void require(bool hasIt, const char* setting, const char* models)
    {
        if (!hasIt)
            CV_Error_(Error::StsBadArg, ("this model has no %s; expected a model such as %s", setting, models));
    }

    void requireHoles(const char* setting) const { require(allowsHoles(), setting, "depth_upsample or depth_restore"); }

    double checkedPrice(double price, const char* name) const
    {
        require(task_ == Task::any, name, "closed_form or tv");
        checkInRange(price, name, 1e-6, 1e6);
        return price;
    }

    Inputs checked(PublicCall& call, InputArray guide, InputArray src, InputArray confidence) const
    {
        const bool ownGuide = task_ == Task::photo || task_ == Task::texture;
        Inputs in;
        const bool isMap = task_ == Task::depth || (task_ == Task::any && !src.empty() && src.channels() == 1);
        in.source = isMap ? call.input(src, "src", {CV_8U, CV_16U, CV_16S, CV_32F}, {1})
                    : task_ == Task::any && !guide.empty() ? call.input(src, "src", {CV_8U, CV_16U, CV_32F}, {1, 3, 4})
                                                           : call.photo(src, "src");
        const bool isSelfGuided =
            guide.empty()
                ? ownGuide || task_ == Task::any
                : task_ == Task::any && call.input(guide, "guide", {CV_8U, CV_16U, CV_16S, CV_32F}) == in.source;
        in.isSelfGuidedMap = isSelfGuided && isMap && !hasUnitRange(in.source);
        in.guide = in.isSelfGuidedMap || (isSelfGuided && guide.empty()) ? in.source : call.photo(guide, "guide");
        if (!confidence.empty())
            requireHoles("use for a confidence");
        in.confidence = call.confidence(confidence, in.source, "src");

        const Size size = in.guide.size(),
                   least(std::max(size.width / maxRatio, 1), std::max(size.height / maxRatio, 1));
        const Size given = in.source.size();
        if (!allowsHoles())
            checkSameSize(in.source, "src", in.guide, "guide");
        if (given.width > size.width || given.height > size.height || given.width < least.width ||
            given.height < least.height)
            CV_Error_(Error::StsUnmatchedSizes,
                      ("src is %dx%d; expected %dx%d to %dx%d, which is the size of guide over %d to 1", given.width,
                       given.height, least.width, least.height, size.width, size.height, maxRatio));
        if (ownGuide)
            in.guide = in.source;
        return in;
    }

    void solve(PublicCall& call, Inputs in, const JointResults& results) const
    {
        for (const View& result : {results.filtered, results.alpha, results.beta, results.luma})
        {
            const bool ownGuide = in.guide == in.source;
            in.source = call.detached(in.source, result);
            in.guide = ownGuide ? in.source : call.detached(in.guide, result);
            in.confidence = call.detached(in.confidence, result);
        }
        if (allowsHoles())
            for (int c = 0; c < in.source.channels(); ++c)
                solvePlane(in, c, results);
        else
            solvePhoto(in, results);
        call.finish();
    }

    void solvePhoto(const Inputs& in, const JointResults& results) const
    {
        const Units units{0, 1 / unitScale(in.source.depth())};
        const auto read = [&](Rect area) { return readSource(in.source, in.guide.size(), area, units); };
        filterJointly(*predictor_, settings_, {in.guide, read, in.source.size(), units, 0, units.unit}, results);
    }

    static void keepAlpha(const View& opacity, Size size, const JointResults& results)
    {
        forEachBand(size, 1, 1 << 20, [&](Rect band) {
            const Planes values = readSource(opacity, size, band, {}).values;
            for (const View* result : {&results.filtered, &results.beta})
                if (!result->empty())
                    pack(values, result->crop(band));
            if (!results.alpha.empty())
                pack(unpacked(values, {}, 0), results.alpha.crop(band));
        });
    }

    void solvePlane(const Inputs& in, int channel, const JointResults& results) const
    {
        const int depth = in.source.depth();
        const auto own = [&](const View& planes) { return planes.empty() ? planes : planes.crop(1, channel, 1); };
        const JointResults planes{own(results.filtered), own(results.alpha), own(results.beta),
                                  channel ? View() : results.luma};
        if (channel == 3)
            return keepAlpha(in.source.crop(1, 3, 1), in.guide.size(), planes);
        const HoledSource source(in.source.crop(1, channel, 1), in.guide.size(),
                                 {in.confidence, zeroIsHole_, maxHoleDistance_});
        const ValueRange& range = source.range();
        const Units units = unitsFor(range, in.source);
        JointProblem problem{in.guide, [&](Rect area) { return source.read(area, units); }, in.source.size(), units};
        problem.isGuidedBySource = in.isSelfGuidedMap;
        if (depth != CV_32F)
        {
            problem.least = depth == CV_16S ? SHRT_MIN : 0;
            problem.greatest = depth == CV_16S ? SHRT_MAX : 1 / unitScale(depth);
        }
        if (zeroIsHole_ && range.least > 0) // overshoot must not turn a surface into a hole
            problem.least = std::max(depth == CV_32F ? 0.0f : 1.0f, static_cast<float>(range.least / 2));
        if (depth == CV_32F && (!zeroIsHole_ || !measureRange(in.source).allFinite))
            problem.hole = NAN;
        filterJointly(*predictor_, settings_, problem, planes);
    }

    /// The cell nets see only relative depth. The paper's methods expect 0..1, as its 8-bit maps are over 255.
    Units unitsFor(const ValueRange& range, const View& source) const
    {
        if (architecture_ == Architecture::cells)
            return depthUnits(range);
        const double largest = range.getMaxMagnitude();
        const bool measured =
            source.depth() == CV_32F ? largest > 2 : source.depth() != CV_8U && source.channels() == 1;
        return {0, measured ? static_cast<float>(std::max(largest, 1.0)) : 1 / unitScale(source.depth())};
    }

    int device_;
    Architecture architecture_;
    Task task_;
    std::unique_ptr<MapPredictor> predictor_;
    MapSettings settings_;
    bool zeroIsHole_;
    double maxHoleDistance_ = 16;
    AlgorithmSettings storedSettings_{*this};
};

} // namespace
} // namespace deepguided

Ptr<SVLRM> SVLRM::create(const String& model, int device)
{
    return makePtr<deepguided::SvlrmImpl>(deepguided::ModelFile::open(model), device);
}

Ptr<SVLRM> SVLRM::createFromBuffer(const std::vector<uchar>& buffer, int device)
{
    return makePtr<deepguided::SvlrmImpl>(deepguided::ModelFile(buffer, "the model in buffer"), device);
}

} // namespace cv
