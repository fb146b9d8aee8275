// SVLRM's source as its models see it: holes filled, values brought to a range of about 1, at the guide's size.
#pragma once

#include "planes.hpp"
#include "value_range.hpp"

namespace cv::deepguided {

/// The models see (sample - centre) / unit.
struct Units
{
    float centre = 0, unit = 1;
};

struct HoleRule
{
    View confidence; ///< may be empty
    bool zeroIsHole = false;
    double reach = 0; ///< guide pixels from valid data within which a hole is filled
};

/// An area of the source at the guide's size. Where there is no hole near, `weight` and `reached` are empty.
struct SourceArea
{
    Planes values, weight, reached;
};

/// For a source without holes.
SourceArea readSource(const View& source, Size size, Rect area, Units units);

/// For one plane that may have holes, which are NaN, infinity, and what the rule adds. They are filled by push-pull:
/// each sample is blended, by its weight, with the same done at half the size.
class HoledSource
{
public:
    HoledSource(const View& plane, Size size, const HoleRule& rule);

    /// Of the valid samples, which for all but the least are smoothed a little.
    const ValueRange& range() const { return range_; }

    SourceArea read(Rect area, Units units) const;

private:
    Planes weighted(Rect part) const;
    Planes reachedIn(Rect part) const;

    View plane_;
    Size size_;
    HoleRule rule_;
    double confidenceScale_;
    Planes filledHalf_;
    ValueRange range_;
};

/// Units in which a depth map spans about 1, whatever a few stray samples hold.
Units depthUnits(const ValueRange& range);

} // namespace cv::deepguided
