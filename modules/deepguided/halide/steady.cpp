// Steadying the small picture of a video, from which all coefficients follow.
#include "band_model.hpp"
#include "whole_pictures.hpp"

namespace generators {
namespace {

/// Moves the planes towards those of the frames before, except where a colour has changed by more than noise can.
class SteadyPlanes : public WholeGenerator<SteadyPlanes>
{
public:
    Input<Buffer<float, 3>> now{"now"}, before{"before"};
    Input<int> colours{"colours"}; // the planes that are looked at
    Input<float> noise{"noise"};   // the deviation of now - before in a still scene
    Input<float> memory{"memory"}; // in frames
    Output<Buffer<float, 3>> stillness{"stillness"}, steady{"steady"};

    void generate()
    {
        Func change("change");
        const Expr column = columnWithin(now, x), row = rowWithin(now, y);
        change(x, c, y) = now(column, c, row) - before(column, c, row);
        // The mean of nine has a third of the noise, and so shows fainter movement. Both limits are three deviations.
        const RDom colour(0, colours);
        Expr around = 0.0f;
        for (int i = 0; i < 9; ++i)
            around += change(x + i % 3 - 1, colour, y + i / 3 - 1);
        const Expr movement = maximum(max(abs(change(x, colour, y)) / 3, abs(around) / 9)) / noise;
        stillness(x, c, y) = clamp(3 - 2 * movement, 0.0f, 1.0f);
        // A true mean would lose its noise within a few frames of a cut or a movement, and nets that go by the grain
        // would visibly change their look. A constant weight lets it fade slowly.
        steady(x, c, y) = now(x, c, y) - (1 - 1 / memory) * stillness(x, 0, y) * change(x, c, y);

        startAtOrigin(now, before, stillness, steady);
        computeWhole(change);
        computeWhole(stillness, 1);
        computeWhole(steady);
    }
};

/// Shifts a band model's offsets so that the frame's own thumbnail gives what the steady one would. Works in place.
class SteadyOffsets : public WholeGenerator<SteadyOffsets>
{
public:
    Input<Buffer<float, 3>> planes{"planes"}, now{"now"}, steady{"steady"};
    Input<float> white{"white"};
    Output<Buffer<float, 3>> offsets{"offsets"};

    void generate()
    {
        Vector model = vectorOf(bandModelPlanes, [&](int i) { return planes(x, i, y); });
        std::fill_n(model.begin() + offset, 3, 0.0f); // they cancel, and are about to be overwritten
        const auto result = [&](const Input<Buffer<float, 3>>& bgr) {
            return mux(c, applyBandModel(model, vectorOf(3, [&](int i) { return bgr(x, 2 - i, y) * white; })));
        };
        offsets(x, c, y) = planes(x, offset + c, y) + result(steady) - result(now);
        startAtOrigin(planes, now, steady, offsets);
        computeWhole(offsets, 3);
    }
};

} // namespace
} // namespace generators

HALIDE_REGISTER_GENERATOR(generators::SteadyPlanes, steady_planes)
HALIDE_REGISTER_GENERATOR(generators::SteadyOffsets, steady_offsets)
