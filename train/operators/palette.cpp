#include "palette.hpp"

#include <algorithm>
#include <array>

namespace operators {
namespace {

constexpr int cellSide = 4; // in 8-bit levels; fine enough that a dull, hazy picture still fills a thousand boxes
constexpr int cellsPerAxis = 256 / cellSide;

/// The sums of the three channels over some pixels, then the number of those pixels.
using Moments = cv::Vec4d;

struct Cell
{
    cv::Vec3i position;
    Moments moments;
};
using CellIterator = std::vector<Cell>::iterator;

/// A run of cells with its best cut: cells up to lastBelow on the axis go to one side.
struct Box
{
    CellIterator begin, end;
    Moments moments;
    double gain = 0; // the squared error that the cut removes; 0 if there is no cut
    int axis = 0;
    int lastBelow = 0;
};

cv::Vec3d meanColour(const Moments& moments)
{
    return cv::Vec3d(moments.val) / moments[3];
}

std::vector<Cell> findOccupiedCells(const cv::Mat3b& picture)
{
    std::vector<Cell> cells;
    std::vector<int> slots(cellsPerAxis * cellsPerAxis * cellsPerAxis, -1);
    for (const cv::Vec3b& pixel : picture)
    {
        const cv::Vec3i position(pixel[0] / cellSide, pixel[1] / cellSide, pixel[2] / cellSide);
        int& slot = slots[(position[0] * cellsPerAxis + position[1]) * cellsPerAxis + position[2]];
        if (slot < 0)
        {
            slot = static_cast<int>(cells.size());
            cells.push_back({position, {}});
        }
        cells[slot].moments += Moments(pixel[0], pixel[1], pixel[2], 1);
    }
    return cells;
}

Box makeBox(CellIterator begin, CellIterator end)
{
    Box box{begin, end, {}};
    std::array<std::array<Moments, cellsPerAxis>, 3> slices;
    for (auto cell = begin; cell != end; ++cell)
    {
        box.moments += cell->moments;
        for (int axis = 0; axis < 3; ++axis)
            slices[axis][cell->position[axis]] += cell->moments;
    }
    for (int axis = 0; axis < 3; ++axis)
    {
        Moments below;
        for (int slice = 0; slice < cellsPerAxis; ++slice)
        {
            below += slices[axis][slice];
            const Moments above = box.moments - below;
            if (below[3] == 0 || above[3] == 0)
                continue;
            const cv::Vec3d separation = meanColour(below) - meanColour(above);
            const double gain = separation.dot(separation) * below[3] * above[3] / box.moments[3];
            if (gain > box.gain)
                box = {begin, end, box.moments, gain, axis, slice};
        }
    }
    return box;
}

} // namespace

std::vector<PaletteEntry> findPalette(const cv::Mat3b& picture, size_t maxColours)
{
    std::vector<Cell> cells = findOccupiedCells(picture);
    std::vector<Box> boxes{makeBox(cells.begin(), cells.end())};
    while (boxes.size() < std::min(maxColours, cells.size()))
    {
        Box& box = *std::ranges::max_element(boxes, {}, &Box::gain);
        const auto cut = std::partition(box.begin, box.end,
                                        [&](const Cell& cell) { return cell.position[box.axis] <= box.lastBelow; });
        const Box above = makeBox(cut, box.end);
        box = makeBox(box.begin, cut);
        boxes.push_back(above);
    }
    std::vector<PaletteEntry> palette;
    palette.reserve(boxes.size());
    for (const Box& box : boxes)
        palette.push_back({meanColour(box.moments) / 255, static_cast<float>(box.moments[3] / picture.total())});
    return palette;
}

} // namespace operators
