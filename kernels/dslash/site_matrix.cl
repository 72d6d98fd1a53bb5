// The matrices of src/dslash/site_matrix.h. SITE_PARTS is their number of stored parts.
#pragma once

#include "common/spin.cl"
#include "dslash/blocks.cl"
#include "dslash/hop_scalars.h"

typedef struct {
    global const void *blocks;
    real multiple, twist, mixing, mixed_twist;
    real adjoint; // 1, or -1 for the adjoint matrix
} SiteMatrix;

INLINE SiteMatrix site_matrix_of(global const void *blocks, SiteScalars s, int adjoint) {
    const SiteMatrix m = {blocks,           (scalar)s.multiple,    (scalar)s.twist,
                          (scalar)s.mixing, (scalar)s.mixed_twist, (scalar)adjoint};
    return m;
}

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

INLINE Spinor scalars_times(SiteMatrix m, Spinor psi) {
    Spinor result;
    UNROLL
    for (int k = 0; k < SPINOR_COMPONENTS; k++) {
        const int s = k / COLOURS, c = k % COLOURS;
        const real gamma5 = s % 4 < 2 ? m.adjoint : -m.adjoint;
        result.s[s].c[c] =
            times(complex_of(m.multiple, (s < 4 ? gamma5 : -gamma5) * m.twist), psi.s[s].c[c]);
        if (FLAVOURS == 2)
            result.s[s].c[c] =
                add_product(result.s[s].c[c], complex_of(m.mixing, gamma5 * m.mixed_twist),
                            psi.s[(s + 4) % (4 * FLAVOURS)].c[c]);
    }
    return result;
}

OUTLINE_IF_TINY Spinor site_matrix_times(SiteMatrix m, int site, Spinor psi) {
    const Spinor scaled = scalars_times(m, psi);
    Spinor result = {0};
    if (FLAVOURS == 1 || SITE_PARTS < 2)
        result = scaled;
    const Layout layout = streamed_if(COLUMNS == 1, block_layout(SITE_PARTS));
    UNROLL
    for (int k = 0; k < 2 * SITE_PARTS; k++) {
        const int part = k / 2, chirality = k % 2;
        const Hermitian h = load_block(m.blocks, layout, site, part, chirality);
        UNROLL
        for (int s = 2 * chirality; s < 4 * FLAVOURS; s += 4) {
            if (FLAVOURS == 2 && part)
                add_block_product(result.s + s, 0, 1, h, scaled.s + s);
            else
                add_block_product(result.s + s, part, part ? m.adjoint : (real)1, h, psi.s + s);
        }
    }
    return result;
}
