// The paper's guidance net: two layers, with each pixel's hidden units kept in registers.
#pragma once

#include "linear_model.hpp"

namespace generators {

/// What the first layer sees, ordered by channel, then row, then column. `colour` is RGB planes (x, channel, y) that
/// start size / 2 pixels above and to the left of pixel (0, 0).
inline Vector patchAt(const Func& colour, int size, const Expr& x, const Expr& y)
{
    return vectorOf(3 * size * size,
                    [&](int i) { return colour(x + i % size, i / (size * size), y + i / size % size); });
}

inline Vector elementsOf(const FuncRef& value)
{
    return value.size() == 1 ? Vector{value} : Tuple(value).as_vector();
}

/// A guide of `outputs` channels. Each of the `units` (value, unit) holds a weight per input, a bias, and a weight per
/// output; any normalisation is already folded in.
template <typename Units>
Func guidanceNet(const Vector& inputs, int outputs, const Units& units, const Func& biases, const Expr& leak,
                 const std::vector<Var>& at)
{
    const int count = static_cast<int>(inputs.size());
    const RDom unit(0, units.dim(1).extent());
    const Expr hidden = applyLinearModel(vectorOf(count + 1, [&](int i) { return units(i, unit); }), inputs);
    const Expr active = max(hidden, leak * hidden);
    Func guide("guide");
    guide(at) = Tuple(vectorOf(outputs, [&](int c) { return biases(c); }));
    guide(at) =
        Tuple(vectorOf(outputs, [&](int c) { return elementsOf(guide(at))[c] + units(count + 1 + c, unit) * active; }));
    return guide;
}

} // namespace generators
