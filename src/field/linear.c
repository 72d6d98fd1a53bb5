#include "field/linear.h"

#include <assert.h>
#include <stdlib.h>

#include "base/memory.h"
#include "field/sums.h"

static inline bool same_shape(const Field *x, const Field *y) {
    return x->sites == y->sites && x->layout.columns == y->layout.columns &&
           x->layout.components == y->layout.components;
}

PerColumn all_columns(double value) {
    PerColumn values;
    for (int column = 0; column < MAX_COLUMNS; column++)
        values.of[column] = value;
    return values;
}

void field_zero(Field *y) {
    buffer_zero(y->buffer);
}

void field_copy(Field *y, const Field *x) {
    if (y->layout.bits == x->layout.bits)
        buffer_copy(y->buffer, x->buffer);
    else
        field_axpby(y, all_columns(1), x, all_columns(0));
}

void field_axpby(Field *y, PerColumn a, const Field *x, PerColumn b) {
    assert(same_shape(x, y) && x->buffer != y->buffer);
    const Kernel kernel = {"field/axpby.cl", "axpby",
                           .defines = {{"BITS", 64},
                                       {"X_BITS", x->layout.bits},
                                       {"Y_BITS", y->layout.bits},
                                       {"COLUMNS", y->layout.columns},
                                       {"COMPONENTS", y->layout.components}}};
    LAUNCH(y->domain->device, kernel, field_range(y), ARG_FIELD(y), ARG_FIELD(x), ARG_VALUE(a),
           ARG_VALUE(b), ARG_INT(y->sites));
}

void field_axpy(Field *y, double a, const Field *x) {
    field_axpby(y, all_columns(a), x, all_columns(1));
}

void field_scale(Field *y, double a) {
    Field old = field_like(y);
    field_copy(&old, y);
    field_axpby(y, all_columns(a), &old, all_columns(0));
    field_destroy(&old);
}

void field_dot(const Field *x, const Field *y, double complex *dots) {
    assert(same_shape(x, y) && x->layout.bits == y->layout.bits);
    const int columns = x->layout.columns;
    const Kernel kernel = layout_kernel(x->layout, "field/dot.cl", "inner_product");
    Sums sums = sums_create(x->domain, x->sites, columns);
    LAUNCH(x->domain->device, kernel, summing_range(x->sites, columns), ARG_BUFFER(sums.partials),
           ARG_FIELD(x), ARG_BUFFER(y == x ? NULL : y->buffer), ARG_INT(x->sites));
    sums_global(&sums, 2, (double *)dots);
    sums_destroy(&sums);
}

PerColumn field_norm2(const Field *x) {
    double complex dots[MAX_COLUMNS] = {0};
    field_dot(x, x, dots);
    PerColumn norms;
    for (int column = 0; column < MAX_COLUMNS; column++)
        norms.of[column] = creal(dots[column]);
    return norms;
}

double field_real_dot(const Field *x, const Field *y) {
    double complex dots[MAX_COLUMNS] = {0};
    field_dot(x, y, dots);
    double total = 0;
    for (int column = 0; column < x->layout.columns; column++)
        total += creal(dots[column]);
    return total;
}

double field_total_norm2(const Field *x) {
    return field_real_dot(x, x);
}

void field_add_slice_norms(const Field *x, PerColumn *slices) {
    assert(x->subset != ALL_SITES);
    const Field unfolded = field_unfolded(x);
    const int columns = unfolded.layout.columns, times = x->domain->lattice.size[3];
    const Kernel kernel = layout_kernel(unfolded.layout, "field/dot.cl", "slice_norms");
    Sums sums = sums_by_slices(x->domain, columns);
    LAUNCH(x->domain->device, kernel, slices_range(&sums), ARG_BUFFER(sums.partials), ARG_FIELD(x),
           ARG_INT(unfolded.sites / sums.groups));
    double *norms = allocate((size_t)times * columns, sizeof *norms);
    sums_of_slices(&sums, 1, norms);
    for (int i = 0; i < times * columns; i++)
        slices[i / columns].of[i % x->layout.columns] += norms[i];
    sums_destroy(&sums);
    free(norms);
}
