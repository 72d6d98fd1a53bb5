// A coarse operator, P^+ D P = X + Y, where X acts within a site and Y hops. Each site has a matrix
// of halves, as [column][row], for each stencil point, and apart from those one for X^-1.
#include "multigrid/product.cl"

enum { DIRS_IN_CHUNK = CHUNK / (COARSE_ROWS * COLUMNS), PAIRS_IN_MATRIX = COARSE_ROWS * VECTORS };

// Ghosts have the negative numbers from -1 down.
INLINE void fetch_neighbours(local float2 *chunk, global const void *in, global const void *ghosts,
                             global const int *neighbours, int dirs) {
    FOR_SHARE_OF_ITEM (i, dirs * VECTORS * COLUMNS) {
        const int column = i % COLUMNS, cell = i / COLUMNS, site = neighbours[cell / VECTORS];
        put_cell(chunk,
                 load_cell(site < 0 ? ghosts : in, site < 0 ? ~site : site, cell % VECTORS, column),
                 cell, column);
    }
}

// Of some matrices side by side and the chunk. All items must call it.
INLINE void add_rows(Cell *sums, global const uint2 *matrices, local const float2 *chunk,
                     int rows) {
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL_BY_6_ON_GPU
    for (int row = own_slice(); row < rows; row += SLICES)
        add_row(sums, pair_from_halves(matrices[row * VECTORS + own_cell()]),
                chunk + row * COLUMNS);
}

// A field that is null adds nothing.
INLINE void add_field(Cell *results, float weight, global const void *field, int site) {
    FOR_RESULTS (n, column)
        if (field)
            results[n] =
                cell_add_scaled(results[n], weight, load_cell(field, site, own_cell(), column));
}

// All items must call it.
INLINE void multiply_results(Cell *results, global const uint2 *matrix, local float2 *scratch) {
    Cell sums[COLUMNS] = {0};
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_RESULTS (n, column)
        put_cell(scratch, results[n], own_cell(), column);
    add_rows(sums, matrix, scratch, COARSE_ROWS);
    add_slices(results, sums, scratch);
}

// out = weights.x X^-1 (sum matrix in - source) + weights.y first + weights.z second, where the sum
// is over the stencil points from dirs.x up to dirs.y. The last three fields may be null, and
// X^-1 is only there if it DIVIDES. If there is an order of the sites, it skips the first ones.
PRODUCT_KERNEL void coarse_hop(Output out, Input in, Input ghosts, global const uint2 *matrices,
                               global const uint2 *inverses, global const int *neighbours,
                               global const int *order, int skipped, int2 dirs, Input source,
                               Input first, Input second, float4 weights) {
    SCRATCH(scratch);
    const int site = order ? order[skipped + (int)get_group_id(0)] : (int)get_group_id(0);
    Cell sums[COLUMNS] = {0}, results[RESULTS];
    for (int dir = dirs.x; dir < dirs.y; dir += DIRS_IN_CHUNK) {
        const int count = min((int)DIRS_IN_CHUNK, dirs.y - dir);
        const size_t point = (size_t)site * STENCIL_POINTS + dir;
        barrier(CLK_LOCAL_MEM_FENCE);
        fetch_neighbours(scratch, in, ghosts, neighbours + point, count);
        add_rows(sums, matrices + point * PAIRS_IN_MATRIX, scratch, count * COARSE_ROWS);
    }
    add_slices(results, sums, scratch);
    add_field(results, -1, source, site);
    if (DIVIDES)
        multiply_results(results, inverses + (size_t)site * PAIRS_IN_MATRIX, scratch);
    FOR_RESULTS (n, column)
        results[n] = cell_add_scaled((Cell){0}, weights.x, results[n]);
    add_field(results, weights.y, first, site);
    add_field(results, weights.z, second, site);
    FOR_RESULTS (n, column)
        store_cell(results[n], out, site, own_cell(), column);
}

// `sources` holds (site, region) for each slot.
kernel void pack_cells(Output packed, Input field, global const int2 *sources, int slots) {
    const int slot = (int)get_global_id(0) / VECTORS, cell = (int)get_global_id(0) % VECTORS;
    const int column = (int)get_global_id(1);
    if (slot < slots && sources[slot].x >= 0)
        store_cell(load_cell(field, sources[slot].x, cell, column), packed, slot, cell, column);
}
