// Building the coarse operator of coarse.cl from its action on unit vectors.
#include "multigrid/invert.cl"

// Column c is the unit vector first + c at every site.
kernel void unit_columns(Output field, int first, int sites) {
    const int site = (int)get_global_id(0) / VECTORS, cell = (int)get_global_id(0) % VECTORS;
    const int column = (int)get_global_id(1);
    const Cell value = {{{2 * cell == first + column, 0}, {2 * cell + 1 == first + column, 0}}};
    if (site < sites)
        store_cell(value, field, site, cell, column);
}

// The images for one stencil point. That for ON_SITE is of all nine together, and comes last, so
// that the hops can be taken off it.
kernel void store_columns(global uint *matrices, Input field, int dir, int first, int sites) {
    const int site = (int)get_global_id(0) / VECTORS, cell = (int)get_global_id(0) % VECTORS;
    const int column = (int)get_global_id(1);
    if (site >= sites || first + column >= COARSE_ROWS)
        return;
    const Cell value = load_cell(field, site, cell, column);
    matrices += ((size_t)site * STENCIL_POINTS * COARSE_ROWS + first + column) * COARSE_ROWS;
    for (int k = 0; k < 2; k++) {
        float2 entry = (float2)(value.z[k].re, value.z[k].im);
        for (int hop = 0; dir == ON_SITE && hop < ON_SITE; hop++)
            entry -= from_halves(matrices[hop * ENTRIES + 2 * cell + k]);
        store_halves(entry, matrices + dir * ENTRIES + 2 * cell + k);
    }
}

// (X + shift.x + i shift.y gamma5)^-1
DENSE_KERNEL void invert_sites(global uint *inverses, global const uint *matrices, float2 shift) {
    local float2 own[ENTRIES], edges[2 * COARSE_ROWS];
    matrices += (get_group_id(0) * STENCIL_POINTS + ON_SITE) * ENTRIES;
    FOR_ENTRIES_OF_ITEM (e, ENTRIES) {
        own[e] = from_halves(matrices[e]);
        if (e % (COARSE_ROWS + 1) == 0)
            own[e] += e < ENTRIES / 2 ? shift : conjugated(shift);
    }
    invert(own, edges);
    FOR_ENTRIES_OF_ITEM (e, ENTRIES)
        store_halves(own[e], inverses + get_group_id(0) * ENTRIES + e);
}
