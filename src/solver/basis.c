#include "solver/basis.h"

#include <sys/param.h>

#include "field/linear.h"
#include "field/sums.h"
#include "solver/weights.h"

enum { AT_ONCE = 4, MAX_LAUNCHES = MAX_BASIS / AT_ONCE };

// Enough to fill a GPU. More would only leave more partial sums for the host to wait for.
enum { MOST_GROUPS = 1056 };

static int items_for(const Field *y) {
    return MIN(y->sites, MOST_GROUPS / y->layout.columns * GROUP);
}

static Kernel basis_kernel(const Field *out, const Field *basis, const char *name) {
    Layout layout = out->layout;
    layout.bits = 32;
    Kernel kernel = layout_kernel(layout, "solver/basis.cl", name);
    kernel_define(&kernel, "X_BITS", basis->layout.bits);
    kernel_define(&kernel, "Y_BITS", out->layout.bits);
    return kernel;
}

static const Buffer *buffer_at(const Field *basis, int count, int j) {
    return j < count ? basis[j].buffer : NULL;
}

#define ARG_BASIS(basis, count, first)                                                            \
    ARG_BUFFER(buffer_at(basis, count, first)), ARG_BUFFER(buffer_at(basis, count, (first) + 1)), \
        ARG_BUFFER(buffer_at(basis, count, (first) + 2)),                                         \
        ARG_BUFFER(buffer_at(basis, count, (first) + 3))

void basis_overlaps(const Field *w, const Field *basis, int count, PerBasis *overlaps) {
    const int columns = w->layout.columns, launches = (count + AT_ONCE - 1) / AT_ONCE;
    const Kernel kernel = basis_kernel(w, basis, "overlaps");
    Sums sums[MAX_LAUNCHES];
    for (int i = 0; i < launches; i++) {
        sums[i] = sums_create(w->domain, items_for(w), columns);
        LAUNCH(w->domain->device, kernel, summing_range(items_for(w), columns),
               ARG_BUFFER(sums[i].partials), ARG_FIELD(w), ARG_BASIS(basis, count, AT_ONCE * i),
               ARG_INT(w->sites));
    }
    double complex totals[MAX_BASIS * MAX_COLUMNS]; // [launch][column][j]
    for (int i = 0; i < launches; i++) {
        sums_local(&sums[i], 2 * AT_ONCE, (double *)&totals[i * columns * AT_ONCE]);
        sums_destroy(&sums[i]);
    }
    comm_sum(w->domain->comm, (double *)totals, 2 * launches * columns * AT_ONCE);
    for (int j = 0; j < count; j++)
        for (int column = 0; column < columns; column++)
            overlaps->of[j][column] =
                totals[(j / AT_ONCE * columns + column) * AT_ONCE + j % AT_ONCE];
}

// Of the vectors from `first` on, as many as one launch takes.
static void combine_some(Field *out, Combination sum, int first, const Sums *norms) {
    const int columns = out->layout.columns;
    Weights weights = {0};
    for (int column = 0; column < columns; column++) {
        weights.of[column][0][0] = (float)sum.keep.of[column];
        for (int j = 0; j < MIN(COMBINED_AT_ONCE, sum.count - first); j++) {
            weights.of[column][1 + j][0] = (float)creal(sum.weights->of[first + j][column]);
            weights.of[column][1 + j][1] = (float)cimag(sum.weights->of[first + j][column]);
        }
    }
    const Kernel kernel = basis_kernel(out, sum.basis, "combine");
    LAUNCH(out->domain->device, kernel, summing_range(items_for(out), columns),
           ARG_BUFFER(norms->partials), ARG_FIELD(out), ARG_IF_ANY(sum.y),
           ARG_BASIS(sum.basis, sum.count, first), ARG_BASIS(sum.basis, sum.count, first + AT_ONCE),
           ARG_VALUE(weights), ARG_INT(out->sites));
}

void basis_combine(Field *out, Combination sum, PerColumn *norm2) {
    Sums norms = sums_create(out->domain, items_for(out), out->layout.columns);
    Field so_far = {0};
    int first = 0;
    for (; first + COMBINED_AT_ONCE < sum.count; first += COMBINED_AT_ONCE) {
        Field next = field_in_precision(out, 32);
        combine_some(&next, sum, first, &norms);
        field_destroy(&so_far);
        so_far = next;
        sum.y = &so_far;
        sum.keep = all_columns(1);
    }
    combine_some(out, sum, first, &norms);
    if (norm2)
        sums_global(&norms, 1, norm2->of);
    field_destroy(&so_far);
    sums_destroy(&norms);
}
