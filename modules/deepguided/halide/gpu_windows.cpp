// On a GPU: the guided filter for a band of rows.
#include "gpu_window_sums.hpp"
#include "window_model.hpp"

namespace generators {
namespace {

/// `Sums` is TapSums or TileSums.
template <typename Sums>
class GpuWindows : public WholeGenerator<GpuWindows<Sums>>
{
public:
    GeneratorParam<int> guides{"guides", 1, 1, 3};
    GeneratorParam<bool> weighted{"weighted", false};
    GeneratorParam<bool> selfGuided{"self_guided", false}; // the source is the guide, so its sums are not kept apart
    GeneratorParam<bool> models{"models", false}; // give WindowFilter::fit's centred planes, not the filtered source

    GeneratorInput<Buffer<void, 3>> guide{"guide"}, source{"source"};
    GeneratorInput<Buffer<float, 3>> confidence{"confidence"};
    GeneratorInput<Buffer<float, 1>> centres{"centres"}; // of the guide's channels, then the source's
    GeneratorInput<float> guideScale{"guideScale"}, sourceScale{"sourceScale"}, unit{"unit"};
    GeneratorInput<float> confidenceScale{"confidenceScale"}, eps{"eps"}, epsFloor{"epsFloor"};
    GeneratorInput<int> radius{"radius"}, firstRow{"firstRow"};
    GeneratorInput<bool> cut{"cut"};
    GeneratorOutput<Buffer<void, 3>> result{"result"}; // from the pictures' `firstRow` on

    void generate()
    {
        haveAnyLayout(guide, source, confidence, result);
        result.dim(0).set_extent(guide.dim(0).extent());
        const int n = guides;
        const Rows band{firstRow, firstRow + result.dim(2).max()}, fitted = shape().around(band);
        const Func model = fit(fitted);
        Sums modelSums(tupleOf(model(x, c, clamp(y - fitted.first, 0, fitted.count() - 1)), {x, c, y}), shape(), band);
        const Vector sums = Tuple(modelSums.across(x, c, y)).as_vector();
        if (!models)
        {
            const Expr hasGuide = weighted ? isGuideValid(firstRow + y) : Expr();
            const Expr value =
                applyWindows(sums, guideAt(firstRow + y), hasGuide, area(), cast(real(), unit), centres(n + c));
            result(x, c, y) = toSample(result.type(), value);
            return compute(result, modelSums);
        }
        Vector terms = exportModel(sums, Vector(n, 0.0f), guideScale, area(), unit, centres(n + c));
        if (weighted)
            terms.append_range(exportHoleTerms(sums[n + 1], sums[n + 2], unit, centres(n + c)));
        const Func mean = tupleOf(Tuple(terms), {x, c, y});
        const Expr channels = source.dim(1).extent(), holePlane = c - channels * (n + 1);
        const Expr term = select(holePlane < 0, c % (n + 1), holePlane < channels, n + 1, n + 2);
        const Expr channel = clamp(select(holePlane < 0, c / (n + 1), holePlane), 0, channels - 1);
        result(x, c, y) = mux(term, Tuple(mean(x, channel, y)));
        compute(mean, modelSums);
        this->computeWhole(result);
    }

private:
    using WholeGenerator<GpuWindows>::x, WholeGenerator<GpuWindows>::c, WholeGenerator<GpuWindows>::y;

    /// The model of each window and source channel, with the first of `rows` at 0.
    Func fit(const Rows& rows)
    {
        const int n = guides;
        const auto [guideTerms, sourceTerms] =
            pixelMoments(guideAt(y), scaled(source(x, c, y), n + c, sourceScale), weighted ? weight() : Expr());
        Sums guideSums(tupleOf(Tuple(guideTerms), {x, y}), shape(), rows);
        const Vector sums = Tuple(guideSums.across(x, y)).as_vector();
        Func factors("factors"), model("model");
        factors(x, y) = Tuple(factoriseWindow(sums, n, area(), cast(real(), eps), epsFloor));
        const Vector shared = Tuple(factors(x, y)).as_vector();
        if (selfGuided)
        {
            model(x, c, y) = Tuple(solveWindow(shared, ownSourceSums(sums, n, c)));
            compute(model.bound(c, 0, n), guideSums);
            factors.compute_at(model, y);
        }
        else
        {
            Sums sourceSums(tupleOf(Tuple(sourceTerms), {x, c, y}), shape(), rows);
            model(x, c, y) = Tuple(solveWindow(shared, Tuple(sourceSums.across(x, c, y)).as_vector()));
            compute(factors, guideSums);
            compute(model, sourceSums);
        }
        return model.bound(x, 0, shape().width).bound(y, 0, rows.count());
    }

    static void compute(const Func& stage, TileSums& sums) { sums.computeWith(stage); }

    void compute(const Func& stage, const TapSums& sums)
    {
        this->computeWhole(sums.down);
        this->computeWhole(stage);
    }

    static Func tupleOf(const Tuple& terms, const std::vector<Var>& at)
    {
        Func values("values");
        values(at) = terms;
        return values;
    }

    Type real() const { return Float(weighted ? 64 : 32); }
    Expr area() const { return cast(real(), 2 * radius + 1) * cast(real(), 2 * radius + 1); }

    WindowShape shape() const
    {
        return {guide.dim(0).extent(), guide.dim(2).extent(), radius, weighted ? Expr(cut) : cast<bool>(Expr(0))};
    }

    Expr scaled(const Expr& sample, const Expr& channel, const Expr& scale) const
    {
        return (toReal(real(), sample) - cast(real(), centres(channel))) * cast(real(), scale);
    }

    Vector guideAt(const Expr& row) const
    {
        return vectorOf(guides, [&](int i) { return scaled(guide(x, i, row), i, guideScale); });
    }

    Expr isGuideValid(const Expr& row) const
    {
        return areValidSamples(vectorOf(guides, [&](int i) { return guide(x, i, row); }));
    }

    Expr weight()
    {
        const RDom channel(0, source.dim(1).extent());
        Func kept("kept");
        kept(x, y) =
            minimum(select(isValidSample(source(x, channel, y)) && isGuideValid(y), confidence(x, 0, y), 0.0f));
        this->computeWhole(kept);
        return cast<double>(kept(x, y)) * cast<double>(confidenceScale);
    }
};

} // namespace
} // namespace generators

HALIDE_REGISTER_GENERATOR(generators::GpuWindows<generators::TapSums>, gpu_windows)
HALIDE_REGISTER_GENERATOR(generators::GpuWindows<generators::TileSums>, gpu_tiled_windows)
