#include "enlarge.hpp"

#include <algorithm>

namespace cv::deepguided {
namespace {

/// Where each full-size position lies along an axis: `blend` of the way from small sample `before` to the next.
struct AxisMap
{
    AxisMap(int small, int large, Alignment alignment, int count) : before(count), blend(count)
    {
        const bool corners = alignment == Alignment::corners;
        const double step = corners ? (small - 1.0) / std::max(large - 1, 1) : static_cast<double>(small) / large;
        for (int i = 0; i < count; ++i)
        {
            const int inside = std::min(i, large - 1);
            const double position = std::clamp(corners ? inside * step : (inside + 0.5) * step - 0.5, 0.0, small - 1.0);
            before[i] = std::min(static_cast<int>(position), std::max(small - 2, 0));
            blend[i] = static_cast<float>(position - before[i]);
        }
    }

    /// The end of the run of rows from `y` that lie between the same two small rows.
    int runEnd(int y, int limit) const
    {
        int end = y;
        while (end < std::min(limit, y + enlargedHeight) && before[end] == before[y])
            ++end;
        return end;
    }

    std::vector<int> before;
    std::vector<float> blend;
};

/// An AxisMap as the kernels take it.
struct BlockTaps
{
    BlockTaps(int small, int large, Alignment alignment) : first(roundUp(large, enlargedBlock) / lanes)
    {
        const int blocks = static_cast<int>(first.size());
        const AxisMap map(small, large, alignment, blocks * lanes);
        for (int block = 0; block < blocks; ++block)
            taps = std::max(taps, map.before[block * lanes + lanes - 1] - map.before[block * lanes] + 2);
        taps = std::min(taps, small);
        weights = Mat::zeros(blocks * taps, lanes, CV_32F);
        for (int x = 0; x < blocks * lanes; ++x)
        {
            const int block = x / lanes;
            first[block] = std::min(map.before[block * lanes], small - taps);
            const int row = block * taps + map.before[x] - first[block];
            weights(row, x % lanes) = 1 - map.blend[x];
            if (small > 1)
                weights(row + 1, x % lanes) = map.blend[x];
        }
    }

    int taps = 0;
    std::vector<int> first;
    Mat_<float> weights;
};

} // namespace

Mat_<float> enlargementTable(int small, int large, Alignment alignment)
{
    const AxisMap map(small, large, alignment, large);
    Mat_<float> table(2, large);
    std::ranges::copy(map.before, table[0]);
    std::ranges::copy(map.blend, table[1]);
    return table;
}

std::vector<int> enlargementRuns(int small, int large, Alignment alignment)
{
    const AxisMap map(small, large, alignment, large);
    std::vector<int> starts{0};
    while (starts.back() < large)
        starts.push_back(map.runEnd(starts.back(), large));
    return starts;
}

View twoRows(const View& planes, int y)
{
    return planes.height() > 1 ? planes.crop(2, y, 2) : planes.repeated(2, 2);
}

void forEachEnlarged(const SmallRows& small, Size size, Alignment alignment, const std::function<RowsTask()>& makeTask)
{
    const BlockTaps columnTaps(small.size.width, size.width, alignment);
    const AxisMap rowMap(small.size.height, size.height, alignment, size.height);
    const int blocks = divUp(size.width, enlargedBlock), taps = columnTaps.taps;
    const View first(columnTaps.first);
    const View weights(columnTaps.weights.data, CV_32F, {{lanes, 1}, {taps, lanes}, {first.width(), taps * lanes}});

    const auto tiles = [&](int length, int usual, int smallLength) {
        return std::min(divUp(length, usual), divUp(smallLength, small.leastSide));
    };
    const int across = tiles(size.width, enlargedWidth, small.size.width);
    int down = tiles(size.height, std::clamp(size.height / 16, 64, 256), small.size.height);
    if (across * down % 2 && size.height >= 128)
        ++down; // an even count shares out better

    parallelTasks(across * down, [&](int tile) {
        const Range columns = share(blocks, across, tile % across), rows = share(size.height, down, tile / across);
        const int left = columns.start * enlargedBlock, right = std::min(columns.end * enlargedBlock, size.width);
        const Rect part(Point(columnTaps.first[left / lanes], rowMap.before[rows.start]),
                        Point(columnTaps.first[(right - 1) / lanes] + taps, rowMap.before[rows.end - 1] + 2));
        const SmallRows::Reader read = small.open(part & Rect({}, small.size));
        const RowsTask task = makeTask();
        for (int y = rows.start, end = y; y < rows.end; y = end)
        {
            end = rowMap.runEnd(y, rows.end);
            const EnlargedRows whole{Rect(0, y, size.width, end - y), read(rowMap.before[y]), first, weights,
                                     View(rowMap.blend).crop(0, y, end - y)};
            for (int x = left; x < right; x += enlargedWidth)
                task(whole.columns(x, std::min(enlargedWidth, right - x)));
        }
    });
}

} // namespace cv::deepguided
