// Sliding window sums, one row at a time: down the columns by adding and subtracting rows, then along the row.
// Each running sum is passed twice, as `before` and as the output, and so is updated in place.
// In the weighted kernels, the plane before the guide's holds each pixel's weight.
#include "window_model.hpp"

namespace generators {
namespace {

template <typename T>
class WindowGenerator : public Generator<T>
{
public:
    GeneratorParam<int> guides{"guides", 1, 1, 3};

protected:
    /// Vectorises along x with the planes unrolled inside. Rows are padded, so there is no tail.
    void scheduleRow(Func row, int planes)
    {
        const Var plane = row.args()[1];
        row.bound(plane, 0, planes).split(x, x, lane, this->natural_vector_size(row.type()), TailStrategy::RoundUp);
        row.reorder(lane, plane, x).vectorize(lane).unroll(plane);
    }

    Vector modelSums(const Func& sums)
    {
        return vectorOf(guides + (isWeighted(sums.type()) ? 3 : 1), [&](int i) { return sums(x, i, s); });
    }

    Var x{"x"}, lane{"lane"}, k{"k"}, s{"s"};
};

/// Adds one row's moments to the column sums and takes another's away.
class SlideMoments : public WindowGenerator<SlideMoments>
{
public:
    Input<Buffer<void, 2>> entering{"entering"}, leaving{"leaving"}; // (x, [weight,] guide and source channels)
    Input<Buffer<void, 2>> guideBefore{"guideBefore"};
    Input<Buffer<void, 3>> sourceBefore{"sourceBefore"};
    Output<Buffer<void, 2>> guideSums{"guideSums"};   // (x, guideMoments[, weight])
    Output<Buffer<void, 3>> sourceSums{"sourceSums"}; // (x, sourceMoments, source channel)

    void generate()
    {
        const auto [guideIn, sourceIn] = momentsOf(entering);
        const auto [guideOut, sourceOut] = momentsOf(leaving);
        guideSums(x, k) = guideBefore(x, k) + (mux(k, guideIn) - mux(k, guideOut));
        sourceSums(x, k, s) = sourceBefore(x, k, s) + (mux(k, sourceIn) - mux(k, sourceOut));

        startAtOrigin(entering, leaving, guideBefore, sourceBefore, guideSums, sourceSums);
        scheduleRow(guideSums, static_cast<int>(guideIn.size()));
        scheduleRow(sourceSums, guides + 1);
    }

private:
    std::pair<Vector, Vector> momentsOf(const Func& row)
    {
        const int first = isWeighted(row.type());
        return pixelMoments(vectorOf(guides, [&](int i) { return row(x, first + i); }), row(x, first + int{guides} + s),
                            row(x, 0));
    }
};

/// Adds one row of planes to the column sums and takes another away.
class SlideColumns : public Generator<SlideColumns>
{
public:
    Input<Buffer<void, 2>> entering{"entering"}, leaving{"leaving"}, before{"before"};
    Output<Buffer<void, 2>> sums{"sums"};

    void generate() { sums(x, k) = before(x, k) + (entering(x, k) - leaving(x, k)); }

    void schedule()
    {
        startAtOrigin(entering, leaving, before, sums);
        sums.vectorize(x, lanes, TailStrategy::RoundUp);
    }

private:
    Var x{"x"}, k{"k"};
};

/// sums(x) = columns(x - side + 1) + ... + columns(x), at a cost that does not depend on the side. `columns` must be
/// zero from -side to -1. The sum is a running total of columns(x) - columns(x - side): within a vector it takes
/// log2(lanes) shifts and additions in registers, and the last lane is carried to the next vector.
class SumAcross : public Generator<SumAcross>
{
public:
    Input<Buffer<void, 2>> columns{"columns"};
    Input<int> side{"side"};
    Output<Buffer<void, 2>> sums{"sums"}; // starts at x = -1, where the caller puts the first carry: zero

    void generate()
    {
        const Type real = sums.type();
        const int vector = natural_vector_size(real);
        Var x("x"), lane("lane"), block("block"), k("k");

        std::vector<Func> steps{Func("change")};
        steps[0](lane, block, k) = columns(block * vector + lane, k) - columns(block * vector + lane - side, k);
        for (int shift = 1; shift < vector; shift *= 2)
        {
            const Func& last = steps.back();
            Func next("prefix");
            next(lane, block, k) =
                last(lane, block, k) + select(lane >= shift, last(max(lane - shift, 0), block, k), 0);
            steps.push_back(next);
        }

        const RDom r(0, vector, 0, (sums.dim(0).extent() - 1) / vector);
        sums(x, k) = undef(real);
        sums(r.y * vector + r.x, k) = steps.back()(r.x, r.y, k) + sums(r.y * vector - 1, k);

        sums.dim(0).set_min(-1).dim(1).set_min(0);
        // Planes go innermost, so that the next one's work hides the wait for the carry.
        sums.update().reorder(r.x, k, r.y).allow_race_conditions().vectorize(r.x);
        for (Func& step : steps)
            step.compute_at(sums, k).bound(lane, 0, vector).vectorize(lane).store_in(MemoryType::Register);
    }
};

/// The linear model of each window, from its sums.
class SolveWindows : public WindowGenerator<SolveWindows>
{
public:
    GeneratorParam<bool> selfGuided{"self_guided", false}; // the source is the guide, so its sums are not kept apart

    Input<Buffer<void, 2>> guideSums{"guideSums"};
    Input<Buffer<void, 3>> sourceSums{"sourceSums"};
    Input<double> area{"area"}, eps{"eps"}, epsFloor{"epsFloor"};
    Output<Buffer<void, 3>> coefficients{"coefficients"}; // (x, solveWindow's terms, source channel)

    void generate()
    {
        const int n = guides, moments = guideMomentCount(n) + isWeighted(coefficients.type());
        Func factors("factors");
        const Vector sums = vectorOf(moments, [&](int i) { return guideSums(x, i); });
        factors(x) = Tuple(factoriseWindow(sums, n, area, eps, epsFloor));

        const Vector ofSource =
            selfGuided ? ownSourceSums(sums, n, s) : vectorOf(n + 1, [&](int i) { return sourceSums(x, i, s); });
        const Vector model = solveWindow(Tuple(factors(x)).as_vector(), ofSource);
        Func solved("solved");
        solved(x, s) = Tuple(model);
        coefficients(x, k, s) = mux(k, Tuple(solved(x, s)));

        startAtOrigin(guideSums, sourceSums, coefficients);
        scheduleRow(coefficients, static_cast<int>(model.size()));
        coefficients.reorder(s, x);
        if (selfGuided)
            coefficients.bound(s, 0, n).unroll(s);
        factors.compute_at(coefficients, x).vectorize(x);
        solved.compute_at(coefficients, s).vectorize(x);
    }
};

class ApplyWindows : public WindowGenerator<ApplyWindows>
{
public:
    Input<Buffer<void, 3>> sums{"sums"}; // window sums of SolveWindows's output
    Input<Buffer<void, 2>> guide{"guide"};
    Input<Buffer<float, 1>> centre{"centre"};
    Input<double> area{"area"}, unit{"unit"};
    Output<Buffer<float, 2>> result{"result"};

    void generate()
    {
        const Vector pixel = vectorOf(guides, [&](int c) { return guide(x, c); });
        result(x, s) = applyWindows(modelSums(sums), pixel, areValidSamples(pixel), area, unit, centre(s));

        startAtOrigin(sums, guide, centre, result);
        result.vectorize(x, natural_vector_size(sums.type()), TailStrategy::RoundUp);
    }
};

class ExportModels : public WindowGenerator<ExportModels>
{
public:
    Input<Buffer<void, 3>> sums{"sums"};
    Input<Buffer<float, 1>> guideCentre{"guideCentre"}, sourceCentre{"sourceCentre"};
    Input<double> area{"area"}, guideScale{"guideScale"}, unit{"unit"};
    Output<Buffer<float, 3>> models{"models"};

    void generate()
    {
        const Vector centre = vectorOf(guides, [&](int i) { return guideCentre(i); });
        models(x, k, s) = mux(k, exportModel(modelSums(sums), centre, guideScale, area, unit, sourceCentre(s)));

        startAtOrigin(sums, guideCentre, sourceCentre, models);
        scheduleRow(models, guides + 1);
    }
};

/// exportHoleTerms as planes: the source mean of each channel, then the plane of ones, which the channels share.
class ExportHoleTerms : public Generator<ExportHoleTerms>
{
public:
    Input<Buffer<double, 3>> sums{"sums"}; // (x, the last two weighted model sums, source channel)
    Input<Buffer<float, 1>> sourceCentre{"sourceCentre"};
    Input<double> unit{"unit"};
    Output<Buffer<float, 2>> planes{"planes"};

    void generate()
    {
        Var x("x"), k("k");
        const Expr channel = min(k, sums.dim(2).max());
        const Vector terms = exportHoleTerms(sums(x, 0, channel), sums(x, 1, channel), unit, sourceCentre(channel));
        planes(x, k) = select(k == channel, terms[0], terms[1]);
        startAtOrigin(sums, sourceCentre, planes);
        planes.vectorize(x, lanes, TailStrategy::RoundUp);
    }
};

/// Each pixel's weight: its confidence, or zero if any of its samples is missing.
class Weigh : public Generator<Weigh>
{
public:
    Input<Buffer<void, 2>> samples{"samples"};
    Input<Buffer<void, 1>> confidence{"confidence"}; // 0..1
    Input<double> resolution{"resolution"};          // weights are rounded up to whole multiples of its reciprocal
    Output<Buffer<void, 1>> weight{"weight"};

    void generate()
    {
        const Expr steps = cast(weight.type(), resolution);
        const RDom c(0, samples.dim(1).extent());
        kept(x) = ceil(confidence(x) * steps) / steps;
        kept(x) = select(isValidSample(samples(x, c)), kept(x), 0);
        weight(x) = kept(x);
    }

    void schedule()
    {
        startAtOrigin(samples, confidence, weight);
        weight.vectorize(x, lanes, TailStrategy::RoundUp);
        kept.compute_at(weight, x).vectorize(x).update().vectorize(x);
    }

private:
    Var x{"x"};
    Func kept{"kept"};
};

} // namespace
} // namespace generators

HALIDE_REGISTER_GENERATOR(generators::SlideMoments, slide_moments)
HALIDE_REGISTER_GENERATOR(generators::SlideColumns, slide_columns)
HALIDE_REGISTER_GENERATOR(generators::SumAcross, sum_across)
HALIDE_REGISTER_GENERATOR(generators::SolveWindows, solve_windows)
HALIDE_REGISTER_GENERATOR(generators::ApplyWindows, apply_windows)
HALIDE_REGISTER_GENERATOR(generators::ExportModels, export_models)
HALIDE_REGISTER_GENERATOR(generators::ExportHoleTerms, export_hole_terms)
HALIDE_REGISTER_GENERATOR(generators::Weigh, weigh)
