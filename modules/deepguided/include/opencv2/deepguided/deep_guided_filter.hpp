#ifndef OPENCV_DEEPGUIDED_DEEP_GUIDED_FILTER_HPP
#define OPENCV_DEEPGUIDED_DEEP_GUIDED_FILTER_HPP

#include "opencv2/deepguided/device.hpp"

#include <vector>

namespace cv {

//! @addtogroup deepguided
//! @{

/** @brief A DeepGuidedFilter's operator on the frames of one video.

The small picture from which the coefficients follow is averaged over the last few frames wherever the scene stands
still, which takes out flicker. Moving parts follow at once, and a cut starts afresh. Use an object for each video, from
one thread at a time.
*/
class CV_EXPORTS_W DeepGuidedStream : public Algorithm
{
public:
    //! As DeepGuidedFilter::apply, for the next frame.
    CV_WRAP virtual void apply(InputArray frame, OutputArray dst) = 0;

    //! Forgets the frames so far, as after a seek. Algorithm's `clear` does the same.
    CV_WRAP virtual void reset() = 0;

    //! True if the last frame started afresh: it was the first, or most of it had changed, as in a cut or a pan.
    CV_WRAP virtual bool wasCut() const = 0;
};

/** @brief Work done on a small picture and carried to full size by a guided layer (Wu et al., CVPR 2018).

A model is either an operator, which is a slow photo operator learned and run at video rate, or a refiner, which snaps
another network's coarse output to the picture's edges. A method for the other kind throws.

@code
cv::DeepGuidedFilter::create("l0_smooth")->apply(photo, result);
cv::DeepGuidedFilter::create("refine_saliency")->refine(photo, net.forward(), mask);
@endcode

Threads may share an object, but a setter must not overlap another call. The thread count changes nothing but a
refiner's rounding. Algorithm's `write` and `read` store the settings, but not the model, and `clear` restores their
defaults.
*/
class CV_EXPORTS_W DeepGuidedFilter : public Algorithm
{
public:
    /** @brief Loads a model.
    @param model One of deepguided::builtInModels(), or the path of a `.dgm` file.
    @param device A deepguided::Device.
    */
    CV_WRAP static Ptr<DeepGuidedFilter> create(const String& model, int device = deepguided::DEVICE_CPU);

    /** @brief Loads a model from memory.
    @param buffer The contents of a `.dgm` file; not needed after the call.
    @param device A deepguided::Device.
    */
    CV_WRAP static Ptr<DeepGuidedFilter> createFromBuffer(const std::vector<uchar>& buffer,
                                                          int device = deepguided::DEVICE_CPU);

    /** @brief Applies the operator.
    @param src Grey, BGR or BGRA; 8U, 16U or 32F; from 1x1 up. Integers span their whole range and floats 0..1. A float
    under -0.5, over 2 or not finite is an error. A view is treated as a picture of its own.
    @param dst Gets the size and type of `src`, and may be `src`. Alpha is kept. The operator's answer is clamped to
    black and white.
    */
    CV_WRAP virtual void apply(InputArray src, OutputArray dst) = 0;

    //! Blends the source (0, exactly) with the operator's answer (1, the default). Every strength takes the same time.
    CV_WRAP virtual void setStrength(double strength) = 0;
    //! @see setStrength
    CV_WRAP virtual double getStrength() const = 0;

    //! An object that applies this operator, at its strength, to one video.
    CV_WRAP virtual Ptr<DeepGuidedStream> createStream() = 0;

    /** @brief Enlarges a prediction to the picture's size, with its edges on the picture's.
    @param image As the `src` of apply().
    @param prediction Of the same view at any size: a Mat with any number of channels, or a cv::dnn blob of
    1 x C x H x W or C x H x W. It is 8U, 16U, 16S or 32F, with magnitudes under 1e35. Values are numbers in any
    unit, never labels.
    @param dst Gets the picture's size, and the prediction's depth, channels and units.
    */
    CV_WRAP virtual void refine(InputArray image, InputArray prediction, OutputArray dst) = 0;

    /** @brief The same for classes, without holding each at full size.
    @param image As the `src` of apply().
    @param scoresOrLabels Probabilities or logits with a channel per class, laid out as for refine(); or one channel of
    integer labels, which may also be 32S, with at most 1024 different ones.
    @param labels Gets the picture's size. From scores it is the best channel's number, as 8U for up to 256 channels and
    otherwise 16U. From labels it has their type.
    */
    CV_WRAP virtual void refineLabels(InputArray image, InputArray scoresOrLabels, OutputArray labels) = 0;

    //! The radius of a refiner's guided layer: in reduced pixels for the `refine_` models, otherwise in the picture's.
    CV_WRAP virtual void setRadius(int radius) = 0;
    //! @see setRadius
    CV_WRAP virtual int getRadius() const = 0;

    //! That layer's eps, for a picture in 0..1.
    CV_WRAP virtual void setEps(double eps) = 0;
    //! @see setEps
    CV_WRAP virtual double getEps() const = 0;

    //! For the paper's layer: takes float logits, and filters their sigmoid again under R + G + B, as it does saliency.
    CV_WRAP virtual void setSecondPass(bool secondPass) = 0;
    //! @see setSecondPass
    CV_WRAP virtual bool getSecondPass() const = 0;

    //! The deepguided::Device of the work at full size, unless a UMat takes it from the CPU to OpenCL.
    CV_WRAP virtual int getDevice() const = 0;

    //! Where the net runs: on CUDA only if cv::dnn was built with it. The other steps on the small picture use the CPU.
    CV_WRAP virtual int getNetDevice() const = 0;
};

//! @}

} // namespace cv

#endif
