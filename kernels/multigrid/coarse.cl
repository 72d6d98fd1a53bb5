// A coarse operator, P^+ D P = X + Y, where X acts within a site and Y hops. Each site has a matrix
// of halves, as [column][row], for each stencil point: X^-1 Y for the eight hops, and then X^-1.
#include "multigrid/product.cl"

enum { DIRS_IN_CHUNK = CHUNK / (COARSE_ROWS * COLUMNS) };

// Ghosts have the negative numbers from -1 down.
INLINE void fetch_neighbours(local float2 *chunk, global const void *in, global const void *ghosts,
                             global const int *neighbours, int dirs) {
    FOR_SHARE_OF_ITEM (i, dirs * VECTORS * COLUMNS) {
        const int column = i % COLUMNS, cell = i / COLUMNS, site = neighbours[cell / VECTORS];
        const Cell value =
            load_cell(site < 0 ? ghosts : in, site < 0 ? ~site : site, cell % VECTORS, column);
        UNROLL
        for (int k = 0; k < 2; k++)
            chunk[(2 * cell + k) * COLUMNS + column] = (float2)(value.z[k].re, value.z[k].im);
    }
}

// out = weights.x sum matrix in + weights.y first + weights.z second, over the stencil points from
// dirs.x up to dirs.y. The last two fields may be null.
PRODUCT_KERNEL void coarse_hop(Output out, Input in, Input ghosts, global const half *matrices,
                               global const int *neighbours, int2 dirs, Input first, Input second,
                               float4 weights) {
    SCRATCH(scratch);
    const int site = (int)get_group_id(0);
    Cell sums[COLUMNS] = {0}, results[RESULTS];
    for (int dir = dirs.x; dir < dirs.y; dir += DIRS_IN_CHUNK) {
        const int count = min((int)DIRS_IN_CHUNK, dirs.y - dir);
        const size_t start =
            ((size_t)site * STENCIL_POINTS + dir) * COARSE_ROWS * VECTORS + own_cell();
        barrier(CLK_LOCAL_MEM_FENCE);
        fetch_neighbours(scratch, in, ghosts, neighbours + site * STENCIL_POINTS + dir, count);
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL_BY_6_ON_GPU
        for (int row = own_slice(); row < count * COARSE_ROWS; row += SLICES)
            add_row(sums, vloada_half4(start + row * VECTORS, matrices), scratch + row * COLUMNS);
    }
    add_slices(results, sums, scratch);
    UNROLL
    for (int n = 0; n < RESULTS; n++) {
        const int column = own_slice() + n * SLICES;
        if (column >= COLUMNS)
            continue;
        Cell value = cell_add_scaled((Cell){0}, weights.x, results[n]);
        if (first)
            value = cell_add_scaled(value, weights.y, load_cell(first, site, own_cell(), column));
        if (second)
            value = cell_add_scaled(value, weights.z, load_cell(second, site, own_cell(), column));
        store_cell(value, out, site, own_cell(), column);
    }
}

// `sources` holds (site, region) for each slot.
kernel void pack_cells(Output packed, Input field, global const int2 *sources, int slots) {
    const int slot = (int)get_global_id(0) / VECTORS, cell = (int)get_global_id(0) % VECTORS;
    const int column = (int)get_global_id(1);
    if (slot < slots && sources[slot].x >= 0)
        store_cell(load_cell(field, sources[slot].x, cell, column), packed, slot, cell, column);
}
