// The inverse of the site term A on the even sites, and its determinant.
#include "common/sum.cl"
#include "dslash/blocks.cl"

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

// Inverts h + i shift into a, and adds to the sums of log |det| and of the negative pivots.
INLINE void invert_shifted(Complex *a, Hermitian h, real shift, double *sums) {
    UNROLL_COLOURS
    for (int n = 0; n < BLOCK * BLOCK; n++) {
        a[n] = entry(&h, n / BLOCK, n % BLOCK);
        a[n].im += n % (BLOCK + 1) == 0 ? shift : 0;
    }
    sums[0] += invert(a, &sums[1]);
}

// a is part 0 plus i times part 1.
INLINE Hermitian part_of(const Complex *a, int part) {
    Hermitian h;
    UNROLL_COLOURS
    for (int n = 0; n < BLOCK * BLOCK; n++) {
        const Complex mirrored = rotate_by(3 * part, a[n % BLOCK * BLOCK + n / BLOCK]);
        set_entry(&h, n / BLOCK, n % BLOCK,
                  scale(0.5, add(rotate_by(3 * part, a[n]), conjugate(mirrored))));
    }
    return h;
}

// Stores INVERSE_PARTS parts: of (C + i twist gamma5)^-1 for one flavour. For a doublet they are
// C N and N, with N = (C^2 + twist^2 - mixing^2)^-1.
SUMMING_KERNEL void invert_blocks(global double *partials, Output inverse, Input blocks,
                                  double twist, double mixing, int sites) {
    local double scratch[2 * GROUP];
    const int chirality = (int)get_global_id(1);
    double sums[2] = {0, 0};
    FOR_SITES_OF_ITEM (site, sites) {
        const Hermitian c = load_block(blocks, block_layout(1), site, 0, chirality);
        Complex a[BLOCK * BLOCK];
        if (FLAVOURS == 2)
            invert_shifted(a, commuting_product(c, c, twist * twist - mixing * mixing), 0, sums);
        else
            invert_shifted(a, c, (1 - 2 * chirality) * twist, sums);
        UNROLL
        for (int part = 0; part < INVERSE_PARTS; part++) {
            Hermitian h = part_of(a, FLAVOURS == 2 ? 0 : part);
            if (FLAVOURS == 2 && part == 0)
                h = commuting_product(c, h, 0);
            store_site(h.z, block_layout(INVERSE_PARTS), inverse, site, 2 * part + chirality);
        }
    }
    store_partials(ADD, sums, 2, scratch, partials);
}
