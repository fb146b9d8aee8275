// SVLRM's maps, result = alpha * guide + beta: the two that priors give, and their use.
#include "linear_model.hpp"
#include "whole_pictures.hpp"

namespace generators {
namespace {

template <typename T>
class PriorGenerator : public WholeGenerator<T>
{
public:
    GeneratorInput<Buffer<float, 3>> source{"source"}, guide{"guide"};
    GeneratorInput<float> mu{"mu"}, eta{"eta"}; // the prices of alpha and beta
};

/// The least of (alpha * guide + beta - source)^2 + mu * alpha^2 + eta * beta^2.
class ClosedFormMaps : public PriorGenerator<ClosedFormMaps>
{
public:
    Output<Buffer<float, 3>> alpha{"alpha"}, beta{"beta"};

    void generate()
    {
        const Expr g = guide(x, 0, y), share = source(x, c, y) / (eta * g * g + mu + mu * eta);
        alpha(x, c, y) = eta * g * share;
        beta(x, c, y) = mu * share;
        startAtOrigin(source, guide, alpha, beta);
        computeWhole(alpha);
        computeWhole(beta);
    }
};

/// One step of gradient descent with the total variation of the maps as their prices.
class DescendMaps : public PriorGenerator<DescendMaps>
{
public:
    Input<Buffer<float, 3>> oldAlpha{"oldAlpha"}, oldBeta{"oldBeta"};
    Input<float> step{"step"};
    Input<bool> first{"first"}; // alpha is 0 whatever oldAlpha holds
    Output<Buffer<float, 3>> alpha{"alpha"}, beta{"beta"};

    void generate()
    {
        const Expr g = guide(x, 0, y), slope = select(first, 0.0f, oldAlpha(x, c, y));
        const Expr error = applyLinearModel({slope, oldBeta(x, c, y)}, {g}) - source(x, c, y);
        alpha(x, c, y) = slope - 2 * step * g * error - select(first, 0.0f, pull(oldAlpha, mu));
        beta(x, c, y) = oldBeta(x, c, y) - 2 * step * error - pull(oldBeta, eta);
        startAtOrigin(source, guide, oldAlpha, oldBeta, alpha, beta);
        computeWhole(alpha);
        computeWhole(beta);
    }

private:
    /// step * price * the sign of each difference, but never past an eighth of it: a bare sign would chatter for ever.
    Expr pull(const Input<Buffer<float, 3>>& map, const Expr& price)
    {
        Expr total = 0.0f;
        for (const auto& [dx, dy] : {std::pair{-1, 0}, {1, 0}, {0, -1}, {0, 1}})
        {
            const Expr difference = map(x, c, y) - map(columnWithin(map, x + dx), c, rowWithin(map, y + dy));
            total += clamp(difference / 8, -step * price, step * price);
        }
        return total;
    }
};

/// Returns to the source's units, and gives alpha, beta or their result. Beta takes up the limits and the holes.
class ApplyMaps : public WholeGenerator<ApplyMaps>
{
public:
    Input<Buffer<float, 3>> alpha{"alpha"}, beta{"beta"}, guide{"guide"}, reached{"reached"};
    Input<bool> hasHoles{"hasHoles"};
    Input<int> holeBits{"holeBits"}; // a float's: Halide may take it that no float is NaN
    Input<float> centre{"centre"}, unit{"unit"}, least{"least"}, greatest{"greatest"};
    Input<int> wanted{"wanted"}; // 0 for the result, 1 for alpha, 2 for beta
    Output<Buffer<float, 3>> planes{"planes"};

    void generate()
    {
        const Expr slope = alpha(x, c, y) * unit, g = guide(x, 0, y);
        const Expr result =
            clamp(applyLinearModel({alpha(x, c, y), beta(x, c, y)}, {g}) * unit + centre, least, greatest);
        const Expr bits = reinterpret<int>(mux(wanted, {result, slope, result - slope * g}));
        planes(x, c, y) = reinterpret<float>(select(!hasHoles || reached(x, 0, y) > 0, bits, wanted == 1, 0, holeBits));
        startAtOrigin(alpha, beta, guide, reached, planes);
        computeWhole(planes);
    }
};

} // namespace
} // namespace generators

HALIDE_REGISTER_GENERATOR(generators::ClosedFormMaps, closed_form_maps)
HALIDE_REGISTER_GENERATOR(generators::DescendMaps, descend_maps)
HALIDE_REGISTER_GENERATOR(generators::ApplyMaps, apply_maps)
