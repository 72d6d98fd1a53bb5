#include "solver/spectrum.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "field/linear.h"

// Lanczos ends where CG on the same vector would reach this residual. CG cannot get there while
// an eigenvalue far below the lowest found is still hidden.
static const double RESIDUAL = 1e-7;

// A row of the tridiagonal matrix: its diagonal entry, and the square of the one to its left.
typedef struct {
    double diagonal, left2;
} Row;

// By Sturm's sequence.
static int eigenvalues_below(const Row *rows, int count, double x) {
    int below = 0;
    double pivot = 1;
    for (int i = 0; i < count; i++) {
        pivot = rows[i].diagonal - x - rows[i].left2 / pivot;
        below += pivot < 0;
    }
    return below;
}

static double eigenvalue(const Row *rows, int count, int index) {
    double low = 0, high = 0; // the matrix is positive, so its trace is a bound
    for (int i = 0; i < count; i++)
        high += rows[i].diagonal;
    for (int halving = 0; halving < 80; halving++) {
        const double middle = (low + high) / 2;
        *(eigenvalues_below(rows, count, middle) > index ? &high : &low) = middle;
    }
    return high;
}

typedef struct {
    Field previous, current, halfway, next;
    double coupling; // between the first two
} Lanczos;

static Row lanczos_step(Lanczos *l, const Operator *m) {
    operator_apply_normal(m, &l->next, &l->halfway, &l->current);
    const Row row = {field_total_norm2(&l->halfway), l->coupling * l->coupling};
    field_axpy(&l->next, -row.diagonal, &l->current);
    field_axpy(&l->next, -l->coupling, &l->previous);
    l->coupling = sqrt(field_total_norm2(&l->next));
    const Field spare = l->previous;
    l->previous = l->current;
    l->current = spare;
    field_axpby(&l->current, all_columns(1 / l->coupling), &l->next, all_columns(0));
    return row;
}

bool spectrum_estimate(Spectrum *spectrum, const Operator *m, const Field *noise,
                       int max_iterations, Error *error) {
    Lanczos l = {field_like(noise), field_like(noise), field_like(noise), field_like(noise)};
    field_zero(&l.previous);
    field_axpby(&l.current, all_columns(1 / sqrt(field_total_norm2(noise))), noise, all_columns(0));
    Row *rows = NULL;
    int count = 0;
    double residual = 1;
    bool may_go_on = true;
    for (double pivot = 1; may_go_on && residual > RESIDUAL && count < max_iterations; count++) {
        rows = reallocate(rows, (size_t)count + 1, sizeof *rows);
        rows[count] = lanczos_step(&l, m);
        pivot = rows[count].diagonal - rows[count].left2 / pivot;
        residual *= fabs(l.coupling / pivot);
        may_go_on = pause_allows_more(noise->domain->pause, error);
    }
    *spectrum = (Spectrum){eigenvalue(rows, count, 0), eigenvalue(rows, count, count - 1)};
    free(rows);
    field_destroy(&l.previous);
    field_destroy(&l.current);
    field_destroy(&l.halfway);
    field_destroy(&l.next);
    if (!may_go_on)
        return false;
    return residual <= RESIDUAL ||
           FAIL(error, STATUS_NUMERICAL,
                "the estimate of the spectrum did not converge in %d iterations", count);
}

bool spectrum_of_cg(Spectrum *spectrum, const CgStep *steps, int count) {
    Row *rows = allocate((size_t)count + 1, sizeof *rows);
    double residual2 = 1;
    for (int i = 0; i < count; i++) {
        const double beta = i ? steps[i].beta : 0, before = i ? steps[i - 1].alpha : 1;
        rows[i] = (Row){1 / steps[i].alpha + beta / before, beta / (before * before)};
        residual2 *= i ? beta : 1;
    }
    *spectrum = (Spectrum){eigenvalue(rows, count, 0), eigenvalue(rows, count, count - 1)};
    free(rows);
    return residual2 > 0 && residual2 <= RESIDUAL * RESIDUAL;
}
