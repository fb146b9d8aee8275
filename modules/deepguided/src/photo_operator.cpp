#include "photo_operator.hpp"

namespace cv::deepguided {

void runFullSizePass(const View& coefficients, Alignment alignment, const View& src, const View& dst,
                     const std::function<PassKernel()>& makeKernel)
{
    const auto open = [&](Rect) { return [&](int y) { return twoRows(coefficients, y); }; };
    forEachEnlarged({coefficients.size(), 1, open}, src.size(), alignment, [&]() -> RowsTask {
        return [&, kernel = makeKernel(), spare = Mat()](const EnlargedRows& rows) mutable {
            const int whole = rows.area.width / enlargedBlock * enlargedBlock;
            if (whole > 0)
            {
                const EnlargedRows blocks = rows.columns(0, whole);
                kernel(blocks, src.crop(blocks.area), dst.crop(blocks.area));
            }
            if (whole < rows.area.width) // the last few columns go through a spare block
            {
                const EnlargedRows rest = rows.columns(whole, rows.area.width - whole);
                if (spare.empty())
                    spare = Mat::zeros(enlargedHeight, enlargedBlock, src.type());
                const Mat block = spare.rowRange(0, rest.area.height), used = block.colRange(0, rest.area.width);
                matOf(src.crop(rest.area)).copyTo(used);
                kernel(rest, View(block), View(block));
                used.copyTo(matOf(dst.crop(rest.area)));
            }
        };
    });
}

} // namespace cv::deepguided
