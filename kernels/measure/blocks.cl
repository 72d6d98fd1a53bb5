// The colour matrices of a whole propagator, which measure/terms.h numbers.
#pragma once

#include "common/access.cl"
#include "common/colour.cl"
#include "measure/terms.h"

#define BLOCK_ROW_LAYOUT LAYOUT(64, SPINS *SPINS *COLOURS, COLOURS)

INLINE int row_of(int block, int colour) {
    return SPINS * (block / SPINS * COLOURS + colour) + block % SPINS;
}

// It has a row for each source colour.
INLINE Matrix load_block(global const void *propagator, int site, int block) {
    Matrix m;
    UNROLL
    for (int c = 0; c < COLOURS; c++)
        load_site(&AT(m, c, 0), BLOCK_ROW_LAYOUT, propagator, site, row_of(block, c));
    return m;
}

INLINE Complex weight_of(global const WickTerm *term, int k) {
    return complex_of(term->weights[k][0], term->weights[k][1]);
}

#if COLOURS == 3
// eps_ijk eps_lmn a_il b_jm, for the entry kn.
INLINE Complex cofactor_of(Matrix a, Matrix b, int entry) {
    const int i = (entry / 3 + 1) % 3, j = (entry / 3 + 2) % 3;
    const int l = (entry + 1) % 3, m = (entry + 2) % 3;
    Complex cofactor = times(AT(a, i, l), AT(b, j, m));
    cofactor = add_product(cofactor, AT(a, j, m), AT(b, i, l));
    cofactor = add_product(cofactor, negated(AT(a, i, m)), AT(b, j, l));
    return add_product(cofactor, negated(AT(a, j, l)), AT(b, i, m));
}
#endif
