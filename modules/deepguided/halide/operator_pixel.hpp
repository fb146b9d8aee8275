// The last step of every photo operator, which the CPU's and the GPU's full-size passes share.
#pragma once

#include "linear_model.hpp"

namespace generators {

/// The paper's models: each channel has a slope and an offset, for a guide and a result in 0..1.
inline Vector applyPerChannel(const Vector& model, const Vector& guide, Type sample)
{
    return vectorOf(3, [&](size_t i) {
        return applyLinearModel({model[2 * i], model[2 * i + 1]}, {guide[i]}) * whiteLevel(sample);
    });
}

/// The operator's RGB answer, in the source's units, as BGR between black and white.
inline Vector clampedBgr(const Vector& rgb, Type sample)
{
    return vectorOf(3, [&](int i) { return clamp(rgb[2 - i], 0.0f, whiteLevel(sample)); });
}

/// A blend of two values in range needs no saturation, and at strength 0 this is the source exactly.
inline Expr blendedSample(const Expr& answer, const Expr& source, const Expr& strength, Type sample)
{
    const Expr kept = source * (1 - strength);
    const Expr blended = answer * strength + (sample.is_float() ? kept : kept + 0.5f);
    return sample.is_float() ? blended : cast(sample, cast<int>(blended));
}

} // namespace generators
