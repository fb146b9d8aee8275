#ifndef OPENCV_DEEPGUIDED_SVLRM_HPP
#define OPENCV_DEEPGUIDED_SVLRM_HPP

#include "opencv2/deepguided/device.hpp"

#include <vector>

namespace cv {

//! @addtogroup deepguided
//! @{

/** @brief Joint filtering with a spatially variant linear representation model (Pan et al., CVPR 2019).

The result is `alpha * luma + beta`, where `luma` is the guide's, and a net predicts both maps for every pixel.

| Model | src | guide |
|---|---|---|
| `depth_upsample` | a depth map, 1 to 16 times smaller than the guide | a picture of the same view |
| `depth_restore` | the same, with noise | the same |
| `denoise`, `scale_aware` | a picture | none; the picture guides itself |
| `flash_deblur` | a blurred, noisy picture | a sharp one of its size |
| `closed_form`, `tv` | a picture or a depth map | a picture, or none |

@code
cv::SVLRM::create("depth_upsample")->filter(colour, smallDepth, depth);
@endcode

Threads may share an object, but a setter must not overlap another call. A setter throws if the model has no use for it.
Algorithm's `write` and `read` store the settings, but not the model, and `clear` restores their defaults.
*/
class CV_EXPORTS_W SVLRM : public Algorithm
{
public:
    /** @brief Loads a model.
    @param model One of deepguided::builtInModels(), or the path of a `.dgm` file.
    @param device A deepguided::Device.
    */
    CV_WRAP static Ptr<SVLRM> create(const String& model, int device = deepguided::DEVICE_CPU);

    /** @brief Loads a model from memory.
    @param buffer The contents of a `.dgm` file; not needed after the call.
    @param device A deepguided::Device.
    */
    CV_WRAP static Ptr<SVLRM> createFromBuffer(const std::vector<uchar>& buffer, int device = deepguided::DEVICE_CPU);

    /** @brief Filters `src` under `guide`.

    Pictures are grey, BGR or BGRA, and 8U, 16U or 32F in 0..1. A depth map is one channel of 8U, 16U, 16S or 32F in any
    unit; its pixel centres align with the guide's as in cv::resize. Its zeros, NaN and infinities are holes, which are
    never averaged in. A hole that is not filled gets 0, or NaN in a float map that holds NaN or has no other marker.

    @param guide May be empty where the picture guides itself, and is then not used.
    @param src A picture or a depth map.
    @param dst Gets the guide's size, and the type and units of `src`. It may be an input.
    @param confidence For a depth map: a mask, or weights from 0 up on any scale, of its size. Zero makes a hole.
    */
    CV_WRAP virtual void filter(InputArray guide, InputArray src, OutputArray dst,
                                InputArray confidence = noArray()) = 0;

    /** @brief Gives the maps for which filter() rounds `alpha * guidePlane + beta`.
    @param guide As for filter().
    @param src As for filter().
    @param alpha Floats of the guide's size, with the channels of `src` and in its units.
    @param beta The same.
    @param guidePlane One channel of floats: the guide's luma in 0..1, or a self-guided depth map over its maximum.
    @param confidence As for filter().
    */
    CV_WRAP virtual void coefficients(InputArray guide, InputArray src, OutputArray alpha, OutputArray beta,
                                      OutputArray guidePlane = noArray(), InputArray confidence = noArray()) = 0;

    //! True if `src` must be a depth map.
    CV_WRAP virtual bool isForDepth() const = 0;

    //! Whether a zero in `src` is a hole. It is by default for the depth models.
    CV_WRAP virtual void setZeroIsHole(bool zeroIsHole) = 0;
    //! @see setZeroIsHole
    CV_WRAP virtual bool getZeroIsHole() const = 0;

    //! A hole farther than this from valid data, in the guide's pixels, stays a hole. From 0 to infinity; 16 by
    //! default.
    CV_WRAP virtual void setMaxHoleDistance(double pixels) = 0;
    //! @see setMaxHoleDistance
    CV_WRAP virtual double getMaxHoleDistance() const = 0;

    //! For `scale_aware`: the period of the coarsest texture that is removed, from 3 to 32 pixels; 10 by default.
    CV_WRAP virtual void setScale(double pixels) = 0;
    //! @see setScale
    CV_WRAP virtual double getScale() const = 0;

    //! For `closed_form` and `tv`: the weight of the prior on alpha, from 1e-6 to 1e6; 0.2 by default.
    CV_WRAP virtual void setMu(double mu) = 0;
    //! @see setMu
    CV_WRAP virtual double getMu() const = 0;

    //! The same for beta.
    CV_WRAP virtual void setEta(double eta) = 0;
    //! @see setEta
    CV_WRAP virtual double getEta() const = 0;

    //! For `tv`: the step of the gradient descent, up to 0.2; 0.01 by default.
    CV_WRAP virtual void setStep(double step) = 0;
    //! @see setStep
    CV_WRAP virtual double getStep() const = 0;

    //! For `tv`: the number of steps, from 1 to 10000; 200 by default.
    CV_WRAP virtual void setIterations(int iterations) = 0;
    //! @see setIterations
    CV_WRAP virtual int getIterations() const = 0;

    //! The deepguided::Device on which the kernels run, unless a UMat takes them from the CPU to OpenCL.
    CV_WRAP virtual int getDevice() const = 0;

    //! Where the net runs: on CUDA only if cv::dnn was built with it, and otherwise on the CPU.
    CV_WRAP virtual int getNetDevice() const = 0;
};

//! @}

} // namespace cv

#endif
