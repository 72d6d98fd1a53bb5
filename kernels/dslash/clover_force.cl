// The derivative of an action by the field strength in the T of clover.cl.
#include "dslash/blocks.cl"
#include "dslash/clover_scalars.h"
#include "dslash/pauli.cl"
#include "dslash/spinors.cl"
#include "gauge/planes.cl"

// An action that changes by Re tr(dT X), with X in spin and colour, changes by sum Re tr(dF
// weights). Given the spin traces tr(i sigma_k X) of X's two chiral blocks, adds factor times them
// to the weights.
INLINE void add_weights(global void *weights, int site, int k, real factor, const Matrix *traces) {
    UNROLL
    for (int electric = 0; electric < 2; electric++) {
        const Matrix sum = matrix_add_scaled(traces[0], 1 - 2 * electric, traces[1]);
        const int plane = 3 * electric + k;
        store_plane(weights, site, plane,
                    matrix_add_scaled(load_plane(weights, site, plane), factor, sum));
    }
}

// For X = x y^+, summed over COLUMNS, which count each flavour: in 64 bit, those lie like columns.
kernel void add_outer_weights(Output weights, Input y, Input x, double factor, CloverScalars c,
                              int parity, int sites) {
    const int site = (int)get_global_id(0);
    for (int column = 0; site < sites && holds_quarks(c, site) && column < COLUMNS; column++) {
        const Spinor left = load_spinor(x, site, column), right = load_spinor(y, site, column);
        UNROLL_COLOURS
        for (int k = 0; k < 3; k++) {
            Matrix traces[2] = {matrix_zero(), matrix_zero()};
            UNROLL
            for (int s = 0; s < 4; s++) {
                Vector v = left.s[s / 2 * 2 + pauli_partner(k, s % 2)];
                UNROLL
                for (int c = 0; c < COLOURS; c++)
                    v.c[c] = rotate_by(1 + pauli_power(k, s % 2), v.c[c]);
                traces[s / 2] = add_outer_product(traces[s / 2], v, right.s[s]);
            }
            add_weights(weights, site + parity * sites, k, factor, traces);
        }
    }
}

// For X = part 0 of some blocks with INVERSE_PARTS. As dT is Hermitian, no other part would count.
kernel void add_block_weights(Output weights, Input blocks, double factor, CloverScalars c,
                              int parity, int sites) {
    const int site = (int)get_global_id(0);
    if (site >= sites || !holds_quarks(c, site))
        return;
    const Layout layout = block_layout(INVERSE_PARTS);
    const Hermitian h[2] = {load_block(blocks, layout, site, 0, 0),
                            load_block(blocks, layout, site, 0, 1)};
    UNROLL_COLOURS
    for (int k = 0; k < 3; k++) {
        Matrix traces[2] = {matrix_zero(), matrix_zero()};
        UNROLL_COLOURS
        for (int n = 0; n < 4 * COLOURS * COLOURS; n++) {
            const int chirality = n % 2, s = n / 2 % 2, a = n / 4 / COLOURS, b = n / 4 % COLOURS;
            const Complex z =
                entry(&h[chirality], pauli_partner(k, s) * COLOURS + a, s * COLOURS + b);
            AT(traces[chirality], a, b) =
                add(AT(traces[chirality], a, b), rotate_by(1 + pauli_power(k, s), z));
        }
        add_weights(weights, site + parity * sites, k, factor, traces);
    }
}
