// The guided filter proper: a linear model fitted in every window, streamed through tiles row by row.
#pragma once

#include "planes.hpp"
#include "value_range.hpp"

#include <functional>

namespace cv::deepguided {

enum class WindowBorder
{
    mirror, ///< the picture is extended as by BORDER_REFLECT (He et al., ximgproc)
    cut     ///< windows end at the picture's edge (Wu et al.)
};

/// All views have one size. They are (x, channel, y) and may be 8U, 16U, 16S or 32F.
struct WindowProblem
{
    View guide; ///< one to three channels
    View source;
    int radius = 1;
    double eps = 0;  ///< in the guide's units squared
    View confidence; ///< one channel of finite weights, none negative; may be empty
    WindowBorder border = WindowBorder::mirror;
    bool hasHighResHoles = false; ///< the fit will be applied to a larger guide that may have missing samples
};

/// How windows are summed, from the fastest method to the most accurate.
enum class SumMethod
{
    runningFloat,
    runningDouble, ///< each pixel has a weight
    additiveDouble ///< the same without subtraction, so that an outlier leaves no rounding error behind
};

/// The per-pixel step of a guided filter, and the choice of units and precision that keeps it right.
class WindowFilter
{
public:
    /// Reads the pictures that are not 8-bit once, for their ranges.
    explicit WindowFilter(const WindowProblem& problem);

    /// Writes the filtered source. `dst` must not overlap an input.
    void filter(const View& dst) const;

    /// Writes a tile's next row of coefficients to its place in a row (x, plane) of the pictures' width.
    using RowWriter = std::function<void(const View& row)>;

    /// For pictures on the host, gives each source channel's slopes and offset as floats, in the pictures' own units:
    /// the mean over the windows on each pixel if `averaged`, otherwise those of the window centred on it. The averaged
    /// ones apply to the guide less guideCentre(). If `hasHoles()`, a plane per source channel follows with its
    /// local mean, then a plane of ones, and all planes are zero where nothing could be fitted.
    RowWriter fit(Rect tile, bool averaged) const;

    /// The averaged fit of pictures on a GPU.
    Planes fitOnGpu() const;

    Size size() const { return guide_.pixels.size(); }

    /// Each tile recomputes a rim of two radii, which is little beside this many pixels.
    int leastTileSide() const { return std::max(20 * radius_, 1); }

    /// A typical value of each guide channel. Coefficients about it lose nothing to a large offset.
    View guideCentre() const { return View(guide_.range.mean); }

    SumMethod getSumMethod() const { return sumMethod_; }
    bool hasHoles() const { return holes_; }
    int sourceChannels() const { return source_.pixels.channels(); }
    int coefficientPlanes() const { return sourceChannels() * (guide_.pixels.channels() + 1 + holes_) + holes_; }

private:
    /// A picture, and the map (pixels - centre) * scale that brings it within -1..1; but see setLocalEps.
    struct Operand
    {
        Operand(const View& picture, const View& confidence);

        View pixels;
        ValueRange range; // `mean` is the center
        double scale;
        bool hasHighDynamicRange = false; ///< too high for single precision
    };

    class RowReader;
    class ModelRows;
    class AveragedModelRows;

    template <typename Task>
    void forEachTile(const Task& task) const;
    void runOnGpu(const View& dst, bool models) const;
    void setGlobalEps(double eps);
    void setLocalEps(double eps);
    bool isWeighted() const { return sumMethod_ != SumMethod::runningFloat; }
    int planesPerSource() const { return guide_.pixels.channels() + (isWeighted() ? 3 : 1); }
    int depth() const { return isWeighted() ? CV_64F : CV_32F; }
    double area() const { return (2.0 * radius_ + 1) * (2.0 * radius_ + 1); }

    bool selfGuided_;
    Operand guide_, source_;
    View confidence_;
    double confidenceScale_ = 1;
    int radius_;
    WindowBorder border_;
    double eps_, epsFloor_; // for the scaled guide
    bool holes_;            // some pixels may count for nothing
    SumMethod sumMethod_ = SumMethod::runningFloat;
};

} // namespace cv::deepguided
