// An action that changes by Re tr(dC X), with C = c exp T, changes by tr(dT Y). These kernels find
// the Hermitian Y, as blocks.
#include "dslash/clover_scalars.h"
#include "dslash/exponential.cl"

// The two spins and the colours of one chirality.
typedef struct {
    Complex z[BLOCK];
} Chiral;

COLOUR_FUNCTION Chiral block_times(Hermitian h, Chiral v) {
    Chiral w;
    UNROLL_COLOURS
    for (int i = 0; i < BLOCK; i++) {
        w.z[i] = scale(diagonal_entry(&h, i), v.z[i]);
        UNROLL
        for (int j = 0; j < BLOCK; j++)
            if (j != i)
                w.z[i] = add_product(w.z[i], entry(&h, i, j), v.z[j]);
    }
    return w;
}

// sum + a b^+ + b a^+
COLOUR_FUNCTION Hermitian add_symmetrised(Hermitian sum, Chiral a, Chiral b) {
    UNROLL_COLOURS
    for (int n = 0; n < BLOCK * BLOCK; n++) {
        const int i = n / BLOCK, j = n % BLOCK;
        const Complex once = add_product(entry(&sum, i, j), a.z[i], conjugate(b.z[j]));
        set_entry(&sum, i, j, add_product(once, b.z[i], conjugate(a.z[j])));
    }
    return sum;
}

// Adds twice the Hermitian part of sum_kl slope[l]_k T^l x y^+ T^k.
INLINE Hermitian add_derivative(Hermitian sum, Hermitian t, const Series *s, Chiral x, Chiral y) {
    Chiral powers[BLOCK] = {y};
    UNROLL_ON_GPU
    for (int k = 1; k < BLOCK; k++)
        powers[k] = block_times(t, powers[k - 1]);
    UNROLL_ON_GPU
    for (int l = 0; l < BLOCK; l++) {
        Chiral partner = {0};
        UNROLL_COLOURS
        for (int n = 0; n < BLOCK * BLOCK; n++)
            partner.z[n % BLOCK] = add_scaled(partner.z[n % BLOCK], s->slope[l].of[n / BLOCK],
                                              powers[n / BLOCK].z[n % BLOCK]);
        sum = add_symmetrised(sum, x, partner);
        x = block_times(t, x);
    }
    return sum;
}

// For X = x y^+, summed over COLUMNS, which count each flavour. In 64 bit, the chiralities and
// flavours of a spinor lie like columns.
kernel void outer_derivative(Output out, Input exponent, Input y, Input x, CloverScalars c,
                             int sites) {
    const int site = (int)get_global_id(0), chirality = (int)get_global_id(1);
    if (site >= sites)
        return;
    const Hermitian t = load_block(exponent, block_layout(1), site, 0, chirality);
    const Series series = exponential_series(t, c.order);
    Hermitian sum = {0};
#pragma unroll 1
    for (int column = chirality; column < 2 * COLUMNS; column += 2) {
        Chiral left, right;
        load_site(left.z, LAYOUT(64, 2 * COLUMNS, BLOCK), x, site, column);
        load_site(right.z, LAYOUT(64, 2 * COLUMNS, BLOCK), y, site, column);
        sum = add_derivative(sum, t, &series, left, right);
    }
    sum = block_scaled(boundary_factor(c, site) / 2, sum, 0);
    store_site(sum.z, block_layout(1), out, site, chirality);
}

// For X = part 0 of the inverse, which is the sum of (X e) e^+ over unit vectors e.
kernel void inverse_derivative(Output out, Input exponent, Input inverse, CloverScalars c,
                               int sites) {
    const int site = (int)get_global_id(0), chirality = (int)get_global_id(1);
    if (site >= sites)
        return;
    const Hermitian t = load_block(exponent, block_layout(1), site, 0, chirality);
    const Series series = exponential_series(t, c.order);
    Hermitian sum = {0};
#pragma unroll 1
    for (int j = 0; j < BLOCK; j++) {
        Chiral unit;
        UNROLL
        for (int i = 0; i < BLOCK; i++)
            unit.z[i] = complex_of(i == j, 0);
        const Hermitian x = load_block(inverse, block_layout(INVERSE_PARTS), site, 0, chirality);
        sum = add_derivative(sum, t, &series, block_times(x, unit), unit);
    }
    sum = block_scaled(boundary_factor(c, site) / 2, sum, 0);
    store_site(sum.z, block_layout(1), out, site, chirality);
}
