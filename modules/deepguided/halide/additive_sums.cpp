// Horizontal window sums without subtraction (van Herk; Gil and Werman), so that a sum carries no rounding error from
// values outside its window.
#include "buffers.hpp"

namespace generators {
namespace {

/// The row is divided into segments of the window's length. The window that starts at position x of a segment is that
/// segment's suffix from x plus the next segment's first x values. Dimensions are (x, segment, plane).
class SumSegments : public Generator<SumSegments>
{
public:
    Input<Buffer<double, 3>> columns{"columns"}; // has one segment more than `sums`
    Output<Buffer<double, 3>> sums{"sums"};

    void generate()
    {
        const Expr length = sums.dim(0).extent();
        step = RDom(1, length - 1);
        suffix(x, segment, k) = columns(x, segment, k);
        suffix(length - 1 - step, segment, k) += suffix(length - step, segment, k);
        prefix(x, segment, k) = cast<double>(0);
        prefix(step, segment, k) = prefix(step - 1, segment, k) + columns(step - 1, segment + 1, k);
        sums(x, segment, k) = suffix(x, segment, k) + prefix(x, segment, k);
    }

    void schedule()
    {
        startAtOrigin(columns, sums);
        sums.reorder(x, k, segment).vectorize(x, natural_vector_size<double>(), TailStrategy::GuardWithIf);
        // The planes are innermost in the scans, so that consecutive additions are independent.
        for (Func* scan : {&suffix, &prefix})
            scan->compute_at(sums, segment).hoist_storage_root().update().reorder(k, step);
    }

private:
    Var x{"x"}, segment{"segment"}, k{"k"};
    RDom step;
    Func suffix{"suffix"}, prefix{"prefix"};
};

} // namespace
} // namespace generators

HALIDE_REGISTER_GENERATOR(generators::SumSegments, sum_segments)
