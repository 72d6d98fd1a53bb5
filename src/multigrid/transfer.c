#include "multigrid/transfer.h"

#include <math.h>

static int rows_of(Space space) {
    return space.cells * space.components;
}

Transfer transfer_create(Space fine, Space coarse, const int block[4]) {
    Transfer transfer = {fine, coarse, blocks_create(fine.domain, &coarse.domain->lattice, block)};
    const size_t rows = (size_t)lattice_sites(&fine.domain->lattice, EVEN) * rows_of(fine);
    for (Subset parity = EVEN; parity <= ODD; parity++)
        transfer.prolongator[parity] =
            buffer_acquire(fine.domain->device, HALF_COMPLEX_BYTES * rows * coarse.cells);
    return transfer;
}

void transfer_destroy(Transfer *transfer) {
    blocks_destroy(&transfer->blocks);
    buffer_release(transfer->prolongator[EVEN]);
    buffer_release(transfer->prolongator[ODD]);
}

static Kernel transfer_kernel(const Transfer *transfer, const Field *fine, const char *name) {
    Kernel kernel =
        coarse_kernel(transfer->coarse, fine->layout.columns, "multigrid/transfer.cl", name);
    kernel_define(&kernel, "FINE_BITS", fine->layout.bits);
    kernel_define(&kernel, "FINE_ROWS", rows_of(transfer->fine));
    kernel_define(&kernel, "COMPONENTS", transfer->fine.components);
    return kernel;
}

// The columns of a cell are neighbours in the prolongator, so they share a work-group.
static Range by_columns(const Field *fine) {
    const int columns = fine->layout.columns;
    return (Range){{fine->sites, columns}, {columns > 6 ? 8 : 32, columns}};
}

void transfer_set_vectors(Transfer *transfer, int first, const Spinor *vectors) {
    const double numbers =
        (double)transfer->fine.domain->lattice.volume / 2 * rows_of(transfer->fine);
    const float factor = (float)sqrt(numbers); // halves have a narrow range
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        const Field *fine = &vectors->parity[parity];
        const Kernel kernel = transfer_kernel(transfer, fine, "set_vectors");
        LAUNCH(fine->domain->device, kernel, by_columns(fine),
               ARG_BUFFER(transfer->prolongator[parity]), ARG_FIELD(fine), ARG_VALUE(factor),
               ARG_INT(first), ARG_INT(fine->sites));
    }
}

static Kernel factor_kernel(const Transfer *transfer, const char *name) {
    return (Kernel){"multigrid/orthonormalise.cl", name,
                    .defines = {{"BITS", 64},
                                {"VECTORS", transfer->coarse.cells},
                                {"FINE_ROWS", rows_of(transfer->fine)}}};
}

void transfer_orthonormalise(Transfer *transfer) {
    const Domain *domain = transfer->fine.domain;
    const Blocks *blocks = &transfer->blocks;
    const Members *even = &blocks->members[EVEN][ON_SITE], *odd = &blocks->members[ODD][ON_SITE];
    const int vectors = transfer->coarse.cells, sites = lattice_sites(&domain->lattice, EVEN);
    Buffer *factors = buffer_acquire(domain->device, sizeof(float complex) * blocks->count *
                                                         vectors * (vectors + 1));
    const Kernel find = factor_kernel(transfer, "find_factors"),
                 divide = factor_kernel(transfer, "divide_by_factors");
    const Range each_block = {{blocks->count * DENSE_ITEMS, 2}, {DENSE_ITEMS, 1}},
                each_row = {{sites * rows_of(transfer->fine), 1}, {GROUP, 1}};
    LAUNCH(domain->device, find, each_block, ARG_BUFFER(factors),
           ARG_BUFFER(transfer->prolongator[EVEN]), ARG_BUFFER(transfer->prolongator[ODD]),
           ARG_BUFFER(even->sites), ARG_BUFFER(odd->sites), ARG_INT(even->count));
    for (Subset parity = EVEN; parity <= ODD; parity++)
        LAUNCH(domain->device, divide, each_row, ARG_BUFFER(transfer->prolongator[parity]),
               ARG_BUFFER(factors), ARG_BUFFER(blocks->block_of[parity]), ARG_INT(sites));
    buffer_release(factors);
}

static void restrict_parity(const Transfer *transfer, Spinor *coarse, const Field *fine, int dir,
                            bool adds, PerChirality factors) {
    const Members *members = &transfer->blocks.members[fine->subset][dir];
    const int items = SLICES * transfer->coarse.cells;
    const Kernel kernel = transfer_kernel(transfer, fine, "restrict_to_blocks");
    const Range range = {{transfer->blocks.count * items, 1}, {items, 1}};
    LAUNCH(fine->domain->device, kernel, range, ARG_FIELD(&coarse->parity[EVEN]),
           ARG_FIELD(&coarse->parity[ODD]), ARG_FIELD(fine),
           ARG_BUFFER(transfer->prolongator[fine->subset]), ARG_BUFFER(members->sites),
           ARG_VALUE(members->count), ARG_INT(adds), ARG_VALUE(factors));
}

void transfer_restrict(const Transfer *transfer, Spinor *coarse, const Field *fine,
                       PerChirality factors) {
    restrict_parity(transfer, coarse, fine, ON_SITE, false, factors);
}

void transfer_restrict_face(const Transfer *transfer, Spinor *coarse, const Spinor *fine, int dir) {
    restrict_parity(transfer, coarse, &fine->parity[EVEN], dir, false, UNSCALED);
    restrict_parity(transfer, coarse, &fine->parity[ODD], dir, true, UNSCALED);
}

void transfer_prolong(const Transfer *transfer, Field *fine, const Spinor *coarse,
                      PerChirality factors) {
    const Members *members = &transfer->blocks.members[fine->subset][ON_SITE];
    const Kernel kernel = transfer_kernel(transfer, fine, "prolong");
    const Range range = {{transfer->blocks.count * PROLONG_ITEMS, 1}, {PROLONG_ITEMS, 1}};
    LAUNCH(fine->domain->device, kernel, range, ARG_FIELD(fine), ARG_FIELD(&coarse->parity[EVEN]),
           ARG_FIELD(&coarse->parity[ODD]), ARG_BUFFER(transfer->prolongator[fine->subset]),
           ARG_BUFFER(members->sites), ARG_VALUE(members->count), ARG_VALUE(factors));
}
