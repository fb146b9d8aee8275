// The three ways to the maps in Pan et al. (CVPR 2019). Each treats the source's channels one by one.
#include "kernel_call.hpp"
#include "map_predictor.hpp"

namespace cv::deepguided {
namespace {

MapPredictor::Maps mapsFor(const View& source)
{
    return {Planes::beside(source, source.size(), source.channels()),
            Planes::beside(source, source.size(), source.channels())};
}

/// A net from (source, guide) to (alpha, beta) at full size.
class PaperPredictor final : public MapPredictor
{
public:
    PaperPredictor(const ModelFile& file, int device)
        : margin_(file.manifest().integer("margin", 0, 256)), network_(file, 2, 2, device)
    {}

    Maps predict(const MapTile& tile, const MapSettings&) const override
    {
        Maps maps = mapsFor(tile.source);
        const Mat blob = makeBlob(2, tile.area.size());
        const auto plane = [](const Mat& of, int index) { return blobView(of).transposed().crop(1, index, 1); };
        unpack(tile.luma, plane(blob, 1));
        for (int c = 0; c < tile.source.channels(); ++c)
        {
            unpack(tile.source.crop(1, c, 1), plane(blob, 0));
            network_.run(blob, [&](const Mat& answer) {
                unpack(plane(answer, 0), maps.alpha.crop(1, c, 1));
                unpack(plane(answer, 1), maps.beta.crop(1, c, 1));
            });
        }
        return maps;
    }

    int margin(const MapSettings&) const override { return margin_; }
    int tileSide() const override { return 640; }
    const Network* network() const override { return &network_; }

private:
    int margin_;
    Network network_;
};

class ClosedFormPredictor final : public MapPredictor
{
public:
    Maps predict(const MapTile& tile, const MapSettings& settings) const override
    {
        Maps maps = mapsFor(tile.source);
        run(kernels::closed_form_maps, tile.source, tile.luma, static_cast<float>(settings.mu),
            static_cast<float>(settings.eta), maps.alpha, maps.beta);
        return maps;
    }

    int margin(const MapSettings&) const override { return 0; }
    int tileSide() const override { return 512; }
};

class TotalVariationPredictor final : public MapPredictor
{
public:
    /// Starts from alpha = 0 and beta = source.
    Maps predict(const MapTile& tile, const MapSettings& settings) const override
    {
        Maps maps = mapsFor(tile.source), before = mapsFor(tile.source);
        for (int i = 0; i < settings.iterations; ++i)
        {
            std::swap(maps, before);
            run(kernels::descend_maps, tile.source, tile.luma, static_cast<float>(settings.mu),
                static_cast<float>(settings.eta), i ? View(before.alpha) : tile.source,
                i ? View(before.beta) : tile.source, static_cast<float>(settings.step), i == 0, maps.alpha, maps.beta);
        }
        return maps;
    }

    /// A step passes on at most an eighth of a difference, so influence spreads no faster than a random walk whose
    /// variance is a quarter per step. This is six of its deviations.
    int margin(const MapSettings& settings) const override { return cvCeil(3 * std::sqrt(settings.iterations)); }
    int tileSide() const override { return 1024; }
};

} // namespace

std::unique_ptr<MapPredictor> makePaperPredictor(const ModelFile& file, int device)
{
    return std::make_unique<PaperPredictor>(file, device);
}

std::unique_ptr<MapPredictor> makeClosedFormPredictor()
{
    return std::make_unique<ClosedFormPredictor>();
}

std::unique_ptr<MapPredictor> makeTotalVariationPredictor()
{
    return std::make_unique<TotalVariationPredictor>();
}

} // namespace cv::deepguided
