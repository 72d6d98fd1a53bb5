#include "eigen/filter.h"

#include <math.h>

#include "base/progress.h"

Filter filter_rising(int degree, double rise, double at, double top) {
    return (Filter){degree, at + (top - at) * pow(tanh(rise / (2 * degree)), 2), top};
}

double filter_preimage(Filter filter, double value) {
    const double y = cosh(acosh(fmax(1, value)) / filter.degree);
    return (filter.top + filter.cut - y * (filter.top - filter.cut)) / 2;
}

// A is the product of two factors. For a positive Q, those are Q and 1.
static void apply_factor(const EigenProblem *problem, Spinor *out, const Spinor *in,
                         Adjoint adjoint, Recurrence step) {
    if (problem->apply_factor) {
        problem->apply_factor(problem->context, out, in, adjoint, step);
    } else if (adjoint == PLAIN) {
        problem->apply(problem->context, out, in);
        vectors_combine(out, step.weight, step.other, 1, &(double complex){step.keep});
    } else {
        vectors_combine(out, 0, (Spinor[]){*in, *step.other}, 2,
                        (double complex[]){step.weight, step.keep});
    }
}

// With y = y0 - c D^+ D and g_n = T_(n + 1)(y0) / T_n(y0), T_(n + 1) = 2 y T_n - T_(n - 1) becomes
//   q_n = q_(n - 1) / g_(n - 1) - 2 c D T_n,   T_(n + 1) = g_n T_n + D^+ q_n.
// Each of the two takes one pass over the vectors.
static void recur(const EigenProblem *problem, Filter filter, Spinor *out, const Spinor *in) {
    const int bits = in->parity[ODD].layout.bits;
    const double c = 2 / (filter.top - filter.cut), y0 = c * (filter.top + filter.cut) / 2;
    Spinor q = vector_create(problem->space, bits), next = vector_create(problem->space, bits);
    apply_factor(problem, &q, in, PLAIN, (Recurrence){(float)-c, 0, in});
    apply_factor(problem, out, &q, ADJOINT, (Recurrence){1, (float)y0, in});
    double g = y0;
    for (int n = 1; n < filter.degree; n++) {
        apply_factor(problem, &next, out, PLAIN, (Recurrence){(float)(-2 * c), (float)(1 / g), &q});
        spinor_swap(&next, &q);
        g = 2 * y0 - 1 / g;
        apply_factor(problem, &next, &q, ADJOINT, (Recurrence){1, (float)g, out});
        spinor_swap(&next, out);
    }
    spinor_destroy(&q);
    spinor_destroy(&next);
}

bool filter_apply(EigenSearch *search, Filter filter, Spinor *out, const Spinor *in, Error *error) {
    const Domain *domain = search->problem->space.domain;
    if (search->iterations > search->settings->max_iterations - filter.degree)
        return FAIL(error, STATUS_NUMERICAL, "they have not converged within %d iterations",
                    search->settings->max_iterations);
    search->iterations += filter.degree;
    recur(search->problem, filter, out, in);
    progress_heartbeat(device_log(domain->device), "eigenvalues, after %d iterations",
                       search->iterations);
    return pause_allows_more(domain->pause, error);
}
