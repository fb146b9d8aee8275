// Between the caller's interleaved pixels and the planar scratch rows that the other kernels work on.
#include "buffers.hpp"

namespace generators {
namespace {

/// Vectorises planar pixels and the given interleaved layouts, each a pixel stride and the number of channels used.
template <typename Pixels>
void scheduleLayouts(Func output, Pixels& pixels, const std::vector<std::pair<int, int>>& layouts, int vector)
{
    const Var x = output.args()[0], c = output.args()[1];
    pixels.dim(0).set_stride(Expr());
    const auto hasStride = [&](int stride) {
        return pixels.dim(0).stride() == stride && pixels.dim(0).extent() >= vector;
    };
    output.specialize(hasStride(1)).vectorize(x, vector, TailStrategy::ShiftInwards);
    for (const auto& [stride, channels] : layouts)
        output.specialize(hasStride(stride) && pixels.dim(1).stride() == 1 && pixels.dim(1).extent() == channels)
            .vectorize(x, vector, TailStrategy::ShiftInwards)
            .reorder(c, x)
            .unroll(c);
}

/// planes = (pixels - centre) * scale, with a centre per channel. Dimensions are (x, channel, y).
class Unpack : public Generator<Unpack>
{
public:
    GeneratorParam<bool> markersToNan{"markers_to_nan", false};

    Input<Buffer<void, 3>> pixels{"pixels"};
    Input<Buffer<float, 1>> centre{"centre"};
    Input<double> scale{"scale"};
    Output<Buffer<void, 3>> planes{"planes"};

    void generate()
    {
        const Type real = planes.type();
        const Expr value = (toReal(real, pixels(x, c, y)) - cast(real, centre(c))) * cast(real, scale);
        planes(x, c, y) = markersToNan ? selectOrNan(isValidSample(pixels(x, c, y)), value) : value;
    }

    void schedule()
    {
        startAtOrigin(pixels, centre, planes);
        planes.dim(0).set_extent(pixels.dim(0).extent()).dim(1).set_extent(pixels.dim(1).extent());
        scheduleLayouts(planes, pixels, {{3, 3}, {4, 3}, {4, 4}}, natural_vector_size<float>());
    }

private:
    Var x{"x"}, c{"c"}, y{"y"};
};

/// The reverse, from float planes, with rounding and saturation.
class Pack : public Generator<Pack>
{
public:
    Input<Buffer<float, 3>> planes{"planes"};
    Output<Buffer<void, 3>> pixels{"pixels"};

    void generate() { pixels(x, c, y) = toSample(pixels.type(), planes(x, c, y)); }

    void schedule()
    {
        startAtOrigin(planes, pixels);
        scheduleLayouts(pixels, pixels, {{2, 2}, {3, 3}, {4, 4}}, natural_vector_size<float>());
    }

private:
    Var x{"x"}, c{"c"}, y{"y"};
};

} // namespace
} // namespace generators

HALIDE_REGISTER_GENERATOR(generators::Unpack, unpack)
HALIDE_REGISTER_GENERATOR_ALIAS(unpack_valid, unpack, {{"markers_to_nan", "true"}})
HALIDE_REGISTER_GENERATOR(generators::Pack, pack)
