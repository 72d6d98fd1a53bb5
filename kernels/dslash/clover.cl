// The clover term of src/dslash/clover.h. With B = (F_yz, F_zx, F_xy) and E = (F_xt, F_yt, F_zt),
// the two chiral blocks of T are -i weight sum_k sigma_k (B_k +- E_k).
#include "dslash/clover_scalars.h"
#include "dslash/exponential.cl"
#include "dslash/pauli.cl"
#include "gauge/planes.cl"

// diagonal + T, at a site of the field strength.
INLINE Hermitian pauli_term(global const void *strength, int site, int chirality, real weight,
                            real diagonal) {
    Matrix g[3];
    UNROLL
    for (int k = 0; k < 3; k++)
        g[k] = matrix_add_scaled(load_plane(strength, site, k), 1 - 2 * chirality,
                                 load_plane(strength, site, 3 + k));
    Hermitian c;
    UNROLL_COLOURS
    for (int n = 0; n < BLOCK * BLOCK; n++) {
        const int i = n / BLOCK, j = n % BLOCK, s = i / COLOURS;
        Complex z = complex_of(i == j ? diagonal : 0, 0);
        UNROLL
        for (int k = 0; k < 3; k++)
            if (j / COLOURS == pauli_partner(k, s))
                z = add_scaled(
                    z, -weight,
                    rotate_by(1 + pauli_power(k, s), AT(g[k], i % COLOURS, j % COLOURS)));
        set_entry(&c, i, j, z);
    }
    return c;
}

// If EXPONENTIAL is 1, it also stores T.
kernel void clover_blocks(Output blocks, Output exponent, Input strength, CloverScalars s,
                          int parity, int sites) {
    const int site = (int)get_global_id(0), chirality = (int)get_global_id(1);
    if (site >= sites)
        return;
    Hermitian c =
        pauli_term(strength, site + parity * sites, chirality, holds_quarks(s, site) * s.weight,
                   EXPONENTIAL ? 0 : boundary_factor(s, site));
    if (EXPONENTIAL) {
        store_site(c.z, block_layout(1), exponent, site, chirality);
        c = block_scaled(boundary_factor(s, site), block_exponential(c, s.order), 0);
    }
    store_site(c.z, block_layout(1), blocks, site, chirality);
}
