// The extremes and the mean of a picture's finite samples.
#include "value_range.hpp"

namespace generators {
namespace {

/// Folds `samples` (position, period, y) into `totals` (position, statistic), which is updated in place.
class FoldRange : public Generator<FoldRange>
{
public:
    Input<Buffer<void, 3>> samples{"samples"};
    Input<int> limitBits{"limitBits"}; // see withSample
    Input<Buffer<float, 2>> before{"before"};
    Output<Buffer<float, 2>> totals{"totals"};

    void generate()
    {
        r = RDom(0, samples.dim(1).extent(), 0, samples.dim(2).extent());
        running(x) = {before(x, 0), before(x, 1), before(x, 2), before(x, 3)};
        running(x) =
            Tuple(withSample(Tuple(running(x)).as_vector(), samples(x, r.x, r.y), cast<bool>(Expr(1)), limitBits));
        totals(x, k) = mux(k, Tuple(running(x)));
    }

    void schedule()
    {
        startAtOrigin(samples, before, totals);
        const int vector = natural_vector_size<float>();
        totals.bound(k, 0, 4).vectorize(x, vector, TailStrategy::GuardWithIf).reorder(k, x).unroll(k);
        running.compute_root().vectorize(x, vector, TailStrategy::GuardWithIf);
        running.update().reorder(x, r.x, r.y).vectorize(x, vector, TailStrategy::GuardWithIf);
    }

private:
    Var x{"x"}, k{"k"};
    RDom r;
    Func running{"running"};
};

/// Turns the samples of pixels without weight into NaN, which FoldRange passes over.
class BlankUnweighted : public Generator<BlankUnweighted>
{
public:
    Input<Buffer<float, 2>> samples{"samples"};
    Input<Buffer<float, 1>> weight{"weight"};
    Output<Buffer<float, 2>> blanked{"blanked"};

    void generate()
    {
        Var x("x"), k("k");
        blanked(x, k) = selectOrNan(weight(x) > 0, samples(x, k));
        startAtOrigin(samples, weight, blanked);
        blanked.vectorize(x, lanes, TailStrategy::RoundUp);
    }
};

} // namespace
} // namespace generators

HALIDE_REGISTER_GENERATOR(generators::FoldRange, fold_range)
HALIDE_REGISTER_GENERATOR(generators::BlankUnweighted, blank_unweighted)
