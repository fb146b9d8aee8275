// A preconditioner for weighted Laplacians on the pixel grid.
#pragma once

#include <Eigen/Core>

#include <vector>

namespace operators {

/// The matrix A with (A u)_p = anchor_p u_p + sum over the 4-neighbours q of w_pq (u_p - u_q). Vectors hold the pixels
/// row by row. Weights inside the grid are positive; anchors are not negative, and at least one is positive.
struct GridLaplacian
{
    int width = 0;
    int height = 0;
    Eigen::VectorXf anchor;
    Eigen::VectorXf rightWeight; ///< to the next pixel of the row; 0 in the last column
    Eigen::VectorXf downWeight;  ///< to the pixel below; 0 in the last row
};

/// Randomised Gaussian elimination (Kyng and Sachdeva 2016, with the sampling of Gao, Kyng and Spielman 2023).
///
/// Eliminating a pixel joins its neighbours in a clique. Here a random tree with the same expected weights stands in
/// for the clique, so the graph never grows, and the quality does not depend on how uneven the weights are. Only
/// positive numbers are added, so single precision is enough. The seed is fixed, so results repeat.
class ApproximateCholesky
{
public:
    explicit ApproximateCholesky(const GridLaplacian& matrix);

    /// Writes an approximation of A^-1 rightHandSide to solution, which has the same size.
    void solve(const Eigen::VectorXf& rightHandSide, Eigen::VectorXf& solution);

    /// An edge seen from one end. Vertices are the pixels, numbered in the order of elimination.
    struct Neighbour
    {
        int vertex;
        float weight;
    };

private:
    std::vector<int> vertexOfPixel;
    std::vector<Neighbour> factor;   // per vertex, its neighbours when eliminated, with weights divided by the pivot
    std::vector<size_t> factorStart; // where each vertex's run starts in factor, and where the last one ends
    std::vector<float> inversePivot;
    std::vector<float> workspace;
};

} // namespace operators
