#include "multigrid/dense.h"

#define FILE_NAME "multigrid/dense.cl"

// The time of the inversion grows with their cube.
enum { MOST_ROWS_ON_GPU = 2048, MOST_ROWS_ON_CPU = 300 };

bool dense_is_affordable(const Device *device, const Lattice *lattice, int vectors) {
    return lattice->volume * vectors <=
           (device_info(device)->is_gpu ? MOST_ROWS_ON_GPU : MOST_ROWS_ON_CPU);
}

static Buffer *create_blocks(Space space, int for_each_site) {
    return buffer_acquire(space.domain->device, sizeof(float complex) * space_block_entries(space) *
                                                    space_sites(space) * for_each_site);
}

Buffer *dense_create(Space space) {
    return create_blocks(space, space_sites(space));
}

#define FOR_BLOCKS(space, rows, columns, name, ...)                               \
    do {                                                                          \
        const Kernel kernel_ = coarse_kernel(space, 1, FILE_NAME, name);          \
        const Range range_ = {{DENSE_ITEMS * (rows), columns}, {DENSE_ITEMS, 1}}; \
        LAUNCH((space).domain->device, kernel_, range_, __VA_ARGS__);             \
    } while (0)

static void assemble(Buffer *matrix, const Coarse *coarse) {
    const Space space = coarse->space;
    const int sites = space_sites(space);
    Buffer *hops[] = {create_blocks(space, ON_SITE), create_blocks(space, ON_SITE)};
    for (Subset parity = EVEN; parity <= ODD; parity++)
        FOR_BLOCKS(space, sites, ON_SITE, "divide_hops", ARG_BUFFER(hops[parity]),
                   ARG_BUFFER(coarse->matrices[parity]), ARG_BUFFER(coarse->inverses[parity]));
    FOR_BLOCKS(space, sites, sites, "assemble", ARG_BUFFER(matrix), ARG_BUFFER(hops[EVEN]),
               ARG_BUFFER(hops[ODD]), ARG_BUFFER(coarse->neighbours[EVEN]),
               ARG_BUFFER(coarse->neighbours[ODD]), ARG_INT(sites));
    buffer_release(hops[EVEN]);
    buffer_release(hops[ODD]);
}

static void eliminate(Buffer *next, const Buffer *matrix, Space space, int pivot) {
    const int sites = space_sites(space);
    FOR_BLOCKS(space, 1, 1, "invert_pivot", ARG_BUFFER(next), ARG_BUFFER(matrix), ARG_INT(pivot),
               ARG_INT(sites));
    FOR_BLOCKS(space, sites, 1, "divide_row", ARG_BUFFER(next), ARG_BUFFER(matrix), ARG_INT(pivot),
               ARG_INT(sites));
    FOR_BLOCKS(space, sites, sites, "eliminate", ARG_BUFFER(next), ARG_BUFFER(matrix),
               ARG_INT(pivot), ARG_INT(sites));
}

// A parity has an even number of sites, so the result ends up where the matrix began.
void dense_invert(Buffer *inverse, const Coarse *coarse) {
    const Space space = coarse->space;
    Buffer *other = dense_create(space);
    assemble(inverse, coarse);
    for (int pivot = 0; pivot < space_sites(space); pivot += 2) {
        eliminate(other, inverse, space, pivot);
        eliminate(inverse, other, space, pivot + 1);
    }
    buffer_release(other);
}

void dense_solve(const Buffer *inverse, Space space, Field *x, const Field *b) {
    const Kernel kernel = coarse_kernel(space, x->layout.columns, FILE_NAME, "dense_times");
    const Range range = {{SLICES * x->sites, 1}, {SLICES * space.cells, 1}};
    LAUNCH(space.domain->device, kernel, range, ARG_FIELD(x), ARG_BUFFER(inverse), ARG_FIELD(b),
           ARG_INT(space_sites(space)));
}
