// Between a level and the next coarser one. A fine site has CELLS cells of COMPONENTS numbers in
// FINE_BITS, and the first half of these rows is one chirality. The prolongator of one parity is an
// array [site][row][vector] of floats. Coarse sites are numbered over both parities, even first.
#include "multigrid/product.cl"

#define FINE_LAYOUT LAYOUT(FINE_BITS, COLUMNS, COMPONENTS)
#define FINE_ROWS (CELLS * COMPONENTS)

enum { SITES_IN_CHUNK = CHUNK / (FINE_ROWS * COLUMNS) };

INLINE void fetch_members(local float2 *chunk, local int *sites, global const void *fine,
                          global const int *members, int count) {
    FOR_SHARE_OF_ITEM (i, count * CELLS * COLUMNS) {
        const int column = i % COLUMNS, cell = i / COLUMNS, site = members[cell / CELLS];
        Complex z[COMPONENTS] = {0};
        if (site >= 0)
            load_site(z, FINE_LAYOUT, fine, site * CELLS + cell % CELLS, column);
        UNROLL
        for (int k = 0; k < COMPONENTS; k++)
            chunk[(cell * COMPONENTS + k) * COLUMNS + column] = (float2)(z[k].re, z[k].im);
        if (i % (CELLS * COLUMNS) == 0)
            sites[cell / CELLS] = max(site, 0);
    }
}

// P^+ fine over the `count` members of each block, of which those that are -1 are absent. It is
// added to the coarse field if `adds`. The second chirality is multiplied by `sign`.
PRODUCT_KERNEL void restrict_to_blocks(Output even, Output odd, Input fine,
                                       global const float4 *prolongator, global const int *members,
                                       int count, int adds, float sign) {
    SCRATCH(scratch);
    local int sites[SITES_IN_CHUNK];
    const int block = (int)get_group_id(0), chirality = own_cell() / (VECTORS / 2);
    Cell sums[COLUMNS] = {0}, results[RESULTS];
    for (int first = 0; first < count; first += SITES_IN_CHUNK) {
        const int present = min((int)SITES_IN_CHUNK, count - first);
        barrier(CLK_LOCAL_MEM_FENCE);
        fetch_members(scratch, sites, fine, members + block * count + first, present);
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL_BY_6_ON_GPU
        for (int i = own_slice(); i < present * FINE_ROWS / 2; i += SLICES) {
            const int member = i / (FINE_ROWS / 2),
                      row = i % (FINE_ROWS / 2) + chirality * FINE_ROWS / 2;
            const size_t place = (size_t)sites[member] * FINE_ROWS + row;
            const float4 entries = prolongator[place * (VECTORS / 2) + own_cell() % (VECTORS / 2)];
            add_row(sums, entries * (float4)(1, -1, 1, -1),
                    scratch + (member * FINE_ROWS + row) * COLUMNS);
        }
    }
    add_slices(results, sums, scratch);
    const int half_count = (int)get_num_groups(0) / 2, site = block % half_count;
    global void *coarse = block < half_count ? even : odd;
    UNROLL
    for (int n = 0; n < RESULTS; n++) {
        const int column = own_slice() + n * SLICES;
        Cell value = {0};
        if (adds && column < COLUMNS)
            value = load_cell(coarse, site, own_cell(), column);
        if (column < COLUMNS)
            store_cell(cell_add_scaled(value, chirality ? sign : 1, results[n]), coarse, site,
                       own_cell(), column);
    }
}

// fine = P coarse, with the same sign. Neighbouring work-items are the columns of one cell, which
// read the same part of the prolongator.
kernel void prolong(Output fine, Input even, Input odd, global const float4 *prolongator,
                    global const int *blocks, int half_count, float sign, int cells) {
    const int cell = (int)get_global_id(0) / COLUMNS, column = (int)get_global_id(0) % COLUMNS;
    if (cell >= cells)
        return;
    const int block = blocks[cell / CELLS], first_row = cell % CELLS * COMPONENTS;
    global const void *coarse = block < half_count ? even : odd;
    prolongator += (size_t)cell * COMPONENTS * (VECTORS / 2);
    Complex z[COMPONENTS] = {0};
    UNROLL
    for (int part = 0; part < 2; part++) {
        const int start = part * COMPONENTS / 2, chirality = (first_row + start) / (FINE_ROWS / 2);
        UNROLL_ON_GPU
        for (int pair = 0; pair < VECTORS / 2; pair++) {
            const Cell e =
                load_cell(coarse, block % half_count, chirality * VECTORS / 2 + pair, column);
            UNROLL
            for (int k = start; k < start + COMPONENTS / 2; k++) {
                const float4 entries = prolongator[k * (VECTORS / 2) + pair];
                z[k] = add_product(z[k], complex_from(entries.lo), e.z[0]);
                z[k] = add_product(z[k], complex_from(entries.hi), e.z[1]);
            }
        }
        UNROLL
        for (int k = start; k < start + COMPONENTS / 2; k++)
            z[k] = scale(chirality ? sign : 1, z[k]);
    }
    store_site(z, FINE_LAYOUT, fine, cell, column);
}

// The columns of a field become the vectors from `first` on.
kernel void set_vectors(global float2 *prolongator, Input fine, int first, int cells) {
    const int cell = (int)get_global_id(0), column = (int)get_global_id(1);
    if (cell >= cells || first + column >= VECTORS)
        return;
    Complex z[COMPONENTS];
    load_site(z, FINE_LAYOUT, fine, cell, column);
    UNROLL
    for (int k = 0; k < COMPONENTS; k++)
        prolongator[((size_t)cell * COMPONENTS + k) * VECTORS + first + column] =
            (float2)(z[k].re, z[k].im);
}
