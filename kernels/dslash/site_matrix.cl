// The matrices of src/dslash/site_matrix.h. SITE_PARTS is their number of stored parts.
#pragma once

#include "common/spin.cl"
#include "dslash/blocks.cl"

typedef struct {
    global const void *blocks;
    real multiple, twist, adjoint; // the last is 1, or -1 for the adjoint matrix
} SiteMatrix;

// out += i^power sign h in
COLOUR_FUNCTION void add_block_product(Vector *out, int power, real sign, Hermitian h,
                                       const Vector *in) {
    UNROLL_COLOURS
    for (int i = 0; i < BLOCK; i++) {
        Complex sum = scale(diagonal_entry(&h, i), in[i / COLOURS].c[i % COLOURS]);
        UNROLL
        for (int j = 0; j < BLOCK; j++)
            if (j != i)
                sum = add_product(sum, entry(&h, i, j), in[j / COLOURS].c[j % COLOURS]);
        Complex *z = &out[i / COLOURS].c[i % COLOURS];
        *z = add_scaled(*z, sign, rotate_by(power, sum));
    }
}

OUTLINE_IF_TINY Spinor site_matrix_times(SiteMatrix m, int site, Spinor psi) {
    Spinor result;
    UNROLL
    for (int k = 0; k < 4 * COLOURS; k++) {
        const Complex factor =
            complex_of(m.multiple, (k < BLOCK ? m.adjoint : -m.adjoint) * m.twist);
        result.s[k / COLOURS].c[k % COLOURS] = times(factor, psi.s[k / COLOURS].c[k % COLOURS]);
    }
    const Layout layout = streamed_if(COLUMNS == 1, block_layout(SITE_PARTS));
    UNROLL
    for (int k = 0; k < 2 * SITE_PARTS; k++) {
        const int part = k / 2, chirality = k % 2;
        add_block_product(result.s + 2 * chirality, part, part ? m.adjoint : (real)1,
                          load_block(m.blocks, layout, site, part, chirality),
                          psi.s + 2 * chirality);
    }
    return result;
}
