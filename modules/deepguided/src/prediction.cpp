#include "prediction.hpp"

#include "checks.hpp"
#include "missing_samples.hpp"
#include "resample.hpp"
#include "value_range.hpp"

#include <set>

namespace cv::deepguided {
namespace {

Mat planeOf(const View& planes, int index)
{
    return matOf(planes.crop(1, index, 1));
}

std::vector<float> distinctValues(const Mat_<float>& map)
{
    std::set<float> values;
    for (int y = 0; y < map.rows; ++y)
        for (int x = 0; x < map.cols; ++x)
            if ((x == 0 || map(y, x) != map(y, x - 1)) && values.insert(map(y, x)).second && values.size() > maxPlanes)
                CV_Error_(Error::StsOutOfRange, ("the label map holds over %d labels, which is the limit", maxPlanes));
    return {values.begin(), values.end()};
}

Mat greatestOf(const View& planes)
{
    Mat best = planeOf(planes, 0).clone();
    for (int c = 1; c < planes.channels(); ++c)
        cv::max(best, planeOf(planes, c), best);
    return best;
}

void applySoftmax(const View& planes)
{
    const Mat best = greatestOf(planes);
    Mat total = Mat::zeros(best.size(), CV_32F);
    for (int c = 0; c < planes.channels(); ++c)
    {
        Mat plane = planeOf(planes, c);
        subtract(plane, best, plane);
        cv::max(plane, -30.0, plane); // denormal probabilities would be slow
        cv::exp(plane, plane);
        total += plane;
    }
    for (int c = 0; c < planes.channels(); ++c)
        divide(planeOf(planes, c), total, planeOf(planes, c));
}

} // namespace

Prediction::Prediction(const Mat& array, const char* name, bool isForLabels) : samples_(array), depth_(array.depth())
{
    int planes = 1;
    if (array.dims > 2 && !array.empty())
    {
        if (array.dims > 4 || (array.dims == 4 && array.size[0] != 1) || array.channels() != 1)
            CV_Error_(Error::StsBadSize, ("%s has %d dimensions, of which the first is %d; expected a picture, or a "
                                          "blob of 1 x C x H x W or C x H x W",
                                          name, array.dims, array.size[0]));
        planes = array.size[array.dims - 3];
        checkInRange(planes, "the number of channels", 1, maxPlanes);
        const int rows[] = {planes * array.size[array.dims - 2], array.size[array.dims - 1]};
        samples_ = (array.isContinuous() ? array : array.clone()).reshape(1, 2, rows);
    }
    if (depth_ == CV_32S && isForLabels)
    {
        if (!checkRange(samples_, true, nullptr, -(1 << 24), 1 << 24))
            CV_Error_(Error::StsOutOfRange, ("%s holds a label beyond 2^24 in size, which is the limit", name));
        samples_.convertTo(samples_, CV_32F);
    }
    checkPicture(samples_, name, {CV_8U, CV_16U, CV_16S, CV_32F});
    if (depth_ == CV_32F)
    {
        const ValueRange range = measureRange(View(samples_));
        if (!range.allFinite)
            CV_Error_(Error::StsOutOfRange, ("%s holds NaN or infinity; expected finite numbers", name));
        if (!isForLabels && range.getMaxMagnitude() >= minMarkerMagnitude)
            CV_Error_(Error::StsOutOfRange,
                      ("%s holds a magnitude of %g, a marker for missing data; expected magnitudes "
                       "under %g (SVLRM fills holes)",
                       name, range.getMaxMagnitude(), minMarkerMagnitude));
        // Networks mask a class with a logit of -FLT_MAX, which the guided filter would take for a hole.
        if (constexpr double limit = minMarkerMagnitude / 1e3; isForLabels && range.getMaxMagnitude() > limit)
            samples_ = Mat(cv::min(cv::max(samples_.reshape(1), -limit), limit)).reshape(samples_.channels());
    }
    const int width = samples_.cols, height = samples_.rows / planes;
    view_ = array.dims == 2
                ? View(samples_)
                : View(samples_.data, samples_.depth(), {{width, 1}, {planes, width * height}, {height, width}});
}

Classes::Classes(const Prediction& prediction, Size size, bool probabilities)
{
    const View& given = prediction.view();
    if (prediction.isLabelMap())
    {
        const Planes map = reduceTo(given, size, Sampling::point);
        labels = distinctValues(planeOf(map, 0));
        plane = [map, values = labels](int index) {
            Planes member(map.width(), 1, map.height());
            const Mat isMember = planeOf(map, 0) == values[index];
            unpack(View(isMember), member, {}, 1.0 / 255);
            return member;
        };
        return;
    }

    View scores = given;
    Planes own;
    if (probabilities)
    {
        scores = own = reduceTo(given, size, Sampling::area, unitScale(given.depth()));
        if (const ValueRange range = measureRange(own); range.least < 0 || range.greatest > 1.001)
            applySoftmax(own);
    }
    // Moving an edge cannot bring out a class that is nowhere near the best.
    const Mat rival = probabilities ? Mat(greatestOf(own) / 2) : Mat();
    for (int c = 0; c < scores.channels(); ++c)
        if (!probabilities || countNonZero(planeOf(own, c) >= rival) > 0)
            labels.push_back(static_cast<float>(c));
    plane = [own, scores, values = labels](int index) {
        return unpacked(scores.crop(1, static_cast<int>(values[index]), 1));
    };
}

} // namespace cv::deepguided
