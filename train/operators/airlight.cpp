#include "airlight.hpp"

#include "palette.hpp"

#include <Eigen/Core>

#include <cmath>
#include <vector>

namespace operators {
namespace {

constexpr size_t paletteSize = 1000;
constexpr int angleCount = 39;         // directions of lines, over half a turn
constexpr float lineHalfWidth = 0.02f; // at the candidate; lines widen with distance from it

/// The values tried for one channel of the airlight.
struct Candidates
{
    int channel;
    float first;
    int count;

    float operator[](int index) const { return first + 0.02f * index; }
};
constexpr Candidates blue{0, 0.1f, 46}, green{1, 0.05f, 48}, red{2, 0.f, 51};

/// The vote for one candidate in a plane of two channels. Each row of darker is a colour below the candidate in both:
/// its two offsets from the candidate, then its share. A colour votes once if it shares any line with another.
float countVotes(const Eigen::Ref<const Eigen::ArrayX3f>& darker)
{
    const Eigen::ArrayXf distance = (darker.col(0).square() + darker.col(1).square()).sqrt();
    const Eigen::ArrayXf reach = lineHalfWidth * (1 + distance / std::sqrt(2.f));
    Eigen::ArrayXf margin(darker.rows()), bestMargin = Eigen::ArrayXf::Zero(darker.rows());
    for (int index = 0; index < angleCount; ++index)
    {
        const float angle = CV_PI * index / angleCount;
        margin = reach - (darker.col(0) * std::cos(angle) - darker.col(1) * std::sin(angle)).abs();
        if ((margin > 0).cast<int>().sum() >= 2)
            bestMargin = bestMargin.max(margin);
    }
    const Eigen::ArrayXf votes = darker.col(2) * (1 + 5 * (-distance).exp());
    return (bestMargin > 0).select(votes, 0).sum();
}

cv::Mat1f voteInPlane(const std::vector<PaletteEntry>& palette, const Candidates& rows, const Candidates& columns)
{
    cv::Mat1f votes(rows.count, columns.count);
    Eigen::ArrayX3f darker(palette.size(), 3);
    for (int row = 0; row < rows.count; ++row)
        for (int column = 0; column < columns.count; ++column)
        {
            int count = 0;
            for (const PaletteEntry& entry : palette)
            {
                const float rowOffset = rows[row] - entry.colour[rows.channel];
                const float columnOffset = columns[column] - entry.colour[columns.channel];
                if (rowOffset > 0 && columnOffset > 0)
                    darker.row(count++) << rowOffset, columnOffset, entry.share;
            }
            votes(row, column) = countVotes(darker.topRows(count));
        }
    return votes;
}

} // namespace

std::optional<cv::Vec3f> estimateAirlight(const cv::Mat3b& bgr)
{
    const std::vector<PaletteEntry> palette = findPalette(bgr, paletteSize);
    const cv::Mat1f redGreen = voteInPlane(palette, red, green), greenBlue = voteInPlane(palette, green, blue),
                    redBlue = voteInPlane(palette, red, blue);
    std::optional<cv::Vec3f> airlight;
    float bestVote = 0;
    for (int b = 0; b < blue.count; ++b) // the order settles ties: lowest blue, then green, then red
        for (int g = 0; g < green.count; ++g)
            for (int r = 0; r < red.count; ++r)
            {
                const float vote = redGreen(r, g) * greenBlue(g, b) * redBlue(r, b);
                if (vote > bestVote)
                {
                    bestVote = vote;
                    airlight = cv::Vec3f(blue[b], green[g], red[r]);
                }
            }
    return airlight;
}

} // namespace operators
