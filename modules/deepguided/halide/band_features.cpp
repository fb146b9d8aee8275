// What the band architecture's net is told about each cell of the picture.
#include "band_model.hpp"

#include <numeric>

namespace generators {
namespace {

constexpr int rankBins = 64;

/// One 8-bit level and a full step both land within about -1..1.
Expr compand(const Expr& contrast)
{
    return 0.4f * log(contrast + 0.004f) + 1.2f;
}

template <typename Combine>
Expr fold(const Vector& values, const Combine& combine)
{
    return std::accumulate(values.begin() + 1, values.end(), values[0], combine);
}

Expr least(const Vector& values)
{
    return fold(values, [](const Expr& a, const Expr& b) { return min(a, b); });
}

Expr greatest(const Vector& values)
{
    return fold(values, [](const Expr& a, const Expr& b) { return max(a, b); });
}

Expr average(const Vector& values)
{
    return fold(values, std::plus<>()) * (1.0f / static_cast<float>(values.size()));
}

class BandFeatures : public Generator<BandFeatures>
{
public:
    Input<Buffer<float, 3>> means{"means"}, squares{"squares"}; // the thumbnail
    Output<Buffer<float, 3>> planes{"planes"};                  // (x, y, cellPlanes), each side a multiple of 8

    void generate()
    {
        describeCells();
        describePicture();

        const Vector cell = Tuple(cells(x, y)).as_vector();
        const Expr grey = luma(cell);
        const auto perChannel = [](Vector& to, const auto& value) {
            for (int c = 0; c < 3; ++c)
                to.push_back(value(c));
        };
        Vector features, bands;
        perChannel(features, [&](int c) { return 2 * cell[c] - 1; });
        features.insert(features.end(), {compand(max(grey, 0.0f)), 2 * cell[darkestSample] - 1});
        for (const Expr& value : {cell[lowestLuma], grey, cell[highestLuma]})
            features.push_back(2 * rank(value) - 1);
        for (size_t i = firstContrast; i < cell.size(); ++i)
            features.push_back(compand(cell[i]));
        for (const Band& band : gridBands)
        {
            const Vector model = gridBand(band);
            const Expr detail = model[3] * grey - luma(model);
            features.push_back(2 * detail / (0.03f + abs(detail)));
            bands.append_range(model);
        }
        const auto meanColour = [&](int c) { return whole(c)[0] / (width() * height()); };
        perChannel(features, [&](int c) { return 3 * (cell[c] - meanColour(c)); });
        perChannel(features,
                   [&](int c) { return 2 * (cell[c] - whole(c)[1]) / (whole(c)[2] - whole(c)[1] + 0.05f) - 1; });
        features.append_range(bands);
        perChannel(features, meanColour);
        const Vector spans = vectorOf(4, [&](int c) { return whole(c)[2] - whole(c)[1]; });
        features.insert(features.end(), {1.0f, min(100 * fold(spans, std::plus<>()), 1.0f)});
        planes(x, y, k) = mux(k, features);
    }

    void schedule()
    {
        startAtOrigin(means, squares, planes);
        Var strip("strip");
        planes.bound(k, 0, cellPlanes).reorder(k, x, y).unroll(k).vectorize(x, vector(), TailStrategy::ShiftInwards);
        planes.split(y, strip, y, 8, TailStrategy::RoundUp).parallel(strip);
        cells.compute_root().vectorize(x, vector(), TailStrategy::ShiftInwards).parallel(y, 8, TailStrategy::RoundUp);
        cells.bound(x, 0, width()).bound(y, 0, height());
        pixels.compute_at(cells, x).vectorize(x).unroll(y).unroll(k);
        for (Func& stage : stripStages)
            stage.compute_at(planes, strip);
        for (Func* stage : {&whole, &histogram, &cumulative})
            stage->compute_root();
    }

private:
    /// After the four moments, the entries of `cells`.
    enum
    {
        darkestSample = 4,
        lowestLuma,
        highestLuma,
        firstContrast
    };

    int vector() const { return natural_vector_size<float>(); }
    Expr width() const { return planes.dim(0).extent(); }
    Expr height() const { return planes.dim(1).extent(); }

    void describeCells()
    {
        Vector pixel = momentsAt(means, squares, cellSide * x + k, y);
        pixel.insert(pixel.end(), {luma(pixel), sqrt(variance(pixel) + 1e-6f)});
        pixels(x, y, k) = Tuple(pixel); // k is the column within the cell

        const auto within = [&](int entry) {
            return vectorOf(cellSide * cellSide,
                            [&](int i) { return pixels(x, cellSide * y + i / cellSide, i % cellSide)[entry]; });
        };
        Vector cell = vectorOf(4, [&](int entry) { return average(within(entry)); });
        const Vector grey = within(4), grain = within(5);
        const Expr mean = luma(cell), low = least(grey), high = greatest(grey);
        Vector deviations, tints, steps;
        for (int i = 0; i < cellSide * cellSide; ++i)
        {
            deviations.push_back(abs(grey[i] - mean));
            for (int c = 0; c < 3; ++c)
                tints.push_back(abs(within(c)[i] - grey[i] - (cell[c] - mean)));
            if (i % cellSide)
                steps.push_back(abs(grey[i] - grey[i - 1]));
            if (i >= cellSide)
                steps.push_back(abs(grey[i] - grey[i - cellSide]));
        }
        const Expr darkest = least(vectorOf(3, [&](int c) { return least(within(c)); }));
        cell.insert(cell.end(), {darkest, low, high, high - mean, mean - low, average(deviations), average(tints),
                                 greatest(steps), average(grain), greatest(grain), least(grain)});
        cells(x, y) = Tuple(cell);
    }

    /// Each channel's sum and extremes over the cells, the extremes of luma, and the distribution of the cells' lumas.
    void describePicture()
    {
        const RDom r(0, width(), 0, height()), bin(0, rankBins);
        const Vector colour = vectorOf(3, [&](int c) { return cells(r.x, r.y)[c]; });
        const auto value = [&](int ofLuma) {
            return mux(k, {colour[0], colour[1], colour[2], cells(r.x, r.y)[ofLuma]});
        };
        whole(k) = {0.0f, Float(32).max(), Float(32).min()};
        whole(k) = {whole(k)[0] + value(lowestLuma), min(whole(k)[1], value(lowestLuma)),
                    max(whole(k)[2], value(highestLuma))};
        whole.bound(k, 0, 4).update().reorder(k, r.x, r.y).unroll(k);

        // Each cell is shared between two bins, so that a rank changes smoothly with the picture.
        const Expr position = clamp(luma(colour), 0.0f, 1.0f) * (rankBins - 1);
        const Expr lower = clamp(cast<int>(position), 0, rankBins - 2), upperShare = position - lower;
        histogram(k) = {0.0f, 0.0f};
        histogram(lower) = {histogram(lower)[0] + (1 - upperShare), histogram(lower)[1] + upperShare};
        cumulative(k) = 0.0f;
        cumulative(bin + 1) = cumulative(bin) + histogram(bin)[0] + histogram(bin - 1)[1];
    }

    /// The share of the cells that are darker.
    Expr rank(const Expr& value)
    {
        const Expr position = clamp(value * (rankBins - 1) + 0.5f, 0.0f, float{rankBins});
        const Expr knot = clamp(cast<int>(position), 0, rankBins - 1);
        return lerp(cumulative(knot), cumulative(knot + 1), position - knot) / (width() * height());
    }

    Vector gridBand(const Band& band)
    {
        Func moments("moments"), model("model");
        moments(x, y) = Tuple(vectorOf(4, [&](int i) { return cells(x, y)[i]; }));
        const SmallBlur window(moments, band.radius, width(), height(), x, y, 8);
        model(x, y) = Tuple(bandModel(Tuple(window.result(x, y)).as_vector(), band.eps));
        const SmallBlur mean(model, band.radius, width(), height(), x, y, 8);
        model.vectorize(x, 8, TailStrategy::RoundUp);
        stripStages.insert(stripStages.end(), {window.down, model, mean.down});
        return Tuple(mean.result(x, y)).as_vector();
    }

    Var x{"x"}, y{"y"}, k{"k"};
    Func pixels{"pixels"}, cells{"cells"}, whole{"whole"}, histogram{"histogram"}, cumulative{"cumulative"};
    std::vector<Func> stripStages;
};

} // namespace
} // namespace generators

HALIDE_REGISTER_GENERATOR(generators::BandFeatures, band_features)
