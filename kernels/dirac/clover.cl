// The clover term C = 1 - weight sum_{m<n} gamma_m gamma_n F_mn. With B = (F_yz, F_zx, F_xy) and
// E = (F_xt, F_yt, F_zt), its two chiral blocks are 1 - i weight sum_k sigma_k (B_k +- E_k).
#include "common/sum.cl"
#include "dirac/blocks.cl"
#include "dirac/spinors.cl"
#include "gauge/planes.cl"

// Row s of the Pauli matrix k has one entry: i^pauli_power in the column pauli_partner.
INLINE int pauli_partner(int k, int s) {
    return k == 2 ? s : 1 - s;
}

INLINE int pauli_power(int k, int s) {
    return k == 0 ? 0 : k == 1 ? 3 - 2 * s : 2 * s;
}

kernel void clover_blocks(Output blocks, Input strength, double weight, int parity) {
    const int site = (int)get_global_id(0), chirality = (int)get_global_id(1);
    if (site >= HALF_VOLUME)
        return;
    Matrix g[3];
    UNROLL
    for (int k = 0; k < 3; k++)
        g[k] = matrix_add_scaled(load_plane(strength, site + parity * HALF_VOLUME, k),
                                 1 - 2 * chirality,
                                 load_plane(strength, site + parity * HALF_VOLUME, 3 + k));
    Hermitian c;
    UNROLL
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
// a|.
INLINE double invert(Complex *a) {
    double determinant2 = 1;
    UNROLL
    for (int p = 0; p < BLOCK; p++) {
        Complex *row = a + p * BLOCK;
        determinant2 *= norm2(row[p]);
        const Complex inverse = scale(1 / norm2(row[p]), conjugate(row[p]));
        row[p] = complex_of(1, 0);
        UNROLL
        for (int j = 0; j < BLOCK; j++)
            row[j] = times(inverse, row[j]);
        UNROLL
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

// Stores the inverse of A = C + i twist gamma5 in INVERSE_PARTS parts, and sums log |det A|.
SUMMING_KERNEL void invert_blocks(global double *partials, Output inverse, Input blocks,
                                  double twist) {
    local double scratch[GROUP];
    const int chirality = (int)get_global_id(1);
    double sum = 0;
    FOR_SITES_OF_ITEM (site, HALF_VOLUME) {
        Hermitian h = load_block(blocks, block_layout(1), site, 0, chirality);
        Complex a[BLOCK * BLOCK];
        UNROLL
        for (int n = 0; n < BLOCK * BLOCK; n++) {
            a[n] = entry(&h, n / BLOCK, n % BLOCK);
            a[n].im += n % (BLOCK + 1) == 0 ? (1 - 2 * chirality) * twist : 0;
        }
        sum += invert(a);
        UNROLL
        for (int part = 0; part < INVERSE_PARTS; part++) {
            UNROLL
            for (int n = 0; n < BLOCK * BLOCK; n++) {
                const Complex mirrored = rotate_by(3 * part, a[n % BLOCK * BLOCK + n / BLOCK]);
                set_entry(&h, n / BLOCK, n % BLOCK,
                          scale(0.5, add(rotate_by(3 * part, a[n]), conjugate(mirrored))));
            }
            store_site(h.z, block_layout(INVERSE_PARTS), inverse, site, 2 * part + chirality);
        }
    }
    store_partials(ADD, &sum, 1, scratch, partials);
}

// An action that changes by Re tr(dC X), with X in spin and colour, changes by sum Re tr(dF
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

// For X = x y^+, summed over columns.
kernel void add_outer_weights(Output weights, Input y, Input x, double factor, int parity) {
    const int site = (int)get_global_id(0);
    for (int column = 0; site < HALF_VOLUME && column < COLUMNS; column++) {
        const Spinor left = load_spinor(x, site, column), right = load_spinor(y, site, column);
        UNROLL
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
            add_weights(weights, site + parity * HALF_VOLUME, k, factor, traces);
        }
    }
}

// For X = the inverse on the even sites. As dC is Hermitian, only its part 0 counts.
kernel void add_inverse_weights(Output weights, Input inverse, double factor) {
    const int site = (int)get_global_id(0);
    if (site >= HALF_VOLUME)
        return;
    const Layout layout = block_layout(INVERSE_PARTS);
    const Hermitian h[2] = {load_block(inverse, layout, site, 0, 0),
                            load_block(inverse, layout, site, 0, 1)};
    UNROLL
    for (int k = 0; k < 3; k++) {
        Matrix traces[2] = {matrix_zero(), matrix_zero()};
        UNROLL
        for (int n = 0; n < 4 * COLOURS * COLOURS; n++) {
            const int chirality = n % 2, s = n / 2 % 2, a = n / 4 / COLOURS, b = n / 4 % COLOURS;
            const Complex z =
                entry(&h[chirality], pauli_partner(k, s) * COLOURS + a, s * COLOURS + b);
            AT(traces[chirality], a, b) =
                add(AT(traces[chirality], a, b), rotate_by(1 + pauli_power(k, s), z));
        }
        add_weights(weights, site, k, factor, traces);
    }
}
