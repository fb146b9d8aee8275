// The architecture of the shipped operators: a net on a coarse grid weights the picture and its detail bands.
#include "kernel_call.hpp"
#include "photo_operator.hpp"
#include "resample.hpp"

#include <algorithm>

namespace cv::deepguided {
namespace {

// As in halide/band_model.hpp.
constexpr int cellSide = 4, featurePlanes = 24, cellPlanes = 37, netPlanes = 24, gatePlanes = 6, coefficientPlanes = 15;
constexpr int offsetPlane = 6;

/// 64 cells on the short side, so that the look does not depend on the picture's size. Past 4:1 their number stops
/// growing, which bounds time and memory. Sides are multiples of 8, as the net halves them three times.
Size gridSize(Size picture)
{
    const double aspect =
        static_cast<double>(std::max(picture.width, picture.height)) / std::min(picture.width, picture.height);
    const double cells = 64 * std::sqrt(std::min(1.0, 4 / aspect));
    const auto side = [](double wanted) { return 8 * std::clamp(cvFloor(wanted / 8 + 0.5), 2, 128); };
    return picture.height <= picture.width ? Size(side(cells * aspect), side(cells))
                                           : Size(side(cells), side(cells * aspect));
}

class BandOperator final : public PhotoOperator
{
public:
    BandOperator(const ModelFile& file, int device)
        : grey_(file.manifest().integer("grey", 0, 1)), spread_(file.manifest().integer("spread", 0, 1)),
          network_(file, featurePlanes, netPlanes + (spread_ ? gatePlanes : 0), device)
    {}

    void apply(const View& src, const View& dst, float strength, SteadyPicture* video) const override
    {
        const Planes planes = coefficients(src, video);
        if (src.memory())
            return launchFullSizePass(kernels::gpu_apply_bands[depthIndex(src.depth())], planes, Alignment::centres,
                                      src, dst, strength);
        const auto kernel = kernels::apply_bands[depthIndex(src.depth())][layoutIndex(src.channels())];
        runFullSizePass(planes, Alignment::centres, src, dst, [&]() -> PassKernel {
            return [&](const EnlargedRows& rows, const View& source, const View& result) {
                rows.run(kernel, source, strength, result);
            };
        });
    }

    const Network& network() const override { return network_; }

private:
    Planes coefficients(const View& src, SteadyPicture* video) const
    {
        const Size grid = gridSize(src.size()), size = grid * cellSide;
        const int channels = std::min(src.channels(), 3);
        const Planes frame = downloaded(shrinkWithSquares(withoutAlpha(src), size, unitScale(src.depth())));
        const Planes thumbnail = video ? video->next(frame, channels) : frame;
        const View means = threeChannels(thumbnail.crop(1, 0, channels));
        const View squares = threeChannels(thumbnail.crop(1, channels, channels));

        const Mat cells = makeBlob(cellPlanes, grid);
        call(kernels::band_features, means, squares, blobView(cells));
        Planes planes(size.width, coefficientPlanes, size.height);
        network_.run(cells(std::vector<Range>{Range::all(), {0, featurePlanes}, Range::all(), Range::all()}),
                     [&](const Mat& raw) {
                         Mat shift = makeBlob(3, grid);
                         if (spread_)
                             call(kernels::band_spread, blobView(cells), blobView(raw).crop(2, netPlanes, gatePlanes),
                                  blobView(shift));
                         else
                             shift = 0;
                         call(kernels::band_coefficients, means, squares, blobView(cells), blobView(raw),
                              blobView(shift), *cells.ptr<float>(0, cellPlanes - 1), grey_, 1 / unitScale(src.depth()),
                              planes);
                     });
        if (video)
            call(kernels::steady_offsets, planes, threeChannels(frame.crop(1, 0, channels)), means,
                 1 / unitScale(src.depth()), planes.crop(1, offsetPlane, 3));
        return planes;
    }

    bool grey_, spread_;
    Network network_;
};

} // namespace

std::unique_ptr<PhotoOperator> makeBandOperator(const ModelFile& file, int device)
{
    return std::make_unique<BandOperator>(file, device);
}

} // namespace cv::deepguided
