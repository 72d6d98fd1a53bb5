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

// T_(n + 1) = 2 y T_n - T_(n - 1)
static void recur(const EigenProblem *problem, Filter filter, Spinor *out, const Spinor *in) {
    const int bits = in->parity[ODD].layout.bits;
    VectorMap *apply = problem->apply_square ? problem->apply_square : problem->apply;
    Spinor product = vector_create(problem->space, bits),
           older = vector_create(problem->space, bits);
    vector_copy(out, in);
    for (int n = 0; n < filter.degree; n++) {
        const double factor = (n ? 2 : 1) / (filter.top - filter.cut);
        apply(problem->context, &product, out);
        vectors_combine(&older, n ? -1 : 0, (Spinor[]){product, *out}, 2,
                        (double complex[]){-2 * factor, (filter.top + filter.cut) * factor});
        spinor_swap(&older, out);
    }
    spinor_destroy(&product);
    spinor_destroy(&older);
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
