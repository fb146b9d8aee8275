// The local linear model, result = slope * guide + offset: its moments, its solution and its use.
#pragma once

#include "buffers.hpp"

namespace generators {

using Vector = std::vector<Expr>;

inline Expr dot(const Vector& a, const Vector& b)
{
    Expr sum = a[0] * b[0];
    for (size_t i = 1; i < b.size(); ++i)
        sum += a[i] * b[i];
    return sum;
}

/// `coefficients` are a slope per guide channel, then the offset.
inline Expr applyLinearModel(const Vector& coefficients, const Vector& guide)
{
    Expr result = coefficients[guide.size()];
    for (size_t i = 0; i < guide.size(); ++i)
        result += coefficients[i] * guide[i];
    return result;
}

/// Where guideMoments puts the product of channels i and j.
inline int productIndex(int channels, int i, int j)
{
    const int row = std::max(i, j);
    return channels + row * (row + 1) / 2 + std::min(i, j);
}

/// One pixel's terms in a window's sums: each guide channel, then the lower triangle of their products.
inline Vector guideMoments(const Vector& guide)
{
    Vector moments = guide;
    for (size_t i = 0; i < guide.size(); ++i)
        for (size_t j = 0; j <= i; ++j)
            moments.push_back(guide[i] * guide[j]);
    return moments;
}

/// The same for one source channel: its product with each guide channel, then itself.
inline Vector sourceMoments(const Vector& guide, const Expr& source)
{
    Vector moments;
    for (const Expr& channel : guide)
        moments.push_back(channel * source);
    moments.push_back(source);
    return moments;
}

/// The guide's covariance plus eps, factorised as L D L^T. Unlike an inverse by cofactors this stays accurate when
/// the channels are nearly alike, as in a grey picture stored as BGR.
class GuideCovariance
{
public:
    /// `means` are the window means of guideMoments.
    static GuideCovariance factorise(const Vector& means, int channels, const Expr& eps)
    {
        Vector terms(means.begin(), means.begin() + channels), scaled(means.size());
        terms.resize(means.size());
        const auto at = [channels](int i, int j) { return productIndex(channels, i, j); };
        for (int i = 0; i < channels; ++i)
            for (int j = 0; j <= i; ++j)
            {
                Expr rest = means[at(i, j)] - means[i] * means[j];
                for (int k = 0; k < j; ++k)
                    rest -= scaled[at(i, k)] * terms[at(j, k)];
                scaled[at(i, j)] = rest;
                // Without rounding no pivot would be under eps.
                terms[at(i, j)] = i == j ? 1 / (max(rest, 0) + eps) : rest * terms[at(j, j)];
            }
        return {terms, channels};
    }

    /// `terms` are laid out as guideMoments: the means, then L with the reciprocals of D on its diagonal.
    GuideCovariance(Vector terms, int channels) : terms_(std::move(terms)), channels_(channels) {}

    const Vector& terms() const { return terms_; }

    /// The least-squares coefficients for one source channel, from the window means of its sourceMoments.
    Vector solve(const Vector& means) const
    {
        const Expr& meanSource = means[channels_];
        const Vector meanGuide(terms_.begin(), terms_.begin() + channels_);
        Vector slopes(channels_);
        for (int i = 0; i < channels_; ++i)
        {
            slopes[i] = means[i] - meanGuide[i] * meanSource;
            for (int k = 0; k < i; ++k)
                slopes[i] -= factor(i, k) * slopes[k];
        }
        for (int i = channels_ - 1; i >= 0; --i)
        {
            slopes[i] *= factor(i, i);
            for (int k = i + 1; k < channels_; ++k)
                slopes[i] -= factor(k, i) * slopes[k];
        }
        slopes.push_back(meanSource - dot(slopes, meanGuide));
        return slopes;
    }

private:
    const Expr& factor(int i, int j) const { return terms_[productIndex(channels_, i, j)]; }

    Vector terms_;
    int channels_;
};

/// The expressions `element(0)` to `element(count - 1)`.
template <typename Element>
Vector vectorOf(int count, const Element& element)
{
    Vector result;
    for (int i = 0; i < count; ++i)
        result.push_back(element(i));
    return result;
}

} // namespace generators
