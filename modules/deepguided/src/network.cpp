#include "network.hpp"

#include "value_range.hpp"

#include <cfloat>

namespace cv::deepguided {

View blobView(const Mat& blob)
{
    const int width = blob.size[3], height = blob.size[2];
    return {blob.data, CV_32F, {{width, 1}, {height, width}, {blob.size[1], width * height}}};
}

Mat makeBlob(int planes, Size size)
{
    return {std::vector<int>{1, planes, size.height, size.width}, CV_32F};
}

static Mat probe(int planes)
{
    return makeBlob(planes, {16, 16}).setTo(0);
}

#if CV_VERSION_MAJOR >= 5
/// In OpenCV 5.0 only the classic engine has the CUDA backend. Later versions have no such engine.
template <typename Engine>
static Engine chooseEngine(int device)
{
    if constexpr (requires { Engine::ENGINE_CLASSIC; })
        if (device == DEVICE_CUDA)
            return Engine::ENGINE_CLASSIC;
    return Engine::ENGINE_AUTO;
}
#endif

static dnn::Net readNet(const std::vector<uchar>& onnx, [[maybe_unused]] int device)
{
#if CV_VERSION_MAJOR >= 5
    return dnn::readNetFromONNX(onnx, chooseEngine<decltype(dnn::ENGINE_AUTO)>(device));
#else
    return dnn::readNetFromONNX(onnx);
#endif
}

Network::Network(const ModelFile& file, int inputPlanes, int outputPlanes, int device)
    : onnx_(file.net()), inputPlanes_(inputPlanes), outputPlanes_(outputPlanes),
      device_(device == DEVICE_CUDA && !dnn::getAvailableTargets(dnn::DNN_BACKEND_CUDA).empty() ? DEVICE_CUDA
                                                                                                : DEVICE_CPU)
{
    try
    {
        run(probe(inputPlanes), [](const Mat&) {});
    }
    catch (const Exception& error)
    {
        file.manifest().refuse("has a net that does not run; expected ONNX that cv::dnn accepts: " + error.err);
    }
}

dnn::Net Network::borrow() const
{
    std::unique_lock lock(mutex_);
    if (idle_.empty())
    {
        lock.unlock();
        // OpenCV 4.6 fuses layers differently after a net's first change of size, which changes the rounding. Every
        // net starts at the same size, so that it does not matter which one a call borrows.
        dnn::Net net = readNet(onnx_, device_);
        if (device_ == DEVICE_CUDA)
        {
            net.setPreferableBackend(dnn::DNN_BACKEND_CUDA);
            net.setPreferableTarget(dnn::DNN_TARGET_CUDA);
        }
        net.setInput(probe(inputPlanes_));
        net.forward();
        return net;
    }
    dnn::Net net = idle_.back();
    idle_.pop_back();
    return net;
}

void Network::run(const Mat& blob, const std::function<void(const Mat&)>& use) const
{
    dnn::Net net = borrow();
    net.setInput(blob);
    const Mat output = net.forward();
    if (output.type() != CV_32F || output.dims != 4 || output.size[0] != 1 || output.size[1] != outputPlanes_ ||
        output.size[2] != blob.size[2] || output.size[3] != blob.size[3])
        CV_Error_(Error::StsUnmatchedSizes,
                  ("the model's net does not give %d float planes of its input's size", outputPlanes_));
    // OpenCV 5's convolution turns NaN into the greatest float.
    if (const ValueRange range = measureRange(View(output.reshape(1, 1)));
        !range.allFinite || range.getMaxMagnitude() >= FLT_MAX)
        CV_Error(Error::StsOutOfRange, "the model's net gives NaN or infinity");
    use(output);

    const std::lock_guard lock(mutex_);
    idle_.push_back(net);
}

} // namespace cv::deepguided
