// Lanczos finds the subspace, in 32 bit if it may. Subspace iteration in 64 bit then removes the
// noise of that, and tells the signs (Zhou et al., J. Comput. Phys. 219 (2006) 172).
#include "eigen/eigenpairs.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "eigen/dense.h"
#include "eigen/lanczos.h"

// Tighter tolerances need Lanczos in 64 bit.
static const double TIGHTEST_IN_32_BIT = 1e-9;

// A round of polishing lifts the highest wanted mode by cosh(RISE), and the lowest by at most about
// exp(MOST_RISE).
enum { MOST_ROUNDS = 30, FIRST_DEGREE = 15, LAST_DEGREE = 511 };
static const double RISE = 6, MOST_RISE = 18;

typedef struct {
    EigenSearch search;
    Eigenpairs *pairs;
    double *residuals;
    Spinor work, more;
} Polish;

int eigenpairs_least_dimension(int count) {
    return lanczos_size(count) + 1;
}

static void apply(Polish *polish, Spinor *out, const Spinor *in) {
    polish->search.problem->apply(polish->search.problem->context, out, in);
}

// The eigenvectors of Q within the span of the present ones.
static bool rayleigh_ritz(Polish *polish, Error *error) {
    Eigenpairs *pairs = polish->pairs;
    const int count = pairs->count;
    double complex *matrix = allocate((size_t)count * count, sizeof *matrix);
    for (int j = 0; j < count; j++) {
        vectors_orthonormalise(pairs->vectors, j, &pairs->vectors[j], NULL);
        apply(polish, &polish->work, &pairs->vectors[j]);
        vectors_overlaps(pairs->vectors, j + 1, &polish->work, matrix + (size_t)j * count);
    }
    const Comm *comm = polish->search.problem->space.domain->comm;
    const bool ok = dense_diagonalise(comm, count, matrix, pairs->values, error);
    if (ok)
        vectors_rotate(pairs->vectors, count, matrix, count);
    free(matrix);
    return ok;
}

static void find_residuals(Polish *polish) {
    Eigenpairs *pairs = polish->pairs;
    pairs->residual = 0;
    for (int i = 0; i < pairs->count; i++) {
        apply(polish, &polish->work, &pairs->vectors[i]);
        vectors_combine(&polish->work, 1, &pairs->vectors[i], 1,
                        &(double complex){-pairs->values[i]});
        polish->residuals[i] = vector_norm(&polish->work);
        pairs->residual = fmax(pairs->residual, polish->residuals[i]);
    }
}

// v^+ A v
static double level_of(const Polish *polish, int i) {
    const double value = polish->pairs->values[i];
    return polish->search.problem->apply_factor ? value * value + pow(polish->residuals[i], 2)
                                                : value;
}

// Q^2 cannot tell lambda from -lambda. If a vector's residual is due to that, Q + lambda removes
// it.
static void purify_sign(Polish *polish, int i) {
    Spinor *v = &polish->pairs->vectors[i];
    const double size = sqrt(level_of(polish, i));
    apply(polish, &polish->work, v);
    apply(polish, &polish->more, &polish->work);
    vectors_combine(&polish->more, 1, v, 1, &(double complex){-size * size});
    if (vector_norm(&polish->more) < size * polish->residuals[i] / 2)
        vectors_combine(v, copysign(size, polish->pairs->values[i]), &polish->work, 1,
                        &(double complex){1});
}

static Filter filter_for(const Polish *polish, int degree) {
    double lowest = INFINITY, highest = 0;
    for (int i = 0; i < polish->pairs->count; i++) {
        lowest = fmin(lowest, level_of(polish, i));
        highest = fmax(highest, level_of(polish, i));
    }
    const double top = polish->search.top;
    const double most = MOST_RISE / 2 * sqrt((top - highest) / (highest - lowest));
    return filter_rising((int)fmax(1, fmin(degree, most)) | 1, RISE, highest, top);
}

static bool improve(Polish *polish, int degree, Error *error) {
    const Filter filter = filter_for(polish, degree);
    for (int i = 0; i < polish->pairs->count; i++) {
        if (polish->residuals[i] <= polish->search.settings->tolerance / 2)
            continue;
        if (polish->search.problem->apply_factor)
            purify_sign(polish, i);
        if (!filter_apply(&polish->search, filter, &polish->work, &polish->pairs->vectors[i],
                          error))
            return false;
        spinor_swap(&polish->work, &polish->pairs->vectors[i]);
    }
    return true;
}

static bool run_rounds(Polish *polish, Error *error) {
    int degree = FIRST_DEGREE;
    for (int round = 0; rayleigh_ritz(polish, error); round++) {
        find_residuals(polish);
        if (polish->pairs->residual <= polish->search.settings->tolerance)
            return true;
        if (round == MOST_ROUNDS)
            return FAIL(
                error, STATUS_NUMERICAL,
                "their residual stays at %.1e; loosen the tolerance, or set precision = \"double\"",
                polish->pairs->residual);
        if (!improve(polish, degree, error))
            return false;
        degree = degree < LAST_DEGREE ? 2 * degree + 1 : degree;
    }
    return false;
}

static void sort_by_size(Eigenpairs *pairs) {
    for (int i = 1; i < pairs->count; i++) {
        for (int j = i; j > 0 && fabs(pairs->values[j]) < fabs(pairs->values[j - 1]); j--) {
            const double value = pairs->values[j];
            pairs->values[j] = pairs->values[j - 1];
            pairs->values[j - 1] = value;
            spinor_swap(&pairs->vectors[j], &pairs->vectors[j - 1]);
        }
    }
}

// It takes the most vectors at a restart.
static Spinor *rehearse_lanczos(EigenSearch *search, int bits) {
    const int count = search->settings->count, size = lanczos_size(count);
    Spinor *basis = vectors_create(search->problem->space, bits, size + 1);
    double complex *zeros = allocate((size_t)size * size, sizeof *zeros);
    vector_set_random(basis, 0);
    filter_apply(search, (Filter){1, -1, 1}, &basis[1], basis, &(Error){0});
    vectors_orthonormalise(basis, 1, &basis[1], NULL);
    vectors_rotate(basis, 1, zeros, lanczos_kept(count));
    for (int i = count; i <= size; i++)
        spinor_destroy(&basis[i]);
    free(zeros);
    return basis;
}

static Spinor *find_subspace(EigenSearch *search, Error *error) {
    const EigenSettings *settings = search->settings;
    const VectorSpace space = search->problem->space;
    Device *device = space.domain->device;
    const int bits =
        settings->precision == PRECISION_DOUBLE || settings->tolerance < TIGHTEST_IN_32_BIT ? 64
                                                                                            : 32;
    Spinor *rough = device_is_rehearsing(device) ? rehearse_lanczos(search, bits)
                                                 : lanczos_find(search, bits, error);
    if (!rough || bits == 64)
        return rough;
    device_trim(device);
    Spinor *vectors = vectors_create(space, 64, settings->count);
    for (int i = 0; i < settings->count; i++)
        vector_copy(&vectors[i], &rough[i]);
    vectors_destroy(rough, settings->count);
    device_trim(device);
    return vectors;
}

bool eigenpairs_find(Eigenpairs *found, const EigenProblem *problem, const EigenSettings *settings,
                     Error *error) {
    const size_t count = (size_t)settings->count;
    Polish polish = {{problem, settings}, found};
    *found = (Eigenpairs){settings->count, allocate(count, sizeof *found->values),
                          find_subspace(&polish.search, error)};
    if (!found->vectors)
        return false;
    polish.residuals = allocate(count, sizeof *polish.residuals);
    polish.work = vector_create(problem->space, 64);
    polish.more = vector_create(problem->space, 64);
    if (device_is_rehearsing(problem->space.domain->device))
        filter_apply(&polish.search, (Filter){1, -1, 1}, &polish.work, &polish.more, error);
    const bool ok = run_rounds(&polish, error);
    sort_by_size(found);
    found->norm = problem->apply_factor ? sqrt(polish.search.top) : polish.search.top;
    found->iterations = polish.search.iterations;
    spinor_destroy(&polish.work);
    spinor_destroy(&polish.more);
    free(polish.residuals);
    return ok;
}

void eigenpairs_destroy(Eigenpairs *pairs) {
    vectors_destroy(pairs->vectors, pairs->count);
    free(pairs->values);
    *pairs = (Eigenpairs){0};
}
