// Small steps on each pixel alone: a guide plane from a colour, the logistic curve, and the best of many classes.
#include "guidance_net.hpp"
#include "whole_pictures.hpp"

#include <cfloat>

namespace generators {
namespace {

class GuidePlane : public WholeGenerator<GuidePlane>
{
public:
    Input<Buffer<float, 3>> bgr{"bgr"};
    Input<Buffer<float, 2>> units{"units"};
    Input<Buffer<float, 1>> bias{"bias"};
    Input<float> leak{"leak"};
    Output<Buffer<float, 3>> plane{"plane"};

    void generate()
    {
        Func guide = guidanceNet({bgr(x, 2, y), bgr(x, 1, y), bgr(x, 0, y)}, 1, units, bias, leak, {x, y});
        plane(x, c, y) = guide(x, y);
        startAtOrigin(bgr, units, bias, plane);
        computeWhole(plane, 1);
    }
};

/// Clamps to 0..1, after the logistic curve if that is asked for. It may work in place.
class Squash : public WholeGenerator<Squash>
{
public:
    Input<Buffer<float, 3>> values{"values"};
    Input<bool> logistic{"logistic"};
    Output<Buffer<float, 3>> squashed{"squashed"};

    void generate()
    {
        const Expr value = values(x, c, y);
        squashed(x, c, y) = clamp(select(logistic, 1 / (1 + exp(-clamp(value, -80.0f, 80.0f))), value), 0.0f, 1.0f);
        startAtOrigin(values, squashed);
        computeWhole(squashed);
    }
};

/// Two planes, the greatest score and its class's label, going on from `before` unless `fresh`. It may work in place.
class BestClass : public WholeGenerator<BestClass>
{
public:
    Input<Buffer<float, 3>> scores{"scores"};
    Input<Buffer<float, 1>> labels{"labels"};
    Input<Buffer<float, 3>> before{"before"};
    Input<bool> fresh{"fresh"};
    Output<Buffer<float, 3>> best{"best"};

    void generate()
    {
        const RDom k(0, scores.dim(1).extent());
        Func running("running");
        running(x, y) = {select(fresh, -FLT_MAX, before(x, 0, y)), select(fresh, labels(0), before(x, 1, y))};
        running(x, y) = {max(running(x, y)[0], scores(x, k, y)),
                         select(scores(x, k, y) > running(x, y)[0], labels(k), running(x, y)[1])};
        best(x, c, y) = mux(c, Tuple(running(x, y)));
        startAtOrigin(scores, labels, before, best);
        computeWhole(best, 2);
        running.compute_at(best, x);
        if (!onGpu())
        {
            running.vectorize(x, natural_vector_size<float>(), TailStrategy::GuardWithIf);
            running.update().vectorize(x, natural_vector_size<float>(), TailStrategy::GuardWithIf);
        }
    }
};

} // namespace
} // namespace generators

HALIDE_REGISTER_GENERATOR(generators::GuidePlane, guide_plane)
HALIDE_REGISTER_GENERATOR(generators::Squash, squash)
HALIDE_REGISTER_GENERATOR(generators::BestClass, best_class)
