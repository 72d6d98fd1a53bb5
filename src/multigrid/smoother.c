#include "multigrid/smoother.h"

#include <math.h>

#include "field/linear.h"

enum { POWER_STEPS = 8, TRIAL_STEPS = 8, MOST_HALVINGS = 3, MOST_ROOTS = 16 };

// A step, times the largest eigenvalue of M. On the finest level M has a spectrum like an ellipse,
// on whose flanks real steps of this size would let modes grow.
static const double FINE_STEP = 1.4, FINE_ANGLE = 0.5, COARSE_STEP = 1.2;

// The rim of a light Wilson quark's spectrum, in units of its radius. Roots lie on it up to an
// angle from the far end, much as those of GMRES's polynomial do, and leave the rest to the coarse
// level.
static const double RIM_CENTRE = 0.43, RIM_LENGTH = 0.53, RIM_HEIGHT = 0.42, RIM_ANGLE = 2.3;

static void take_step(const Operator *m, Field *x, const Field *b, float complex step) {
    Field next = field_like(x);
    operator_apply_fused(m, &next, x, PLAIN,
                         (FusedReduction){.kind = FUSED_RELAX, .other = b, .relaxation = step});
    field_swap(x, &next);
    field_destroy(&next);
}

// Conjugate pairs come from both ends in turn, so that no mode grows much on the way.
static double complex root_on_rim(int index, int count) {
    const int pairs = count / 2, pair = index / 2,
              place = pair % 2 ? pair / 2 : pairs - 1 - pair / 2;
    const double angle = pair == pairs ? 0 : RIM_ANGLE * (2 * place + 1 + count % 2) / count;
    return RIM_CENTRE + RIM_LENGTH * cos(angle) + (index % 2 ? -I : I) * RIM_HEIGHT * sin(angle);
}

void smoother_apply(Smoother smoother, const Operator *m, Field *x, const Field *b, int steps) {
    const int rounds = (steps + MOST_ROOTS - 1) / MOST_ROOTS;
    for (int round = 0; round < rounds; round++) {
        const int count = (steps + round) / rounds;
        for (int i = 0; i < count; i++) {
            const float complex plain = i % 2 ? conjf(smoother.step) : smoother.step;
            take_step(m, x, b,
                      smoother.radius > 0
                          ? (float complex)(1 / (smoother.radius * root_on_rim(i, count)))
                          : plain);
        }
    }
}

void smoother_filter(Smoother smoother, const Operator *m, Field *x, int steps) {
    smoother_apply((Smoother){smoother.step}, m, x, NULL, steps);
}

// By the power method.
static double largest_eigenvalue(const Operator *m, const Field *noise) {
    Field x = field_like(noise), image = field_like(noise);
    field_copy(&x, noise);
    operator_apply(m, &image, &x, PLAIN);
    for (int i = 1; i < POWER_STEPS; i++) {
        field_swap(&x, &image);
        operator_apply(m, &image, &x, PLAIN);
    }
    const double largest = sqrt(field_total_norm2(&image) / field_total_norm2(&x));
    field_destroy(&image);
    field_destroy(&x);
    return largest;
}

// The squared norm of the noise after one trial. It is infinite if a second trial raises it.
static double try_smoother(Smoother smoother, const Operator *m, const Field *noise, int bits) {
    Field x = field_in_precision(noise, bits);
    field_copy(&x, noise);
    smoother_apply(smoother, m, &x, NULL, TRIAL_STEPS);
    const double halfway = field_total_norm2(&x);
    smoother_apply(smoother, m, &x, NULL, TRIAL_STEPS);
    const bool diverges = field_total_norm2(&x) > halfway;
    field_destroy(&x);
    return diverges ? INFINITY : halfway;
}

// Other spectra, such as that of a huge twisted mass, need smaller steps.
Smoother smoother_fit(const Operator *m, const Field *noise, int bits, bool is_coarse) {
    const double radius = largest_eigenvalue(m, noise);
    Smoother plain = {
        (float complex)((is_coarse ? COARSE_STEP : FINE_STEP * cexp(I * FINE_ANGLE)) / radius)};
    double rest = INFINITY;
    for (int i = 0; i < MOST_HALVINGS && isinf(rest = try_smoother(plain, m, noise, bits)); i++)
        plain.step /= 2;
    const Smoother on_rim = {plain.step, (float)radius};
    return !is_coarse && try_smoother(on_rim, m, noise, bits) < rest ? on_rim : plain;
}
