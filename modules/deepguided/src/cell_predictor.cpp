// The architecture of the shipped SVLRM models: a U-Net for which a small square of pixels is one position.
#include "kernel_call.hpp"
#include "map_predictor.hpp"

namespace cv::deepguided {
namespace {

constexpr double usualScale = 10; // a texture net is told the logarithm of the scale over this

/// Where each cell's centre lies between the source's samples, as half a cosine and half a sine.
Mat_<float> phases(int firstPixel, int cells, double ratio)
{
    Mat_<float> table(cells, 2);
    for (int i = 0; i < cells; ++i)
    {
        const double angle = 2 * CV_PI * ((firstPixel + 4 * i + 2) / ratio - 0.5);
        table(i, 0) = static_cast<float>(std::cos(angle) / 2);
        table(i, 1) = static_cast<float>(std::sin(angle) / 2);
    }
    return table;
}

/// From the net's Y, B - Y and R - Y to the source's channels. Alpha is left as it is.
Mat_<float> mixing(int channels)
{
    if (channels == 1)
        return Mat_<float>({1, 3}, {1, 0, 0});
    return Mat_<float>({4, 3}, {1, 1, 0, 1, -0.114f / 0.587f, -0.299f / 0.587f, 1, 0, 1, 0, 0, 0});
}

class CellPredictor final : public MapPredictor
{
public:
    CellPredictor(const ModelFile& file, Task task, int device)
        : task_(task), margin_(file.manifest().integer("margin", 0, 256)),
          network_(file, inputPlanes(), isDepth() ? 32 : 24, device)
    {}

    Maps predict(const MapTile& tile, const MapSettings& settings) const override
    {
        const Size size = tile.area.size();
        const Size cells = Size(roundUp(size.width, tileAlignment), roundUp(size.height, tileAlignment)) / cell();
        const Mat features = makeBlob(inputPlanes(), cells);
        const Planes frame = Planes::beside(tile.source, size, 3);
        const Mat across = phases(tile.area.x, cells.width, tile.ratio.width);
        const Mat down = phases(tile.area.y, cells.height, tile.ratio.height);
        const double setting =
            isDepth() ? std::log(tile.ratio.area()) / 2 - 1.5 : std::log(settings.scale / usualScale);
        const int variant = isDepth() ? 0 : task_ == Task::flash ? 2 : 1;
        run(kernels::cell_features[variant], isDepth() ? tile.source : threeChannels(tile.source), tile.guide,
            tile.weight.empty() ? tile.source : tile.weight, !tile.weight.empty(), View(across).slice(1, 0),
            View(down).slice(1, 0), static_cast<float>(setting), task_ == Task::prediction, blobView(features), frame);

        const int channels = tile.source.channels();
        Maps maps{Planes::beside(frame, size, channels), Planes::beside(frame, size, channels)};
        network_.run(features, [&](const Mat& answer) {
            run(kernels::cell_maps[isDepth()], blobView(answer), frame, tile.source, View(mixing(channels)).slice(1, 0),
                maps.alpha, maps.beta);
        });
        return maps;
    }

    int margin(const MapSettings&) const override { return margin_; }
    int tileSide() const override { return isDepth() ? 1120 : 960; }
    const Network* network() const override { return &network_; }

private:
    bool isDepth() const { return task_ == Task::depth || task_ == Task::prediction; }
    int cell() const { return isDepth() ? 4 : 2; }
    int inputPlanes() const { return isDepth() ? 88 : task_ == Task::flash ? 26 : task_ == Task::texture ? 14 : 13; }

    Task task_;
    int margin_;
    Network network_;
};

} // namespace

std::unique_ptr<MapPredictor> makeCellPredictor(const ModelFile& file, Task task, int device)
{
    return std::make_unique<CellPredictor>(file, task, device);
}

} // namespace cv::deepguided
