// Vectors on a coarse level. A site has VECTORS numbers of each chirality, one after the other. So
// that all linear algebra applies, it is stored as VECTORS sites of a field with two components,
// which are called cells.
#pragma once

#include "common/access.cl"

#define COARSE_LAYOUT LAYOUT(32, COLUMNS, 2)
#define COARSE_ROWS (2 * VECTORS)

typedef struct {
    Complex z[2];
} Cell;

INLINE Cell load_cell(global const void *field, int site, int cell, int column) {
    Cell value;
    load_site(value.z, COARSE_LAYOUT, field, site * VECTORS + cell, column);
    return value;
}

INLINE void store_cell(Cell value, global void *field, int site, int cell, int column) {
    store_site(value.z, COARSE_LAYOUT, field, site * VECTORS + cell, column);
}

INLINE Cell cell_add_scaled(Cell y, real s, Cell x) {
    UNROLL
    for (int k = 0; k < 2; k++)
        y.z[k] = add_scaled(y.z[k], s, x.z[k]);
    return y;
}
