#include "solver/basis.h"

#include <sys/param.h>

#include "field/sums.h"

enum { AT_ONCE = 4, MAX_LAUNCHES = MAX_BASIS / AT_ONCE };

// Enough to fill a GPU. More would only leave more partial sums for the host to wait for.
enum { MOST_GROUPS = 1056 };

static int items_for(const Field *y) {
    return MIN(y->sites, MOST_GROUPS / y->layout.columns * GROUP);
}

static Kernel basis_kernel(const Field *y, const Field *basis, const char *name) {
    Kernel kernel = layout_kernel(y->layout, "solver/basis.cl", name);
    kernel_define(&kernel, "X_BITS", basis->layout.bits);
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

static Buffer *upload_weights(Device *device, PerColumn keep, int count, const PerBasis *weights) {
    float complex table[MAX_LAUNCHES][MAX_COLUMNS][1 + AT_ONCE] = {0};
    for (int j = 0; j < count; j++) {
        for (int column = 0; column < MAX_COLUMNS; column++) {
            table[j / AT_ONCE][column][0] = j < AT_ONCE ? (float)keep.of[column] : 1;
            table[j / AT_ONCE][column][1 + j % AT_ONCE] = (float complex)weights->of[j][column];
        }
    }
    Buffer *buffer = buffer_acquire(device, sizeof table);
    buffer_write(buffer, 0, sizeof table, table);
    return buffer;
}

PerColumn basis_combine(Field *y, PerColumn keep, const Field *basis, int count,
                        const PerBasis *weights) {
    Device *device = y->domain->device;
    const Kernel kernel = basis_kernel(y, basis, "add_combination");
    Buffer *table = upload_weights(device, keep, count, weights);
    Sums sums = sums_create(y->domain, items_for(y), y->layout.columns);
    for (int first = 0; first < count; first += AT_ONCE)
        LAUNCH(device, kernel, summing_range(items_for(y), y->layout.columns),
               ARG_BUFFER(sums.partials), ARG_UPDATED(y), ARG_BASIS(basis, count, first),
               ARG_BUFFER(table), ARG_INT(first / AT_ONCE * MAX_COLUMNS * (1 + AT_ONCE)),
               ARG_INT(y->sites));
    PerColumn norm2 = {0};
    sums_global(&sums, 1, norm2.of);
    sums_destroy(&sums);
    buffer_release(table);
    return norm2;
}
