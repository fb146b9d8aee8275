// The architectures of Wu et al. (CVPR 2018): a net runs on a tiny picture, and a guided layer enlarges its answer.
#include "guidance_net.hpp"
#include "kernel_call.hpp"
#include "photo_operator.hpp"
#include "resample.hpp"
#include "window_filter.hpp"

#include <optional>

namespace cv::deepguided {
namespace {

class PaperOperator final : public PhotoOperator
{
public:
    PaperOperator(const ModelFile& file, int device)
        : shortSide_(file.manifest().integer("short_side", 8, 256)), network_(file, 3, 6, device)
    {
        const Manifest& manifest = file.manifest();
        if (manifest.has("fit"))
            fit_ = {manifest.section("fit").integer("radius", 1, 64), manifest.section("fit").number("eps", 0, 1e6)};
        if (manifest.has("guidance"))
            guidance_.emplace(manifest.section("guidance"));
    }

    void apply(const View& src, const View& dst, float strength, SteadyPicture* video) const override
    {
        const Planes planes = coefficients(src, video);
        guidance_ ? applyWithGuidance(*guidance_, planes, src, dst, strength) : applyPlain(planes, src, dst, strength);
    }

    bool worksInPlace() const override { return !guidance_ || guidance_->kernelSize() == 1; }
    const Network& network() const override { return network_; }

private:
    static void applyPlain(const View& planes, const View& src, const View& dst, float strength)
    {
        const int depth = depthIndex(src.depth());
        if (src.memory())
            return launchFullSizePass(kernels::gpu_apply_plain[depth], planes, Alignment::corners, src, dst, strength);
        runFullSizePass(planes, Alignment::corners, src, dst, [&]() -> PassKernel {
            return [&](const EnlargedRows& rows, const View& source, const View& result) {
                rows.run(kernels::apply_plain[depth][layoutIndex(src.channels())], source, strength, result);
            };
        });
    }

    static void applyWithGuidance(const GuidanceNet& net, const View& planes, const View& src, const View& dst,
                                  float strength)
    {
        const int depth = depthIndex(src.depth()), layout = layoutIndex(src.channels());
        const bool seesNeighbours = net.kernelSize() > 1;
        const Mat folded = net.unitsFor(src);
        const View units = View(folded).slice(1, 0);
        if (src.memory())
            return launchFullSizePass(kernels::gpu_apply_guidance[depth][seesNeighbours], planes, Alignment::corners,
                                      src, dst, strength, units, net.outputBiases(), net.leak());
        const Size largest = seesNeighbours ? Size(std::min(src.width(), enlargedWidth), enlargedHeight) : Size(1, 1);
        runFullSizePass(planes, Alignment::corners, src, dst, [&]() -> PassKernel {
            return [&, scratch = net.makeColourPlanes(largest)](const EnlargedRows& rows, const View& source,
                                                                const View& result) mutable {
                const View colour = seesNeighbours ? net.colourAround(src, rows.area, scratch) : scratch;
                rows.run(kernels::apply_guidance[depth][layout][seesNeighbours], source, strength, colour, units,
                         net.outputBiases(), net.leak(), result);
            };
        });
    }

    /// Past 16:1 the picture is squashed, which bounds time and memory.
    Size smallSize(Size picture) const
    {
        const auto side = [&](int64 pixels) {
            return static_cast<int>(
                std::min<int64>(shortSide_ * pixels / std::min(picture.width, picture.height), 16 * shortSide_));
        };
        return {side(picture.width), side(picture.height)};
    }

    /// For each of R, G and B, a slope and an offset.
    Planes coefficients(const View& src, SteadyPicture* video) const
    {
        const Size size = smallSize(src.size());
        const Mat small = makeBlob(3, size);
        const Planes points = downloaded(resample(withoutAlpha(src), size, Sampling::point, unitScale(src.depth())));
        unpack(threeChannels(video ? video->next(points, points.channels()) : points),
               blobView(small).transposed().reversed(1));

        Planes planes(size.width, 6, size.height);
        network_.run(small, [&](const Mat& blob) {
            const View output = blobView(blob).transposed();
            parallelTasks(3, [&](int c) {
                const View first = output.crop(1, c, 1), second = output.crop(1, 3 + c, 1);
                if (!fit_)
                {
                    unpack(first, planes.crop(1, 2 * c, 1));
                    return unpack(second, planes.crop(1, 2 * c + 1, 1));
                }
                const WindowFilter filter({first, second, fit_->radius, fit_->eps, {}, WindowBorder::cut});
                const WindowFilter::RowWriter write = filter.fit({{}, size}, false);
                for (int y = 0; y < size.height; ++y)
                    write(planes.crop(1, 2 * c, 2).slice(2, y));
            });
        });
        return planes;
    }

    struct Fit
    {
        int radius;
        double eps;
    };

    int shortSide_;
    Network network_;
    std::optional<Fit> fit_; // without one, the net gives slopes and offsets; with one, a guide and a target
    std::optional<GuidanceNet> guidance_;
};

} // namespace

std::unique_ptr<PhotoOperator> makePaperOperator(const ModelFile& file, int device)
{
    return std::make_unique<PaperOperator>(file, device);
}

} // namespace cv::deepguided
