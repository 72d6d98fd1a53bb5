#include "fermion/determinant_ratio.h"

#include <math.h>

static bool solve_counted(Sample *sample, const Dirac *dirac, LinearSystem system, Error *error) {
    SolveReport report = {0};
    system.settings = sample->solver;
    const bool ok = dirac_solve_schur(dirac, system, &report, error);
    sample->iterations += report.iterations[0];
    return ok;
}

// y = (X + shift^2)^-1 eta
static bool solve_normal(Sample *sample, const Dirac *dirac, double shift, Field *y, Error *error) {
    const Dirac shifted = dirac_shifted(dirac, shift);
    Field x = field_like(y);
    const bool ok = solve_counted(sample, &shifted, (LinearSystem){&x, sample->eta, .y = y}, error);
    field_destroy(&x);
    return ok;
}

// With a = low^2 and b = high^2, the inverse of the ratio's matrix, less 1, is
//   (b - a) / (2 b - a) [a (b - a) (X + a)^-2 + 2 b^2 (X + a)^-1 (X + 2 b)^-1].
bool exponent_of_regulator(Sample *sample, const Dirac *dirac, double low, double high,
                           double complex *exponent, Error *error) {
    const double a = low * low, b = high * high;
    Field light = field_like(sample->eta), heavy = field_like(sample->eta);
    const bool ok = solve_normal(sample, dirac, low, &light, error) &&
                    solve_normal(sample, dirac, M_SQRT2 * high, &heavy, error);
    if (ok)
        *exponent =
            (b - a) / (2 * b - a) *
            (a * (b - a) * field_total_norm2(&light) + 2 * b * b * field_real_dot(&light, &heavy));
    field_destroy(&light);
    field_destroy(&heavy);
    return ok;
}

// change = (M_to^-1 M_from - 1) eta. Solving for the small difference keeps its digits.
static bool find_change(Sample *sample, const Dirac *from, const Dirac *to, Field *change,
                        Error *error) {
    const Operator before = dirac_schur(from), after = dirac_schur(to);
    Field source = field_like(change);
    operator_apply(&before, &source, sample->eta, PLAIN);
    operator_apply(&after, change, sample->eta, PLAIN);
    field_axpy(&source, -1, change);
    const bool ok = solve_counted(sample, to, (LinearSystem){change, &source}, error);
    field_destroy(&source);
    return ok;
}

bool exponent_of_pair(Sample *sample, const Dirac *from, const Dirac *to, double complex *exponent,
                      Error *error) {
    Field change = field_like(sample->eta);
    const bool ok = find_change(sample, from, to, &change, error);
    *exponent = 2 * field_real_dot(sample->eta, &change) + field_total_norm2(&change);
    field_destroy(&change);
    return ok;
}

bool exponent_of_flavour(Sample *sample, const Dirac *from, const Dirac *to,
                         double complex *exponent, Error *error) {
    Field change = field_like(sample->eta);
    const bool ok = find_change(sample, from, to, &change, error);
    field_dot(sample->eta, &change, exponent);
    field_destroy(&change);
    return ok;
}
