// Correlators at each site of one parity, as the columns of a density, whose sites for this parity
// begin at `first`. One build serves all lattices.
#include "common/points.cl"
#include "common/sum.cl"
#include "measure/blocks.cl"

#define DENSITY_LAYOUT LAYOUT(64, DENSITIES, 1)

// Each column has a term for each block, of the form tr(A B^+).
kernel void mesons(Output density, Input quark, Input antiquark, global const WickTerm *terms,
                   int count, int sites, int first) {
    const int site = (int)get_global_id(0), column = (int)get_global_id(1);
    if (site >= sites || column >= count)
        return;
    Complex sum = complex_of(0, 0);
    for (int i = SPINS * SPINS * column; i < SPINS * SPINS * (column + 1); i++) {
        const Matrix a = load_block(quark, site, terms[i].blocks[0]);
        const Matrix b = load_block(antiquark, site, terms[i].blocks[1]);
        Complex overlap = complex_of(0, 0);
        UNROLL
        for (int k = 0; k < COLOURS * COLOURS; k++)
            overlap = add_product(overlap, a.e[k], conjugate(b.e[k]));
        sum = add_product(sum, weight_of(terms + i, 0), overlap);
    }
    store_site(&sum, DENSITY_LAYOUT, density, first + site, column);
}

#if COLOURS == 3 && SPINS == 4
INLINE Complex mixed_determinant(Matrix a, Matrix b, Matrix c) {
    Complex sum = complex_of(0, 0);
    UNROLL
    for (int entry = 0; entry < 9; entry++)
        sum = add_product(sum, cofactor_of(a, b, entry), c.e[entry]);
    return sum;
}

// Several work-items share a site's terms, so that few sites at a time must fit into the cache.
// Each leaves its own part of the baryons.
kernel void baryons(Output density, Input quark, Input other, global const WickTerm *terms,
                    int count, int sites, int first) {
    const int site = (int)get_global_id(0), share = (int)get_global_id(1);
    if (site >= sites)
        return;
    Complex sums[BARYONS] = {0};
    for (int i = share; i < count; i += DENSITIES / BARYONS) {
        global const int *blocks = terms[i].blocks;
        const Complex value = mixed_determinant(
            load_block(quark, site, blocks[0]), load_block(quark, site, blocks[1]),
            load_block(blocks[2] < BLOCKS ? quark : other, site, blocks[2] % BLOCKS));
        UNROLL
        for (int k = 0; k < BARYONS; k++)
            sums[k] = add_product(sums[k], weight_of(terms + i, k), value);
    }
    UNROLL
    for (int k = 0; k < BARYONS; k++)
        store_site(&sums[k], DENSITY_LAYOUT, density, first + site, BARYONS * share + k);
}
#endif

// Sums exp(-i pi wave . (x + offset)) density(x) over each time slice.
SUMMING_KERNEL void project(global double *partials, Input density, double4 wave, int4 offset,
                            int4 extents) {
    local double scratch[2 * GROUP];
    const int slice_sites = extents.x * extents.y * extents.z / 2;
    Complex sum = complex_of(0, 0);
    for (int parity = 0; parity < 2; parity++) {
        FOR_SITES_OF_SLICE (site, slice_sites) {
            Complex value;
            load_site(&value, DENSITY_LAYOUT, density, parity * slice_sites * extents.w + site,
                      (int)get_global_id(1));
            sum = add_product(sum, plane_wave(-wave, local_point(site, parity, extents) + offset),
                              value);
        }
    }
    const double parts[2] = {sum.re, sum.im};
    store_partials(ADD, parts, 2, scratch, partials);
}
