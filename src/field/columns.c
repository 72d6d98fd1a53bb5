#include "field/columns.h"

#include <assert.h>

static int words_of(const Field *field) {
    const int units = site_units(field->layout.bits, field->layout.components, false);
    assert(field->layout.bits > 16 && !field->layout.bounded && units % 4 == 0);
    return units / 4;
}

static void copy_columns(Field *y, int to, const Field *x, int from, int count) {
    assert(x->layout.bits == y->layout.bits && x->sites == y->sites);
    const int to_place[] = {to, y->layout.columns}, from_place[] = {from, x->layout.columns};
    const Kernel kernel = {"field/columns.cl", "copy_columns"};
    const Range range = {
        {x->sites, count}, {GROUP, 1}, 1 - 2.0 * count / (to_place[1] + from_place[1])};
    LAUNCH(y->domain->device, kernel, range, ARG_FIELD(y), ARG_FIELD(x), ARG_VALUE(to_place),
           ARG_VALUE(from_place), ARG_INT(words_of(x)), ARG_INT(x->sites));
}

void field_place_columns(Field *y, int first, const Field *x) {
    copy_columns(y, first, x, 0, x->layout.columns);
}

void field_copy_column(Field *y, int to, const Field *x, int from) {
    copy_columns(y, to, x, from, 1);
}

// With an entry of `kept` for each of so many equal runs of sites.
static void keep_in_runs(Field *y, const uint32_t *kept, int runs) {
    const size_t bytes = sizeof *kept * (size_t)runs;
    Buffer *own = buffer_acquire(y->domain->device, bytes);
    buffer_write(own, 0, bytes, kept);
    const Kernel kernel = {"field/columns.cl", "clear_slices"};
    const Field unfolded = field_unfolded(y);
    LAUNCH(y->domain->device, kernel, field_range(&unfolded), ARG_FIELD(y), ARG_BUFFER(own),
           ARG_INT(y->layout.columns), ARG_INT(unfolded.sites / runs), ARG_INT(words_of(y)),
           ARG_INT(unfolded.sites));
    buffer_release(own);
}

void field_keep_slices(Field *y, const uint32_t *kept) {
    assert(y->subset != ALL_SITES);
    const Lattice *lattice = &y->domain->lattice;
    keep_in_runs(y, kept + lattice->origin[3], lattice->local[3]);
}

void field_keep_columns(Field *y, uint32_t kept) {
    keep_in_runs(y, &kept, 1);
}

// All ranks launch, since the first launch builds the kernel.
void field_scale_links(Field *y, int t, double spatial, double temporal) {
    const Lattice *lattice = &y->domain->lattice;
    const int own = t - lattice->origin[3], sites = lattice_slice_sites(lattice) / 2;
    const bool is_here = own >= 0 && own < lattice->local[3];
    const Kernel kernel = {"field/columns.cl", "scale_slice"};
    const Range range = {{sites, 4}, {GROUP, 1}, 1 - (double)sites / y->sites};
    for (Subset parity = EVEN; parity <= ODD; parity++)
        LAUNCH(y->domain->device, kernel, range, ARG_FIELD(y), ARG_DOUBLE(spatial),
               ARG_DOUBLE(temporal), ARG_INT(is_here * (parity * y->sites / 2 + own * sites)),
               ARG_INT(words_of(y)), ARG_INT(is_here * sites));
}

void field_clear_boundaries(Field *y) {
    const Lattice *lattice = &y->domain->lattice;
    if (!lattice->is_open)
        return;
    uint32_t kept[MAX_EXTENT] = {0};
    for (int t = 1; t < lattice->size[3] - 1; t++)
        kept[t] = UINT32_MAX;
    field_keep_slices(y, kept);
}
