// The long-range part of an operator that works on gradients. The net scales each step between neighbouring cells,
// and a screened Poisson equation on the torus turns the change of steps into a change of colours.
#include "band_model.hpp"

namespace generators {
namespace {

constexpr float reaches[] = {2, 6, 20}; // in cells
constexpr int reachCount = std::size(reaches);

class BandSpread : public Generator<BandSpread>
{
public:
    Input<Buffer<float, 3>> cells{"cells"}; // (x, y, plane)
    /// Per reach a gate for the steps within the picture, then one for those that wrap round its edges.
    Input<Buffer<float, 3>> gates{"gates"};
    Output<Buffer<float, 3>> shift{"shift"}; // (x, y, RGB)

    void generate()
    {
        const Expr width = cells.dim(0).extent(), height = cells.dim(1).extent();
        const auto wrapped = [&](const Func& planes) {
            Func periodic("periodic");
            const Expr column = clamp(likely(x), 0, width - 1), row = y % height;
            periodic(x, y, k) =
                select(x < 0, planes(width - 1, row, k), x >= width, planes(0, row, k), planes(column, row, k));
            periodic.compute_root().vectorize(x, 8, TailStrategy::RoundUp);
            return periodic;
        };
        const Func features = wrapped(cells), gate = wrapped(gates);

        // Plane k is colour k % 3 at reach k / 3. A colour is half its feature, less a constant.
        const auto flow = [&](const Expr& i, const Expr& j, int dx, int dy) {
            const Expr wraps = dx ? i < 0 || i == width - 1 : j < 0 || j == height - 1;
            const auto sum = [&](const Expr& plane) { return gate(i, j, plane) + gate(i + dx, j + dy, plane); };
            return select(wraps, sum(k / 3 + reachCount), sum(k / 3)) *
                   (features(i + dx, j + dy, k % 3) - features(i, j, k % 3)) / 2;
        };
        divergence(x, y, k) = flow(x, y, 1, 0) - flow(x - 1, y, 1, 0) + flow(x, y, 0, 1) - flow(x, y - 1, 0, 1);

        // The Hartley transform is real, diagonalises the Laplacian, and is its own inverse. On a grid this small,
        // matrix products beat an FFT.
        const Func across = hartleyMatrix(width), down = hartleyMatrix(height),
                   spectrum = transform(divergence, across, down);
        const Func alongRows = laplacianEigenvalues(width), alongColumns = laplacianEigenvalues(height);
        Expr total = 0.0f;
        for (int i = 0; i < reachCount; ++i)
            total += spectrum(x, y, 3 * i + k) * (0.45f * reaches[i]) /
                     (1 + reaches[i] * reaches[i] * (alongRows(x) + alongColumns(y)));
        response(x, y, k) = total / (width * height);
        shift(x, y, k) = transform(response, across, down)(x, y, k);
    }

    void schedule()
    {
        startAtOrigin(cells, gates, shift);
        shift.bound(k, 0, 3).vectorize(x, 8, TailStrategy::RoundUp);
        for (Func* stage : {&divergence, &response})
            stage->compute_root().vectorize(x, 8, TailStrategy::RoundUp);
    }

private:
    static Expr angle(const Expr& index, const Expr& length) { return 6.2831853f * cast<float>(index) / length; }

    Func laplacianEigenvalues(const Expr& length)
    {
        Func eigenvalues("eigenvalues");
        eigenvalues(x) = 4 * pow(sin(angle(x, length) / 2), 2);
        return eigenvalues.compute_root();
    }

    Func hartleyMatrix(const Expr& length)
    {
        Func cas("cas"), matrix("matrix");
        cas(x) = cos(angle(x, length)) + sin(angle(x, length));
        matrix(x, y) = cas(x * y % length);
        cas.compute_root();
        matrix.compute_root().vectorize(x, natural_vector_size<float>(), TailStrategy::RoundUp);
        return matrix;
    }

    Func transform(const Func& planes, const Func& across, const Func& down)
    {
        const RDom i(0, cells.dim(0).extent()), j(0, cells.dim(1).extent());
        Func rows("rows"), columns("columns");
        rows(x, y, k) += planes(i, y, k) * across(x, i);
        columns(x, y, k) += rows(x, j, k) * down(y, j);
        for (auto [product, term] : {std::pair{rows, i.x}, {columns, j.x}})
        {
            Var left("left"), top("top");
            Func block = product.in();
            block.compute_root().tile(x, y, left, top, x, y, natural_vector_size<float>(), 8, TailStrategy::RoundUp);
            block.vectorize(x).unroll(y).parallel(k);
            product.compute_at(block, left).vectorize(x).unroll(y).update().reorder(x, y, term).vectorize(x).unroll(y);
        }
        return columns.in();
    }

    Var x{"x"}, y{"y"}, k{"k"};
    Func divergence{"divergence"}, response{"response"};
};

} // namespace
} // namespace generators

HALIDE_REGISTER_GENERATOR(generators::BandSpread, band_spread)
