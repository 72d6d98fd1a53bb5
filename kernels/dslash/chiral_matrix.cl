// The matrices of src/dslash/chiral_matrix.h. A work-group has several columns of the same sites,
// so most of its loads come from the cache.
#include "common/sweep.cl"
#include "field/site.cl"

// `strides` lead through the entries along the columns of `out` and of `in`. `added` may be null.
kernel void apply_chiral_matrix(Tiles tiles, Output out, Input in, Input added,
                                global const double2 *entries, int2 strides, int sites) {
    const int site = swept_site(tiles);
    if (site >= sites)
        return;
    Site sum = {0};
    if (added)
        sum = load(added, site);
#pragma unroll 1
    for (int column = 0; column < IN_COLUMNS; column++) {
        const double2 entry = entries[own_column() * strides.x + column * strides.y];
        const scalar plus = (scalar)entry.x, minus = (scalar)entry.y;
        Site psi;
        load_site(psi.z, LAYOUT(BITS, IN_COLUMNS, COMPONENTS), in, site, column);
        UNROLL
        for (int k = 0; k < COMPONENTS; k++)
            sum.z[k] = add_scaled(sum.z[k], k < COMPONENTS / 2 ? plus : minus, psi.z[k]);
    }
    store(out, site, sum);
}
