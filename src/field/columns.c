#include "field/columns.h"

#include <assert.h>

void field_place_columns(Field *y, int first, const Field *x) {
    assert(x->layout.bits == 64 && y->layout.bits == 64);
    const Kernel kernel = {"field/columns.cl", "place_columns"};
    LAUNCH(y->domain->device, kernel, field_range(x), ARG_FIELD(y), ARG_FIELD(x), ARG_INT(first),
           ARG_INT(y->layout.columns), ARG_INT(x->layout.components), ARG_INT(x->sites));
}

void field_keep_slices(Field *y, const uint32_t *kept) {
    assert(y->layout.bits == 64 && y->subset != ALL_SITES);
    const Lattice *lattice = &y->domain->lattice;
    const size_t bytes = sizeof *kept * (size_t)lattice->local[3];
    Buffer *own = buffer_acquire(y->domain->device, bytes);
    buffer_write(own, 0, bytes, kept + lattice->origin[3]);
    const Kernel kernel = {"field/columns.cl", "clear_slices"};
    LAUNCH(y->domain->device, kernel, field_range(y), ARG_FIELD(y), ARG_BUFFER(own),
           ARG_INT(y->sites / lattice->local[3]), ARG_INT(y->layout.components), ARG_INT(y->sites));
    buffer_release(own);
}
