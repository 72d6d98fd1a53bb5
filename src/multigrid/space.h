// The vectors of one level. kernels/multigrid/cells.cl explains the cells.
#pragma once

#include "dslash/spinor.h"

enum { HALF_COMPLEX_BYTES = 4 }; // an entry of the matrices

typedef struct {
    Domain *domain;
    int cells, components; // in a site, and in a cell
} Space;

// Of one parity.
static inline int space_sites(Space space) {
    return lattice_sites(&space.domain->lattice, EVEN);
}

// Of a matrix that couples two coarse sites.
static inline size_t space_block_entries(Space space) {
    return (size_t)4 * space.cells * space.cells;
}

static inline Field space_field(Space space, Subset parity, int bits, int columns) {
    return field_with_sites(space.domain, parity, (Layout){bits, columns, space.components},
                            space.cells * space_sites(space));
}

// Both parities, in 32 bit.
static inline Spinor space_spinor(Space space, int columns) {
    return (Spinor){{space_field(space, EVEN, 32, columns), space_field(space, ODD, 32, columns)}};
}

// A kernel that includes kernels/multigrid/cells.cl, for vectors of a coarse space.
static inline Kernel coarse_kernel(Space space, int columns, const char *file, const char *name) {
    return (Kernel){file, name,
                    .defines = {{"BITS", 32}, {"COLUMNS", columns}, {"VECTORS", space.cells}}};
}
