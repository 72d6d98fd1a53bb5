// The vectors of one level. kernels/multigrid/cells.cl explains the cells.
#pragma once

#include "dslash/spinor.h"

typedef struct {
    Domain *domain;
    int cells, components; // in a site, and in a cell
} Space;

static inline Field space_field(Space space, Subset parity, int bits, int columns) {
    return field_with_sites(space.domain, parity, (Layout){bits, columns, space.components},
                            space.cells * lattice_sites(&space.domain->lattice, parity));
}

// Both parities, in 32 bit.
static inline Spinor space_spinor(Space space, int columns) {
    return (Spinor){{space_field(space, EVEN, 32, columns), space_field(space, ODD, 32, columns)}};
}

// A kernel that includes kernels/multigrid/cells.cl, for vectors like this one of a coarse space.
static inline Kernel coarse_kernel(Space space, const Field *like, const char *file,
                                   const char *name) {
    return (Kernel){
        file, name,
        .defines = {{"BITS", 32}, {"COLUMNS", like->layout.columns}, {"VECTORS", space.cells}}};
}
