#include "eigen/lanczos.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "eigen/dense.h"

// A filter only saves orthogonalisations. One that rises by cosh r takes sqrt(r / (2 tanh(r / 2)))
// times the products of plain Lanczos, so it is flat, but it must lift the wanted modes clear of
// the bulk.
enum { HIGHEST_DEGREE = 95, SCOUTING = 8 };
static const double RISE = 1.2, LEAST_LIFT = 1.1, ISOLATED = 1e-3;

// Estimated residuals are to fall to this share of the tolerance. The first unwanted mode only has
// to show that none is missing: it may stop at this share of its distance from the wanted ones.
static const double MARGIN = 0.1, ROUGH = 0.1;

// Ritz values that are so near count as equal.
static const double DEGENERATE = 1e-6;

typedef struct {
    EigenSearch *search;
    Filter filter;
    int count, size, known;   // the last counts the basis vectors whose products are known
    Spinor *basis;            // one more than `size`
    double complex *matrix;   // the filter in that basis, and after a cycle the Ritz vectors
    double complex *column;   // the next one of that matrix, above its diagonal
    double *values, coupling; // the Ritz values, falling; the norm of the last remainder
} Lanczos;

static void clear_column(Lanczos *lanczos) {
    memset(lanczos->column, 0, (size_t)lanczos->size * sizeof *lanczos->column);
}

static void draw_next(Lanczos *lanczos) {
    Spinor *next = &lanczos->basis[lanczos->known];
    vector_set_random(next, lanczos->search->random_vectors++);
    vectors_orthonormalise(lanczos->basis, lanczos->known, next, NULL);
    clear_column(lanczos);
}

static void begin(Lanczos *lanczos, Filter filter) {
    lanczos->filter = filter;
    lanczos->known = 0;
    draw_next(lanczos);
}

// Nearly all of a product lies along the last two vectors. Without that, one pass over the rest
// will do.
static void remove_last_two(const Lanczos *lanczos, Spinor *next, double complex *column) {
    const int first = lanczos->known > 1 ? lanczos->known - 2 : 0, count = lanczos->known - first;
    vectors_overlaps(lanczos->basis + first, count, next, column + first);
    vectors_combine(next, 1, lanczos->basis + first, count,
                    (double complex[]){-column[first], -column[lanczos->known - 1]});
}

// The matrix is minus the filter, so that LAPACK sorts the wanted ones first. It has only the
// entries of exact arithmetic, or else their rounding would keep the estimated residuals up.
static bool extend(Lanczos *lanczos, Error *error) {
    const int j = lanczos->known++;
    double complex *column = lanczos->matrix + (size_t)j * lanczos->size;
    Spinor *next = &lanczos->basis[j + 1];
    if (!filter_apply(lanczos->search, lanczos->filter, next, &lanczos->basis[j], error))
        return false;
    remove_last_two(lanczos, next, column);
    lanczos->coupling = vectors_orthonormalise(lanczos->basis, j + 1, next, column);
    column[j] = -creal(column[j]);
    memcpy(column, lanczos->column, (size_t)j * sizeof *column);
    clear_column(lanczos);
    lanczos->column[j] = -lanczos->coupling;
    if (lanczos->coupling == 0)
        draw_next(lanczos);
    return true;
}

static bool run_cycle(Lanczos *lanczos, Error *error) {
    const int size = lanczos->size;
    memset(lanczos->matrix, 0, (size_t)size * size * sizeof *lanczos->matrix);
    for (int i = 0; i < lanczos->known; i++)
        lanczos->matrix[i * size + i] = -lanczos->values[i];
    while (lanczos->known < size)
        if (!extend(lanczos, error))
            return false;
    const Comm *comm = lanczos->search->problem->space.domain->comm;
    if (!dense_diagonalise(comm, size, lanczos->matrix, lanczos->values, error))
        return false;
    for (int i = 0; i < size; i++)
        lanczos->values[i] = -lanczos->values[i];
    return true;
}

static double residual_of(const Lanczos *lanczos, int i) {
    return lanczos->coupling * cabs(lanczos->matrix[(i + 1) * lanczos->size - 1]);
}

static void restart(Lanczos *lanczos, int kept) {
    vectors_rotate(lanczos->basis, lanczos->size, lanczos->matrix, kept);
    spinor_swap(&lanczos->basis[kept], &lanczos->basis[lanczos->size]);
    lanczos->known = kept;
    clear_column(lanczos);
    for (int i = 0; i < kept; i++)
        lanczos->column[i] =
            -lanczos->coupling * conj(lanczos->matrix[(i + 1) * lanczos->size - 1]);
}

// A first cycle on -A itself finds the ends of the spectrum.
static bool find_ends(Lanczos *lanczos, double *bottom, Error *error) {
    const int last = lanczos->size - 1;
    begin(lanczos, (Filter){1, -1, 1});
    if (!run_cycle(lanczos, error))
        return false;
    *bottom = -lanczos->values[0];
    lanczos->search->top = 1.02 * (residual_of(lanczos, last) - lanczos->values[last]);
    return true;
}

static bool try_degree(Lanczos *lanczos, int degree, double *bottom, Error *error) {
    begin(lanczos, filter_rising(degree, RISE, *bottom, lanczos->search->top));
    if (!run_cycle(lanczos, error))
        return false;
    *bottom = fmin(*bottom, filter_preimage(lanczos->filter, lanczos->values[0]));
    return true;
}

// Ritz values spread over the filter's whole range, and gather at its top only by restarts. So the
// count of lifted modes is known only once the lowest of them stands alone.
static bool may_lift_more(const Lanczos *lanczos) {
    int lifted = 0;
    while (lifted <= lanczos->count && lanczos->values[lifted] > LEAST_LIFT)
        lifted++;
    return lifted && lifted <= lanczos->count && residual_of(lanczos, lifted - 1) > ISOLATED;
}

static bool run_next_cycle(Lanczos *lanczos, Error *error) {
    restart(lanczos, lanczos_kept(lanczos->count));
    return run_cycle(lanczos, error);
}

// It starts from a degree that suits four dimensions, and halves that while too few modes are
// lifted. A high one needs a better bottom than the first cycle's.
static bool choose_filter(Lanczos *lanczos, Error *error) {
    const VectorSpace space = lanczos->search->problem->space;
    const double modes = (double)space.domain->lattice.volume * space.components / lanczos->count;
    int degree = (int)fmin(HIGHEST_DEGREE, pow(modes, 0.3)) | 1;
    double bottom = 0;
    if (!find_ends(lanczos, &bottom, error) ||
        (degree > 2 * SCOUTING && !try_degree(lanczos, degree / SCOUTING | 1, &bottom, error)))
        return false;
    for (; try_degree(lanczos, degree, &bottom, error); degree = degree / 2 | 1) {
        while (degree > 1 && may_lift_more(lanczos))
            if (!run_next_cycle(lanczos, error))
                return false;
        if (degree == 1 || lanczos->values[lanczos->count] > LEAST_LIFT)
            return true;
    }
    return false;
}

// Among the first so many Ritz values.
static bool has_repeats(const Lanczos *lanczos, int count) {
    for (int i = 1; i < count; i++)
        if (lanczos->values[i - 1] - lanczos->values[i] < DEGENERATE)
            return true;
    return false;
}

// The wanted mode down to which a missing copy must show. A symmetry repeats the lowest ones too,
// so without any repeats the lower half will do.
static int last_to_check(const Lanczos *lanczos) {
    return (lanczos->count - 1) / (has_repeats(lanczos, lanczos->count) ? 1 : 2);
}

// In 32 bit, rounding splits a degenerate level, and to resolve that would take for ever.
static bool has_converged(const Lanczos *lanczos) {
    const int count = lanczos->count;
    const bool is_split =
        lanczos->basis->parity[ODD].layout.bits < 64 && has_repeats(lanczos, count + 1);
    const double goal = fmax(MARGIN * lanczos->search->settings->tolerance, is_split * DEGENERATE);
    for (int i = 0; i < count; i++)
        if (residual_of(lanczos, i) > goal)
            return false;
    return residual_of(lanczos, count) <=
           fmax(goal, ROUGH * (lanczos->values[last_to_check(lanczos)] - lanczos->values[count]));
}

// Gives the sum of the wanted Ritz values.
static bool converge(Lanczos *lanczos, double *sum, Error *error) {
    while (!has_converged(lanczos))
        if (!run_next_cycle(lanczos, error))
            return false;
    *sum = 0;
    for (int i = 0; i < lanczos->count; i++)
        *sum += lanczos->values[i];
    restart(lanczos, lanczos->count);
    return true;
}

// A Krylov space has only one vector of a degenerate eigenvalue. So new random vectors follow,
// until one of them finds nothing lower.
static bool complete(Lanczos *lanczos, Error *error) {
    const double telling = fmax(DEGENERATE, MARGIN * lanczos->search->settings->tolerance);
    double sum = 0, before = -INFINITY;
    bool ok = converge(lanczos, &sum, error);
    while (ok && sum > before + telling) {
        before = sum;
        draw_next(lanczos);
        ok = run_cycle(lanczos, error) && converge(lanczos, &sum, error);
    }
    return ok;
}

Spinor *lanczos_find(EigenSearch *search, int bits, Error *error) {
    const int count = search->settings->count, size = lanczos_size(count);
    Lanczos lanczos = {.search = search,
                       .count = count,
                       .size = size,
                       .basis = vectors_create(search->problem->space, bits, size + 1),
                       .matrix = allocate((size_t)size * size, sizeof *lanczos.matrix),
                       .column = allocate((size_t)size, sizeof *lanczos.column),
                       .values = allocate((size_t)size, sizeof *lanczos.values)};
    const bool ok = choose_filter(&lanczos, error) && complete(&lanczos, error);
    for (int i = ok ? count : 0; i <= size; i++)
        spinor_destroy(&lanczos.basis[i]);
    free(lanczos.matrix);
    free(lanczos.column);
    free(lanczos.values);
    if (!ok)
        free(lanczos.basis);
    return ok ? lanczos.basis : NULL;
}
