// Hermitian matrices on the two spins and the colours of one chirality.
#pragma once

#include "common/access.cl"
#include "common/colour.cl"

enum { BLOCK = 2 * COLOURS, BLOCK_COMPONENTS = BLOCK * BLOCK / 2 };

// The real diagonal, two entries to a number, and then the entries above it, column by column.
typedef struct {
    Complex z[BLOCK_COMPONENTS];
} Hermitian;

INLINE int above_diagonal(int row, int column) {
    return BLOCK / 2 + column * (column - 1) / 2 + row;
}

INLINE real diagonal_entry(const Hermitian *h, int i) {
    return i % 2 ? h->z[i / 2].im : h->z[i / 2].re;
}

INLINE Complex entry(const Hermitian *h, int i, int j) {
    if (i == j)
        return complex_of(diagonal_entry(h, i), 0);
    return i < j ? h->z[above_diagonal(i, j)] : conjugate(h->z[above_diagonal(j, i)]);
}

// Entries below the diagonal follow from those above, and are ignored.
INLINE void set_entry(Hermitian *h, int i, int j, Complex value) {
    if (i < j)
        h->z[above_diagonal(i, j)] = value;
    else if (i == j && i % 2)
        h->z[i / 2].im = value.re;
    else if (i == j)
        h->z[i / 2].re = value.re;
}

// A site has one or two `parts`, which src/dslash/site_matrix.h explains.
INLINE Layout block_layout(int parts) {
    return LAYOUT(BITS, 2 * parts, BLOCK_COMPONENTS);
}

INLINE Hermitian load_block(global const void *field, Layout layout, int site, int part,
                            int chirality) {
    Hermitian h;
    load_site(h.z, layout, field, site, 2 * part + chirality);
    return h;
}

// a b + shift, for matrices that commute.
COLOUR_FUNCTION Hermitian commuting_product(Hermitian a, Hermitian b, real shift) {
    Hermitian c;
    UNROLL_COLOURS
    for (int n = 0; n < BLOCK * BLOCK; n++) {
        const int i = n / BLOCK, j = n % BLOCK;
        Complex sum = complex_of(i == j ? shift : 0, 0);
        UNROLL
        for (int k = 0; k < BLOCK; k++)
            if (i <= j)
                sum = add_product(sum, entry(&a, i, k), entry(&b, k, j));
        set_entry(&c, i, j, sum);
    }
    return c;
}

// factor h + shift
INLINE Hermitian block_scaled(real factor, Hermitian h, real shift) {
    UNROLL
    for (int k = 0; k < BLOCK_COMPONENTS; k++)
        h.z[k] = add_scaled(scale(k < BLOCK / 2, complex_of(shift, shift)), factor, h.z[k]);
    return h;
}
