// What gives SVLRM its maps, result = alpha * luma of the guide + beta: a net, or a prior.
#pragma once

#include "network.hpp"
#include "planes.hpp"

namespace cv::deepguided {

/// What a model is for, which decides what it is given.
enum class Task
{
    depth,      ///< one plane in any unit, with holes, at any size up to the guide's
    prediction, ///< the same without holes; flat parts are kept exactly
    photo,      ///< a picture that guides itself
    texture,    ///< the same, with a scale
    flash,      ///< a picture under another of its size
    any         ///< each channel alone, with holes, at any size up to the guide's
};

struct MapSettings
{
    double scale = 10;                       ///< of texture, in pixels
    double mu = 0.2, eta = 0.2, step = 0.01; ///< of the priors
    int iterations = 200;
};

/// An area of the pictures, as float planes on one device.
struct MapTile
{
    View source, weight; ///< see SourceArea
    View guide;          ///< BGR in 0..1
    View luma;
    Rect area;
    Size2d ratio; ///< guide pixels to a source sample
};

class MapPredictor
{
public:
    struct Maps
    {
        Planes alpha, beta; ///< a plane for each of the source's
    };

    virtual ~MapPredictor() = default;
    virtual Maps predict(const MapTile& tile, const MapSettings& settings) const = 0;

    /// How far from a tile's edge its maps are those of the whole picture.
    virtual int margin(const MapSettings& settings) const = 0;

    /// The longest side that keeps a tile's memory near 200 MB.
    virtual int tileSide() const = 0;

    /// Null for a prior.
    virtual const Network* network() const { return nullptr; }
};

/// Tiles start at multiples of this, where the nets' coarsest cells do.
constexpr int tileAlignment = 16;

std::unique_ptr<MapPredictor> makeCellPredictor(const ModelFile& file, Task task, int device);
std::unique_ptr<MapPredictor> makePaperPredictor(const ModelFile& file, int device);
std::unique_ptr<MapPredictor> makeClosedFormPredictor();
std::unique_ptr<MapPredictor> makeTotalVariationPredictor();

} // namespace cv::deepguided
