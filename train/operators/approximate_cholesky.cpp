#include "approximate_cholesky.hpp"

#include <opencv2/core.hpp>

#include <algorithm>

namespace operators {
namespace {

using Neighbour = ApproximateCholesky::Neighbour;

/// Numbers the pixels in repeated red-black order: one colour of the chequerboard, then the centres of the squares that
/// remain, then the same on the grid of twice the spacing. Degrees stay low, and each pass reads memory in sequence.
std::vector<int> numberPixels(int width, int height)
{
    std::vector<int> vertexOfPixel(static_cast<size_t>(width) * height);
    int next = 0;
    for (int spacing = 1; spacing < std::max(width, height); spacing *= 2)
    {
        for (int y = 0; y < height; y += spacing)
            for (int x = (y / spacing) % 2 == 0 ? spacing : 0; x < width; x += 2 * spacing)
                vertexOfPixel[y * width + x] = next++;
        for (int y = spacing; y < height; y += 2 * spacing)
            for (int x = spacing; x < width; x += 2 * spacing)
                vertexOfPixel[y * width + x] = next++;
    }
    vertexOfPixel[0] = next;
    return vertexOfPixel;
}

/// The edges not yet eliminated, each in a linked list at the end that goes first.
class RemainingGraph
{
public:
    explicit RemainingGraph(int vertices) : firstEdge(vertices, none) { edges.reserve(2 * firstEdge.size()); }

    void connect(int one, int other, float weight)
    {
        if (firstFree == none)
        {
            firstFree = static_cast<int>(edges.size());
            edges.push_back({{}, none});
        }
        const int slot = firstFree, earlier = std::min(one, other);
        firstFree = edges[slot].next;
        edges[slot] = {{std::max(one, other), weight}, firstEdge[earlier]};
        firstEdge[earlier] = slot;
    }

    /// Removes the earliest remaining vertex and lists its neighbours, lightest first, with parallel edges merged.
    void remove(int vertex, std::vector<Neighbour>& neighbours)
    {
        neighbours.clear();
        while (firstEdge[vertex] != none)
        {
            const int slot = firstEdge[vertex];
            const Neighbour end = edges[slot].end;
            const auto twin = std::ranges::find(neighbours, end.vertex, &Neighbour::vertex);
            if (twin == neighbours.end())
                neighbours.push_back(end);
            else
                twin->weight += end.weight;
            firstEdge[vertex] = edges[slot].next;
            edges[slot].next = firstFree;
            firstFree = slot;
        }
        std::ranges::sort(neighbours, {}, &Neighbour::weight);
    }

private:
    struct Edge
    {
        Neighbour end;
        int next;
    };
    static constexpr int none = -1;
    std::vector<Edge> edges;
    std::vector<int> firstEdge;
    int firstFree = none;
};

/// Joins each neighbour to one heavier neighbour, drawn in proportion to its weight. On average this adds the clique
/// of exact elimination, whose edges weigh w_i w_j / pivot.
void connectByRandomTree(const std::vector<Neighbour>& neighbours, float totalWeight, float inversePivot,
                         cv::RNG& random, RemainingGraph& graph)
{
    float heavierWeight = totalWeight;
    for (size_t light = 0; light + 1 < neighbours.size(); ++light)
    {
        heavierWeight -= neighbours[light].weight; // no cancellation, as the lightest go first
        float draw = random.uniform(0.f, heavierWeight);
        size_t heavy = light + 1;
        for (size_t passed = light + 1; passed + 1 < neighbours.size(); ++passed)
        {
            draw -= neighbours[passed].weight;
            heavy += draw > 0;
        }
        graph.connect(neighbours[light].vertex, neighbours[heavy].vertex,
                      neighbours[light].weight * heavierWeight * inversePivot);
    }
}

} // namespace

ApproximateCholesky::ApproximateCholesky(const GridLaplacian& matrix)
    : vertexOfPixel(numberPixels(matrix.width, matrix.height)), factorStart(vertexOfPixel.size() + 1),
      inversePivot(vertexOfPixel.size()), workspace(vertexOfPixel.size())
{
    const int count = matrix.width * matrix.height;
    RemainingGraph graph(count);
    std::vector<float> anchor(count);
    for (int pixel = 0; pixel < count; ++pixel)
    {
        anchor[vertexOfPixel[pixel]] = matrix.anchor[pixel];
        if (matrix.rightWeight[pixel] > 0)
            graph.connect(vertexOfPixel[pixel], vertexOfPixel[pixel + 1], matrix.rightWeight[pixel]);
        if (matrix.downWeight[pixel] > 0)
            graph.connect(vertexOfPixel[pixel], vertexOfPixel[pixel + matrix.width], matrix.downWeight[pixel]);
    }

    factor.reserve(6 * vertexOfPixel.size()); // photos need about five entries per pixel
    cv::RNG random;
    std::vector<Neighbour> neighbours;
    for (int vertex = 0; vertex < count; ++vertex)
    {
        graph.remove(vertex, neighbours);
        float totalWeight = 0;
        for (const Neighbour& neighbour : neighbours)
            totalWeight += neighbour.weight;
        inversePivot[vertex] = 1 / (totalWeight + anchor[vertex]);
        for (const Neighbour& neighbour : neighbours)
        {
            const float share = neighbour.weight * inversePivot[vertex];
            factor.push_back({neighbour.vertex, share});
            anchor[neighbour.vertex] += share * anchor[vertex];
        }
        factorStart[vertex + 1] = factor.size();
        connectByRandomTree(neighbours, totalWeight, inversePivot[vertex], random, graph);
    }
}

void ApproximateCholesky::solve(const Eigen::VectorXf& rightHandSide, Eigen::VectorXf& solution)
{
    const int count = static_cast<int>(vertexOfPixel.size());
    for (int pixel = 0; pixel < count; ++pixel)
        workspace[vertexOfPixel[pixel]] = rightHandSide[pixel];
    for (int vertex = 0; vertex < count; ++vertex)
    {
        const float value = workspace[vertex];
        for (size_t entry = factorStart[vertex]; entry < factorStart[vertex + 1]; ++entry)
            workspace[factor[entry].vertex] += factor[entry].weight * value;
    }
    for (int vertex = count - 1; vertex >= 0; --vertex)
    {
        float value = workspace[vertex] * inversePivot[vertex];
        for (size_t entry = factorStart[vertex]; entry < factorStart[vertex + 1]; ++entry)
            value += factor[entry].weight * workspace[factor[entry].vertex];
        workspace[vertex] = value;
    }
    for (int pixel = 0; pixel < count; ++pixel)
        solution[pixel] = workspace[vertexOfPixel[pixel]];
}

} // namespace operators
