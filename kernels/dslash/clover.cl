// The clover term C = 1 - weight sum_{m<n} gamma_m gamma_n F_mn. With B = (F_yz, F_zx, F_xy) and
// E = (F_xt, F_yt, F_zt), its two chiral blocks are 1 - i weight sum_k sigma_k (B_k +- E_k).
#include "common/sum.cl"
#include "dslash/blocks.cl"
#include "dslash/pauli.cl"
#include "gauge/planes.cl"

kernel void clover_blocks(Output blocks, Input strength, double weight, int parity, int sites) {
    const int site = (int)get_global_id(0), chirality = (int)get_global_id(1);
    if (site >= sites)
        return;
    Matrix g[3];
    UNROLL
    for (int k = 0; k < 3; k++)
        g[k] = matrix_add_scaled(load_plane(strength, site + parity * sites, k), 1 - 2 * chirality,
                                 load_plane(strength, site + parity * sites, 3 + k));
    Hermitian c;
    UNROLL_COLOURS
    for (int n = 0; n < BLOCK * BLOCK; n++) {
        const int i = n / BLOCK, j = n % BLOCK, s = i / COLOURS;
        Complex z = complex_of(i == j, 0);
        UNROLL
        for (int k = 0; k < 3; k++)
            if (j / COLOURS == pauli_partner(k, s))
                z = add_scaled(
                    z, -weight,
                    rotate_by(1 + pauli_power(k, s), AT(g[k], i % COLOURS, j % COLOURS)));
        set_entry(&c, i, j, z);
    }
    store_site(c.z, block_layout(1), blocks, site, chirality);
}

// Gauss-Jordan in place, without pivoting, which a matrix near 1 does not need. Returns log |det
// a|, and counts the negative pivots: for a Hermitian matrix, its negative eigenvalues.
COLOUR_FUNCTION double invert(Complex *a, double *negatives) {
    double determinant2 = 1;
    UNROLL_COLOURS
    for (int p = 0; p < BLOCK; p++) {
        Complex *row = a + p * BLOCK;
        determinant2 *= norm2(row[p]);
        *negatives += row[p].re < 0;
        const Complex inverse = scale(1 / norm2(row[p]), conjugate(row[p]));
        row[p] = complex_of(1, 0);
        UNROLL
        for (int j = 0; j < BLOCK; j++)
            row[j] = times(inverse, row[j]);
        UNROLL_COLOURS
        for (int i = 0; i < BLOCK; i++) {
            const Complex factor = scale(-1, a[i * BLOCK + p]);
            UNROLL
            for (int j = 0; j < BLOCK; j++)
                if (i != p)
                    a[i * BLOCK + j] =
                        add_product(j == p ? complex_of(0, 0) : a[i * BLOCK + j], factor, row[j]);
        }
    }
    return log(determinant2) / 2;
}

// Stores the inverse of A = C + i twist gamma5 in INVERSE_PARTS parts, and sums log |det A| and
// the negative pivots.
SUMMING_KERNEL void invert_blocks(global double *partials, Output inverse, Input blocks,
                                  double twist, int sites) {
    local double scratch[2 * GROUP];
    const int chirality = (int)get_global_id(1);
    double sums[2] = {0, 0};
    FOR_SITES_OF_ITEM (site, sites) {
        Hermitian h = load_block(blocks, block_layout(1), site, 0, chirality);
        Complex a[BLOCK * BLOCK];
        UNROLL_COLOURS
        for (int n = 0; n < BLOCK * BLOCK; n++) {
            a[n] = entry(&h, n / BLOCK, n % BLOCK);
            a[n].im += n % (BLOCK + 1) == 0 ? (1 - 2 * chirality) * twist : 0;
        }
        sums[0] += invert(a, &sums[1]);
        UNROLL
        for (int part = 0; part < INVERSE_PARTS; part++) {
            UNROLL_COLOURS
            for (int n = 0; n < BLOCK * BLOCK; n++) {
                const Complex mirrored = rotate_by(3 * part, a[n % BLOCK * BLOCK + n / BLOCK]);
                set_entry(&h, n / BLOCK, n % BLOCK,
                          scale(0.5, add(rotate_by(3 * part, a[n]), conjugate(mirrored))));
            }
            store_site(h.z, block_layout(INVERSE_PARTS), inverse, site, 2 * part + chirality);
        }
    }
    store_partials(ADD, sums, 2, scratch, partials);
}
