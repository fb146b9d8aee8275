// The guided filter's steps between its window sums, which the CPU's row kernels and the GPU's pipeline share.
//
// They come in two precisions. In single precision every pixel counts the same. Double precision is "weighted": each
// pixel has a weight, and one of weight zero may hold anything.
#pragma once

#include "linear_model.hpp"

namespace generators {

inline bool isWeighted(Type real)
{
    return real.bits() == 64;
}

inline int guideMomentCount(int guides)
{
    return productIndex(guides, guides - 1, guides - 1) + 1;
}

/// One pixel's guideMoments, followed when weighted by the weight, and its sourceMoments.
inline std::pair<Vector, Vector> pixelMoments(Vector guide, Expr source, const Expr& weight)
{
    if (!isWeighted(source.type()))
        return {guideMoments(guide), sourceMoments(guide, source)};
    for (Expr& channel : guide)
        channel = select(weight > 0, channel, 0);
    source = select(weight > 0, source, 0);
    std::pair<Vector, Vector> moments{guideMoments(guide), sourceMoments(guide, source)};
    for (Vector* terms : {&moments.first, &moments.second})
        for (Expr& term : *terms)
            term *= weight;
    moments.first.push_back(weight);
    return moments;
}

/// What a window's source channels share, from the sums of the first of pixelMoments: the terms of its
/// GuideCovariance, then the reciprocal of its weight, which is 0 if it has none.
inline Vector factoriseWindow(const Vector& sums, int guides, const Expr& area, const Expr& eps, const Expr& epsFloor)
{
    const Type real = sums[0].type();
    const bool weighted = isWeighted(real);
    const Expr& weight = sums.back();
    const Expr share = weighted ? select(weight > 0, 1 / select(weight > 0, weight, 1), 0) : cast(real, 1 / area);
    const Vector means = vectorOf(guideMomentCount(guides), [&](int i) { return sums[i] * share; });
    Expr regulariser = cast(real, eps);
    if (weighted)
    {
        Expr meanSquare = cast(real, 0);
        for (int i = 0; i < guides; ++i)
            meanSquare += means[productIndex(guides, i, i)];
        // Running sums carry the rounding of full windows, so a sparse window needs a floor that much higher. Additive
        // sums may have no `epsFloor`, and carry only the rounding of the window's own mean square.
        regulariser = max(eps, epsFloor * area * share, meanSquare * Expr(1e-13));
    }
    Vector factors = GuideCovariance::factorise(means, guides, regulariser).terms();
    factors.push_back(share);
    return factors;
}

/// The sums of sourceMoments for a source that is `channel` of the guide, found among those of guideMoments.
inline Vector ownSourceSums(const Vector& guideSums, int guides, const Expr& channel)
{
    return vectorOf(guides + 1, [&](int i) {
        return mux(channel,
                   vectorOf(guides, [&](int c) { return guideSums[i < guides ? productIndex(guides, i, c) : c]; }));
    });
}

/// A window's slopes and offset for one source channel. When weighted there follow the source's mean, and 1 for a
/// window that has weight; a window without has zeros throughout.
inline Vector solveWindow(const Vector& factors, const Vector& sourceSums)
{
    const int guides = static_cast<int>(sourceSums.size()) - 1;
    const Expr& share = factors.back();
    const Vector means = vectorOf(guides + 1, [&](int i) { return sourceSums[i] * share; });
    Vector model = GuideCovariance(factors, guides).solve(means);
    if (isWeighted(share.type()))
    {
        model.insert(model.end(), {means[guides], cast(share.type(), 1)});
        for (Expr& term : model)
            term = select(share > 0, term, 0);
    }
    return model;
}

/// Applies the mean of the models of the windows over a pixel, and returns to the source's units. When weighted, a
/// pixel without `hasGuide` gets the mean of the windows' source means.
inline Expr applyWindows(const Vector& sums, const Vector& guide, const Expr& hasGuide, const Expr& area,
                         const Expr& unit, const Expr& centre)
{
    const size_t n = guide.size();
    const Expr sum = applyLinearModel(sums, guide);
    if (!isWeighted(sum.type()))
        return sum * cast<float>(unit / area) + centre;
    const Expr& windows = sums[n + 2];
    const Expr mean = select(hasGuide, sum, sums[n + 1]) / max(windows, 1);
    return cast<float>(select(windows > 0, mean * unit + centre, 0));
}

/// The mean of those models as floats, for the unscaled pictures.
inline Vector exportModel(const Vector& sums, const Vector& guideCentre, const Expr& guideScale, const Expr& area,
                          const Expr& unit, const Expr& sourceCentre)
{
    const Type real = sums[0].type();
    const int n = static_cast<int>(guideCentre.size());
    const Expr windows = isWeighted(real) ? sums[n + 2] : cast(real, area);
    const Expr share = cast(real, unit) / max(windows, 1);
    Vector model = vectorOf(n, [&](int i) { return sums[i] * share * cast(real, guideScale); });
    const Vector centre = vectorOf(n, [&](int i) { return cast(real, guideCentre[i]); });
    model.push_back(sums[n] * share + (sourceCentre - dot(model, centre)));
    for (Expr& term : model)
        term = cast<float>(isWeighted(real) ? select(windows > 0, term, 0) : term);
    return model;
}

/// The two further coefficients of an image with holes, from the last two weighted model sums: the mean of the windows'
/// source means, and 1. Both are 0 where `windowCount` is.
inline Vector exportHoleTerms(const Expr& sourceMeanSum, const Expr& windowCount, const Expr& unit,
                              const Expr& sourceCentre)
{
    const Expr mean = cast<float>(sourceMeanSum * unit / max(windowCount, 1) + sourceCentre);
    return {select(windowCount > 0, mean, 0.0f), select(windowCount > 0, 1.0f, 0.0f)};
}

/// Applies an upsampled model with its two exportHoleTerms to a centered guide. A pixel whose guide is missing gets
/// `sourceMean`. If `fitted` is under a half, the nearest low-resolution sample has no model, and the result is 0.
inline Expr applyModelWithHoles(const Vector& model, const Vector& guide, const Expr& sourceMean, const Expr& fitted)
{
    const Expr value = select(areValidSamples(guide), applyLinearModel(model, guide), sourceMean);
    return select(fitted >= 0.5f, value / max(fitted, 0.5f), 0.0f);
}

} // namespace generators
