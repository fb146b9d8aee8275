// From the band net's output on the grid to the planes that the full-size pass enlarges, at the thumbnail's size.
#include "band_model.hpp"
#include "whole_pictures.hpp"

namespace generators {
namespace {

class BandCoefficients : public Generator<BandCoefficients>
{
public:
    Input<Buffer<float, 3>> means{"means"}, squares{"squares"}; // the thumbnail
    Input<Buffer<float, 3>> cells{"cells"}, net{"net"};         // (x, y, plane): band_features's output and the net's
    Input<Buffer<float, 3>> shift{"shift"};                     // band_spread's output
    Input<float> variety{"variety"};                            // the last plane of `cells`
    Input<bool> grey{"grey"};                                   // the result is to have no colour
    Input<float> white{"white"};                                // of the picture, in whose units the planes are given
    Output<Buffer<float, 3>> planes{"planes"};                  // (x, BandPlane, y)

    void generate()
    {
        // The net's zero padding shows it the borders, but must not print them on a blank picture.
        const RDom everyCell(0, cells.dim(0).extent(), 0, select(variety < 1, cells.dim(1).extent(), 0));
        netSum(k) += cast<double>(net(everyCell.x, everyCell.y, k));
        netMean(k) = cast<float>(netSum(k)) / (cells.dim(0).extent() * cells.dim(1).extent());
        raw(x, y, k) = lerp(netMean(k), net(x, y, k), variety);

        const Vector onGrid = gridPlanes();
        grid(x, y, k) = mux(k, onGrid);
        const Expr column = clamp(likely(x), 0, cells.dim(0).extent() - 1), lastRow = cells.dim(1).extent() - 1;
        extended(x, y, k) = grid(column, clamp(y, 0, lastRow), k);
        wide(x, y, k) = enlargedBy(cellSide, x, [&](const Expr& i) { return extended(i, y, k); });
        Vector p = vectorOf(static_cast<int>(onGrid.size()), [&](int plane) {
            return enlargedBy(cellSide, y, [&](const Expr& i) { return wide(x, i, plane); });
        });

        // The planes from baseLuma on are the weights of the thumbnail's bands.
        moments(x, y) = Tuple(momentsAt(means, squares, x, y));
        Vector sum(4, 0.0f);
        for (size_t i = 0; i < std::size(thumbnailBands); ++i)
        {
            const Vector model = thumbnailBand(thumbnailBands[i]);
            for (int c = 0; c < 4; ++c)
                sum[c] += p[baseLuma + i] * model[c];
        }
        addBands(p, sum);
        p.resize(bandModelPlanes);
        p[baseLuma] = luma(Tuple(moments(x, y)).as_vector());

        const auto overColours = [&](int first) { return luma(p[first], p[first + 1], p[first + 2]); };
        const Expr greySlope = overColours(slope) + overColours(lumaSlope), greyOffset = overColours(offset);
        for (int c = 0; c < 3; ++c)
        {
            p[slope + c] = select(grey, 0.0f, p[slope + c]);
            p[lumaSlope + c] = select(grey, greySlope, p[lumaSlope + c]);
            p[offset + c] = select(grey, greyOffset, p[offset + c]);
        }
        for (int plane :
             std::initializer_list<int>{offset, offset + 1, offset + 2, fineLimit, toneLow, toneHigh, baseLuma})
            p[plane] *= white;
        finished(x, y) = Tuple(p);
        planes(x, k, y) = mux(k, Tuple(finished(x, y)));
    }

    void schedule()
    {
        startAtOrigin(means, squares, cells, net, shift, planes);
        netMean.compute_root();
        const int vector = natural_vector_size<float>();
        Var strip("strip");
        planes.bound(k, 0, bandModelPlanes).reorder(k, x, y).unroll(k).vectorize(x, vector, TailStrategy::RoundUp);
        planes.split(y, strip, y, 32, TailStrategy::RoundUp).parallel(strip);
        finished.compute_at(planes, x).vectorize(x);
        grid.compute_at(planes, strip).reorder(k, x, y).unroll(k).vectorize(x, vector, TailStrategy::ShiftInwards);
        extended.compute_at(wide, k).vectorize(x, vector, TailStrategy::RoundUp);
        wide.store_at(planes, strip).compute_at(planes, y).reorder(x, k, y).align_bounds(x, cellSide);
        wide.split(x, x, phase, cellSide, TailStrategy::RoundUp)
            .unroll(phase)
            .vectorize(x, vector, TailStrategy::RoundUp);
        for (Func& stage : windowStages)
            stage.store_at(planes, strip).compute_at(planes, y).vectorize(x, vector, TailStrategy::RoundUp);
        for (Func& stage : columnMeans)
            stage.store_at(planes, strip).compute_at(planes, y);
    }

private:
    /// Adds bands whose weighted (base R, G, B, gain) sum to `sum`.
    void addBands(Vector& p, const Vector& sum)
    {
        for (int c = 0; c < 3; ++c)
        {
            p[slope + c] += sum[3];
            p[offset + c] -= sum[c];
        }
    }

    Vector gridPlanes()
    {
        constexpr int coarseBands = std::size(gridBands) + 1;
        Vector p = vectorOf(baseLuma, [&](int i) { return raw(x, y, i); });
        // The net's slopes pivot on the cell's own colour, so that changing one does not shift the result.
        const Vector colour = vectorOf(3, [&](int c) { return (cells(x, y, c) + 1) / 2; });
        const Expr middle = luma(colour) + 0.1f * p[toneHigh], halfWidth = abs(0.06f + 0.1f * p[toneLow]);
        for (int c = 0; c < 3; ++c)
        {
            const Expr pivots = p[slope + c] * select(grey, luma(colour), colour[c]) + p[lumaSlope + c] * luma(colour);
            p[offset + c] = 0.25f * p[offset + c] + shift(x, y, c) - pivots - p[toneGain] * middle;
            p[slope + c] += 1;
        }
        p[fineLimit] = abs(0.03f + 0.1f * p[fineLimit]);
        p[toneLow] = middle - halfWidth;
        p[toneHigh] = middle + halfWidth;

        const Vector weights = vectorOf(coarseBands, [&](int i) { return raw(x, y, baseLuma + i); });
        addBands(p, vectorOf(4, [&](int c) {
                     return dot(weights,
                                vectorOf(coarseBands, [&](int i) { return cells(x, y, featurePlanes + 4 * i + c); }));
                 }));
        for (int i = 0; i < static_cast<int>(std::size(thumbnailBands)); ++i)
            p.push_back(raw(x, y, baseLuma + coarseBands + i));
        return p;
    }

    Vector thumbnailBand(const Band& band)
    {
        if (band.radius == 0)
            return bandModel(Tuple(moments(x, y)).as_vector(), band.eps);
        const Expr width = means.dim(0).extent(), height = means.dim(2).extent();
        if (!windows.contains(band.radius))
        {
            const SmallBlur window(moments, band.radius, width, height, x, y, natural_vector_size<float>());
            windows[band.radius] = window.result;
            columnMeans.push_back(window.down);
        }
        Func model("model");
        model(x, y) = Tuple(bandModel(Tuple(windows[band.radius](x, y)).as_vector(), band.eps));
        SmallBlur mean(model, band.radius, width, height, x, y, natural_vector_size<float>());
        windowStages.push_back(model);
        columnMeans.push_back(mean.down);
        return Tuple(mean.result(x, y)).as_vector();
    }

    Var x{"x"}, y{"y"}, k{"k"}, phase{"phase"};
    Func netSum{"netSum"}, netMean{"netMean"}, raw{"raw"};
    Func grid{"grid"}, extended{"extended"}, wide{"wide"}, moments{"moments"}, finished{"finished"};
    std::map<int, Func> windows; // the mean moments, by radius
    std::vector<Func> windowStages, columnMeans;
};

} // namespace
} // namespace generators

HALIDE_REGISTER_GENERATOR(generators::BandCoefficients, band_coefficients)
