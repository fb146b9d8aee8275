// The statistics of a picture's range: the least and the greatest sample that counts, their sum, and how many do not.
#pragma once

#include "linear_model.hpp"

#include <cfloat>

namespace generators {

inline Vector noSamples()
{
    return {FLT_MAX, -FLT_MAX, 0.0f, 0.0f};
}

/// A sample counts if it is `wanted` and its magnitude is below the float whose bit pattern is `limitBits`.
inline Vector withSample(const Vector& totals, const Expr& sample, const Expr& wanted, const Expr& limitBits)
{
    const Expr value = toReal(Float(32), sample);
    const Expr counts = sample.type().is_float() ? wanted && isMagnitudeBelow(value, limitBits) : wanted;
    return {min(totals[0], select(counts, value, FLT_MAX)), max(totals[1], select(counts, value, -FLT_MAX)),
            totals[2] + select(counts, value, 0.0f), totals[3] + select(counts, 0.0f, 1.0f)};
}

} // namespace generators
