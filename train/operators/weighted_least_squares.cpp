#include "weighted_least_squares.hpp"

#include "approximate_cholesky.hpp"

namespace operators {
namespace {

constexpr int iterationLimit = 500; // photos take a few dozen

Eigen::VectorXf toVector(const cv::Mat1f& plane)
{
    Eigen::VectorXf vector(plane.total());
    plane.copyTo(cv::Mat1f(plane.rows, plane.cols, vector.data()));
    return vector;
}

/// The weight between each pixel and the one a step further, or 0 where that one is outside the picture.
Eigen::VectorXf weightsTowards(cv::Point step, const cv::Mat1f& guide, const EdgeWeights& edgeWeights)
{
    Eigen::VectorXf weights = Eigen::VectorXf::Zero(guide.rows * guide.cols);
    const cv::Rect inside(0, 0, guide.cols - step.x, guide.rows - step.y);
    if (!inside.empty())
    {
        cv::Mat1f difference;
        cv::absdiff(guide(inside), guide(inside + step), difference);
        edgeWeights(difference).copyTo(cv::Mat1f(guide.rows, guide.cols, weights.data())(inside));
    }
    return weights;
}

/// Works on differences between neighbours. An assembled diagonal would add anchors near 1 to weights near 1e4, and
/// lose them in single precision.
void multiply(const GridLaplacian& matrix, const Eigen::VectorXf& vector, Eigen::VectorXf& product)
{
    product = matrix.anchor.cwiseProduct(vector);
    const auto addFlow = [&](const Eigen::VectorXf& weights, int stride) {
        const Eigen::Index edges = vector.size() - stride;
        const auto flow = weights.head(edges).cwiseProduct(vector.head(edges) - vector.tail(edges));
        product.head(edges) += flow;
        product.tail(edges) -= flow;
    };
    addFlow(matrix.rightWeight, 1);
    addFlow(matrix.downWeight, matrix.width);
}

/// Preconditioned conjugate gradients from zero. Eigen's solver stops on the norm of the residual, which says little
/// about the error when weights span five decades; the preconditioned residual estimates the error itself.
Eigen::VectorXf solveByConjugateGradients(const GridLaplacian& matrix, Eigen::VectorXf residual, float tolerance)
{
    ApproximateCholesky preconditioner(matrix);
    Eigen::VectorXf solution = Eigen::VectorXf::Zero(residual.size()), direction = solution;
    Eigen::VectorXf errorEstimate(residual.size()), product(residual.size());
    float previousEnergy = 1;
    for (int iteration = 0; iteration < iterationLimit; ++iteration)
    {
        preconditioner.solve(residual, errorEstimate);
        if (errorEstimate.lpNorm<Eigen::Infinity>() <= tolerance)
            return solution;
        const float energy = residual.dot(errorEstimate);
        direction = errorEstimate + (energy / previousEnergy) * direction;
        previousEnergy = energy;
        multiply(matrix, direction, product);
        const float step = energy / direction.dot(product);
        solution += step * direction;
        residual -= step * product;
    }
    CV_Error_(cv::Error::StsNoConv, ("weighted least squares did not converge in %d iterations", iterationLimit));
}

} // namespace

cv::Mat1f solveWeightedLeastSquares(const cv::Mat1f& target, const cv::Mat1f& confidence, const cv::Mat1f& guide,
                                    const EdgeWeights& edgeWeights, float tolerance)
{
    const GridLaplacian matrix{target.cols, target.rows, toVector(confidence),
                               weightsTowards({1, 0}, guide, edgeWeights), weightsTowards({0, 1}, guide, edgeWeights)};
    // Constants pass through unchanged, so only the departure from the mean needs solving for.
    const double mean = confidence.dot(target) / cv::sum(confidence)[0];
    Eigen::VectorXf departure = solveByConjugateGradients(matrix, toVector(confidence.mul(target - mean)), tolerance);
    return cv::Mat1f(target.rows, target.cols, departure.data()) + mean;
}

} // namespace operators
