// What follows the sum over the neighbours in a hop, with stages for each chirality. As in
// staged_sum.cl, a stage keeps only its part of a whole spinor.
#pragma once

#include "common/staging.cl"
#include "dslash/site_matrix.cl"
#include "dslash/spinors.cl"

// A whole block of the clover term would not fit beside such a spinor, so there a stage takes a
// third of the block's rows.
#define BY_THIRDS (BITS == 64 && FLAVOURS == 2 && SITE_PARTS > 0)

// Some rows of one chirality's block, in all flavours.
typedef struct {
    int chirality, first, count;
} Rows;

INLINE Rows third_of(int chirality, int third) {
    const int first = third * BLOCK / 3;
    const Rows rows = {chirality, first, (third + 1) * BLOCK / 3 - first};
    return rows;
}

INLINE void keep_rows(Spinor *to, Spinor from, Rows rows) {
    UNROLL
    for (int k = 0; k < FLAVOURS * BLOCK; k++) {
        const int row = k % BLOCK, s = k / BLOCK * 4 + 2 * rows.chirality + row / COLOURS;
        if (row >= rows.first && row < rows.first + rows.count)
            to->s[s].c[row % COLOURS] = from.s[s].c[row % COLOURS];
    }
}

INLINE int after_chirality(int site, const Spinor *psi, int chirality) {
    UNROLL
    for (int flavour = 0; flavour < FLAVOURS; flavour++)
        site = after(site, (const Complex *)&psi->s[4 * flavour + 2 * chirality], BLOCK);
    return site;
}

// Adds some rows of one stored part of the site matrix, times psi.
INLINE void add_rows(Spinor *sum, SiteMatrix m, int site, Spinor psi, int part, Rows rows) {
    const Hermitian h = load_block(m.blocks, block_layout(SITE_PARTS), site, part, rows.chirality);
    const int s = 2 * rows.chirality, power = FLAVOURS == 1 && part;
    Spinor next = *sum;
    add_block_product(next.s + s, power, power ? m.adjoint : 1, h, psi.s + s);
    if (FLAVOURS == 2)
        add_block_product(next.s + s + 4, 0, 1, h, psi.s + s + 4);
    keep_rows(sum, next, rows);
}

INLINE void add_part(Spinor *sum, SiteMatrix m, int site, Spinor psi, int part, int chirality) {
    if (BY_THIRDS && SITE_PLACE == SITE_ON_RESULT) {
        add_rows(sum, m, site, psi, part, third_of(chirality, 0));
        add_rows(sum, m, after_chirality(site, sum, chirality), psi, part, third_of(chirality, 1));
        add_rows(sum, m, after_chirality(site, sum, chirality), psi, part, third_of(chirality, 2));
    } else {
        add_rows(sum, m, site, psi, part, (Rows){chirality, 0, BLOCK});
    }
}

// One chirality of site_matrix_times.
INLINE Spinor chirality_times(SiteMatrix m, int site, Spinor psi, int chirality) {
    Spinor result = {0};
    if (FLAVOURS == 1 || SITE_PARTS < 2)
        result = scalars_times(m, psi);
    if (SITE_PARTS > 0)
        add_part(&result, m, site, psi, 0, chirality);
    if (SITE_PARTS > 1) {
        site = after_chirality(site, &result, chirality);
        if (FLAVOURS == 2)
            psi = scalars_times(m, psi);
        add_part(&result, m, site, psi, 1, chirality);
    }
    return result;
}

// Turns some rows of `sum` into those of the hop's result.
INLINE void finish_rows(Spinor *sum, global const void *diagonal, SiteMatrix m, scalar factor,
                        int site, int column, Rows rows) {
    const int chirality = rows.chirality;
    site = after(site, (const Complex *)sum, SPINOR_COMPONENTS);
    Spinor result = {0};
    if (SITE_PLACE == SITE_ON_DIAGONAL || diagonal)
        result = load_spinor(diagonal, site, column);
    if (SITE_PLACE == SITE_ON_DIAGONAL)
        result = chirality_times(m, site, result, chirality);
    UNROLL
    for (int k = 0; k < SPINOR_COMPONENTS; k++) {
        Complex *z = &result.s[k / COLOURS].c[k % COLOURS];
        *z = add_scaled(*z, factor, sum->s[k / COLOURS].c[k % COLOURS]);
    }
    if (SITE_PLACE == SITE_ON_RESULT)
        result = chirality_times(m, after_chirality(site, &result, chirality), result, chirality);
    keep_rows(sum, result, rows);
}

INLINE void finish_chirality(Spinor *sum, global const void *diagonal, SiteMatrix m, scalar factor,
                             int site, int column, int chirality) {
    if (BY_THIRDS && SITE_PLACE == SITE_ON_DIAGONAL) {
        finish_rows(sum, diagonal, m, factor, site, column, third_of(chirality, 0));
        finish_rows(sum, diagonal, m, factor, site, column, third_of(chirality, 1));
        finish_rows(sum, diagonal, m, factor, site, column, third_of(chirality, 2));
    } else {
        finish_rows(sum, diagonal, m, factor, site, column, (Rows){chirality, 0, BLOCK});
    }
}
