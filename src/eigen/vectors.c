#include "eigen/vectors.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "field/columns.h"
#include "field/sums.h"

enum { SUMMED_AT_ONCE = 4, COMBINED_AT_ONCE = 8, MOST_PASSES = 4 };

// NOLINTBEGIN(bugprone-macro-parentheses): it declares its variable
#define FOR_PARTS(parity, vector) \
    for (Subset parity = (vector)->parity[EVEN].buffer ? EVEN : ODD; parity <= ODD; parity++)
// NOLINTEND(bugprone-macro-parentheses)

double vector_space_dimension(const int size[4], bool is_open, int components, bool is_odd) {
    return (double)size[0] * size[1] * size[2] * (size[3] - 2 * is_open) * components /
           (1 + is_odd);
}

Spinor vector_create(VectorSpace space, int bits) {
    Spinor vector = {0};
    for (Subset parity = space.is_odd ? ODD : EVEN; parity <= ODD; parity++)
        vector.parity[parity] =
            field_create(space.domain, parity, (Layout){bits, 1, space.components});
    return vector;
}

Spinor *vectors_create(VectorSpace space, int bits, int count) {
    Spinor *vectors = allocate((size_t)count, sizeof *vectors);
    for (int i = 0; i < count; i++)
        vectors[i] = vector_create(space, bits);
    return vectors;
}

void vectors_destroy(Spinor *vectors, int count) {
    for (int i = 0; vectors && i < count; i++)
        spinor_destroy(&vectors[i]);
    free(vectors);
}

void vector_copy(Spinor *y, const Spinor *x) {
    FOR_PARTS (parity, y)
        field_copy(&y->parity[parity], &x->parity[parity]);
}

void vector_set_random(Spinor *y, int index) {
    FOR_PARTS (parity, y) {
        Field noise = field_in_precision(&y->parity[parity], 64);
        field_gaussian(&noise, stream_for((RandomStream){0}, RANDOM_EIGENVECTOR, index), 1);
        field_clear_boundaries(&noise);
        field_copy(&y->parity[parity], &noise);
        field_destroy(&noise);
    }
}

static Kernel kernel_for(const Field *field, const char *name) {
    return (Kernel){"eigen/vectors.cl", name,
                    .defines = {{"BITS", 64},
                                {"X_BITS", field->layout.bits},
                                {"COLUMNS", 1},
                                {"COMPONENTS", field->layout.components}}};
}

static Argument part_if_any(const Spinor *basis, int count, int index, Subset parity) {
    return ARG_BUFFER(index < count ? basis[index].parity[parity].buffer : NULL);
}

#define ARG_FOUR(basis, count, first, parity)                                                 \
    part_if_any(basis, count, first, parity), part_if_any(basis, count, (first) + 1, parity), \
        part_if_any(basis, count, (first) + 2, parity),                                       \
        part_if_any(basis, count, (first) + 3, parity)

void vectors_overlaps(const Spinor *basis, int count, const Spinor *w, double complex *overlaps) {
    const Field *odd = &w->parity[ODD];
    const Kernel kernel = kernel_for(odd, "overlaps");
    Sums sums = sums_create(odd->domain, odd->sites, 1);
    for (int k = 0; k < count; k++)
        overlaps[k] = 0;
    for (int first = 0; first < count; first += SUMMED_AT_ONCE) {
        FOR_PARTS (parity, w) {
            double complex some[SUMMED_AT_ONCE];
            LAUNCH(odd->domain->device, kernel, summing_range(odd->sites, 1),
                   ARG_BUFFER(sums.partials), ARG_FIELD(&w->parity[parity]),
                   ARG_FOUR(basis, count, first, parity), ARG_INT(odd->sites));
            sums_local(&sums, 2 * SUMMED_AT_ONCE, (double *)some);
            for (int k = 0; k < SUMMED_AT_ONCE && first + k < count; k++)
                overlaps[first + k] += some[k];
        }
    }
    sums_destroy(&sums);
    comm_sum(odd->domain->comm, (double *)overlaps, 2 * count);
}

double vector_norm(const Spinor *x) {
    double complex square = 0;
    vectors_overlaps(x, 1, x, &square);
    return sqrt(creal(square));
}

void vectors_combine(Spinor *y, double keep, const Spinor *basis, int count,
                     const double complex *weights) {
    const Field *odd = &y->parity[ODD];
    const Kernel kernel = kernel_for(odd, "combine");
    for (int first = 0; first == 0 || first < count; first += COMBINED_AT_ONCE) {
        double complex some[COMBINED_AT_ONCE] = {0};
        for (int k = 0; k < COMBINED_AT_ONCE && first + k < count; k++)
            some[k] = weights[first + k];
        FOR_PARTS (parity, y)
            LAUNCH(odd->domain->device, kernel, field_range(odd), ARG_UPDATED(&y->parity[parity]),
                   ARG_DOUBLE(first ? 1 : keep), ARG_VALUE(some),
                   ARG_FOUR(basis, count, first, parity), ARG_FOUR(basis, count, first + 4, parity),
                   ARG_INT(odd->sites));
    }
}

// Gram-Schmidt is repeated for as long as it removes much (Daniel et al., Math. Comp. 30 (1976)
// 772).
double vectors_orthonormalise(const Spinor *basis, int count, Spinor *w, double complex *overlaps) {
    double complex *parts = allocate((size_t)count + 1, sizeof *parts);
    double norm = 0, removed = 1;
    for (int pass = 0; pass < MOST_PASSES && removed > norm; pass++) {
        vectors_overlaps(basis, count, w, parts);
        removed = 0;
        for (int k = 0; k < count; k++) {
            removed = hypot(removed, cabs(parts[k]));
            if (overlaps)
                overlaps[k] += parts[k];
            parts[k] = -parts[k];
        }
        vectors_combine(w, 1, basis, count, parts);
        norm = vector_norm(w);
    }
    free(parts);
    norm = removed > norm ? 0 : norm;
    vectors_combine(w, norm == 0 ? 0 : 1 / norm, NULL, 0, NULL);
    return norm;
}

void vectors_rotate(Spinor *basis, int count, const double complex *weights, int kept) {
    const Field *odd = &basis->parity[ODD];
    const VectorSpace space = {odd->domain, odd->layout.components, !basis->parity[EVEN].buffer};
    Spinor *rotated = vectors_create(space, odd->layout.bits, kept);
    for (int i = 0; i < kept; i++)
        vectors_combine(&rotated[i], 0, basis, count, weights + (size_t)i * count);
    for (int i = 0; i < kept; i++)
        spinor_swap(&basis[i], &rotated[i]);
    vectors_destroy(rotated, kept);
}
