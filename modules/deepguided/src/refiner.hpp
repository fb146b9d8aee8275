// Snapping another network's coarse output to a picture's edges, whatever the architecture.
#pragma once

#include "network.hpp"
#include "prediction.hpp"

namespace cv::deepguided {

struct LayerSettings
{
    int radius = 1;
    double eps = 0; ///< for a picture in 0..1
    bool secondPass = false;
};

/// The picture and `dst` have one size, lie apart on one device, and have been checked.
class Refiner
{
public:
    virtual ~Refiner() = default;
    virtual void refine(const View& picture, const Prediction& prediction, const LayerSettings& settings,
                        const View& dst) const = 0;
    virtual void label(const View& picture, const Prediction& prediction, const LayerSettings& settings,
                       const View& dst) const = 0;

    /// Null for the paper's layer.
    virtual const Network* network() const { return nullptr; }
};

std::unique_ptr<Refiner> makeNetRefiner(const ModelFile& file, int device);
std::unique_ptr<Refiner> makeLayerRefiner(const ModelFile& file);

} // namespace cv::deepguided
