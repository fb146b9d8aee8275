// A learned photo operator, whatever its architecture.
#pragma once

#include "enlarge.hpp"
#include "network.hpp"
#include "steady_picture.hpp"

#include <memory>

namespace cv::deepguided {

class PhotoOperator
{
public:
    virtual ~PhotoOperator() = default;

    /// `src` has been checked, and `dst` has its size and type. They are either the same pixels, if `worksInPlace`, or
    /// apart. `video` is null for a still picture.
    virtual void apply(const View& src, const View& dst, float strength, SteadyPicture* video) const = 0;

    virtual bool worksInPlace() const { return true; }
    virtual const Network& network() const = 0;
};

std::unique_ptr<PhotoOperator> makeBandOperator(const ModelFile& file, int device);
std::unique_ptr<PhotoOperator> makePaperOperator(const ModelFile& file, int device);

/// The position of 1, 3 or 4 channels in the kernel tables.
inline int layoutIndex(int channels)
{
    return channels / 2;
}

/// A kernel of the full-size pass, given the rows' coefficients and their source and destination pixels.
using PassKernel = std::function<void(const EnlargedRows& rows, const View& source, const View& result)>;

/// Runs the kernel over the picture, always on whole blocks of `enlargedBlock` columns.
void runFullSizePass(const View& coefficients, Alignment alignment, const View& src, const View& dst,
                     const std::function<PassKernel()>& makeKernel);

/// The same on a GPU, where one launch covers the picture. `arguments` come between the strength and the result.
template <typename Kernels, typename... Arguments>
void launchFullSizePass(const Kernels& kernels, const View& coefficients, Alignment alignment, const View& src,
                        const View& dst, float strength, const Arguments&... arguments)
{
    const Mat columns = enlargementTable(coefficients.width(), src.width(), alignment);
    const Mat rows = enlargementTable(coefficients.height(), src.height(), alignment);
    const std::vector<int> runs = enlargementRuns(coefficients.height(), src.height(), alignment);
    run(kernels, coefficients, View(columns).slice(1, 0), View(rows).slice(1, 0), View(runs), src, strength,
        arguments..., dst);
}

} // namespace cv::deepguided
