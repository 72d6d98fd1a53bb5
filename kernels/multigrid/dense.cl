// The inverse of a coarse level's Schur complement, 1 - Z_oe Z_eo with Z = X^-1 Y, by Gauss-Jordan
// elimination in blocks. A block couples two sites and is [column][row] in floats. The whole is
// [site of the rows][site of the columns], and a work-group makes one block.
#include "multigrid/invert.cl"
#include "multigrid/product.cl"

// A work-item's entries of a block are DENSE_SIDE apart in both directions.
enum { SHARE = (COARSE_ROWS + DENSE_SIDE - 1) / DENSE_SIDE };

typedef struct {
    float2 at[SHARE][SHARE];
} Share;

#define FOR_SHARE(i, j)             \
    UNROLL                          \
    for (int i = 0; i < SHARE; i++) \
        UNROLL                      \
    for (int j = 0; j < SHARE; j++)

INLINE int own_row(int i) {
    return (int)get_local_id(0) % DENSE_SIDE + DENSE_SIDE * i;
}

INLINE int own_column(int j) {
    return (int)get_local_id(0) / DENSE_SIDE + DENSE_SIDE * j;
}

// A share may reach beyond the block, where it reads the edge.
INLINE float2 entry_of(global const void *block, int row, int column, bool is_half) {
    const int e = min(column, COARSE_ROWS - 1) * COARSE_ROWS + min(row, COARSE_ROWS - 1);
    return is_half ? from_halves(((global const uint *)block)[e])
                   : ((global const float2 *)block)[e];
}

INLINE void load_share(Share *share, global const float2 *block) {
    FOR_SHARE (i, j)
        share->at[i][j] = entry_of(block, own_row(i), own_column(j), false);
}

INLINE void store_share(const Share *share, global float2 *block) {
    FOR_SHARE (i, j)
        if (own_row(i) < COARSE_ROWS && own_column(j) < COARSE_ROWS)
            block[own_column(j) * COARSE_ROWS + own_row(i)] = share->at[i][j];
}

// sum += sign a b
INLINE void add_block_product(Share *sum, float sign, global const void *a, global const void *b,
                              bool are_halves) {
    UNROLL_BY_6_ON_GPU
    for (int k = 0; k < COARSE_ROWS; k++)
        FOR_SHARE (i, j)
            sum->at[i][j] =
                plus_product(sum->at[i][j], sign * entry_of(a, own_row(i), k, are_halves),
                             entry_of(b, k, own_column(j), are_halves));
}

// Z, as [site][dir].
DENSE_KERNEL void divide_hops(global float2 *restrict z, global const uint *restrict matrices,
                              global const uint *restrict inverses) {
    const size_t site = get_group_id(0), dir = get_group_id(1);
    Share sum = {0};
    add_block_product(&sum, 1, inverses + site * ENTRIES,
                      matrices + (site * STENCIL_POINTS + dir) * ENTRIES, true);
    store_share(&sum, z + (site * ON_SITE + dir) * ENTRIES);
}

INLINE size_t block_at(int row, int column, int sites) {
    return ((size_t)row * sites + column) * ENTRIES;
}

DENSE_KERNEL void assemble(global float2 *restrict a, global const float2 *restrict z_even,
                           global const float2 *restrict z_odd, global const int *even_neighbours,
                           global const int *odd_neighbours, int sites) {
    const int row = (int)get_group_id(0), column = (int)get_group_id(1);
    Share sum;
    FOR_SHARE (i, j)
        sum.at[i][j] = (float2)(row == column && own_row(i) == own_column(j), 0);
    for (int path = 0; path < ON_SITE * ON_SITE; path++) {
        const int first = path / ON_SITE, second = path % ON_SITE;
        const int between = odd_neighbours[row * STENCIL_POINTS + first];
        if (even_neighbours[between * STENCIL_POINTS + second] == column)
            add_block_product(&sum, -1, z_odd + block_at(row, first, ON_SITE),
                              z_even + block_at(between, second, ON_SITE), false);
    }
    store_share(&sum, a + block_at(row, column, sites));
}

// The next three make a step of the elimination, from `a` to `next`.
DENSE_KERNEL void invert_pivot(global float2 *restrict next, global const float2 *restrict a,
                               int pivot, int sites) {
    local float2 own[ENTRIES], edges[2 * COARSE_ROWS];
    FOR_ENTRIES_OF_ITEM (e, ENTRIES)
        own[e] = a[block_at(pivot, pivot, sites) + e];
    invert(own, edges);
    FOR_ENTRIES_OF_ITEM (e, ENTRIES)
        next[block_at(pivot, pivot, sites) + e] = own[e];
}

DENSE_KERNEL void divide_row(global float2 *next, global const float2 *restrict a, int pivot,
                             int sites) {
    const int column = (int)get_group_id(0);
    if (column == pivot)
        return;
    Share sum = {0};
    add_block_product(&sum, 1, next + block_at(pivot, pivot, sites),
                      a + block_at(pivot, column, sites), false);
    store_share(&sum, next + block_at(pivot, column, sites));
}

DENSE_KERNEL void eliminate(global float2 *next, global const float2 *restrict a, int pivot,
                            int sites) {
    const int row = (int)get_group_id(0), column = (int)get_group_id(1);
    if (row == pivot)
        return;
    Share sum = {0};
    if (column != pivot)
        load_share(&sum, a + block_at(row, column, sites));
    add_block_product(&sum, -1, a + block_at(row, pivot, sites),
                      next + block_at(pivot, column, sites), false);
    store_share(&sum, next + block_at(row, column, sites));
}

// out = a in
PRODUCT_KERNEL void dense_times(Output out, global const float4 *a, Input in, int sites) {
    enum { SITES_IN_CHUNK = CHUNK / (COARSE_ROWS * COLUMNS) };
    SCRATCH(scratch);
    const int site = (int)get_group_id(0);
    Cell sums[COLUMNS] = {0}, results[RESULTS];
    for (int first = 0; first < sites; first += SITES_IN_CHUNK) {
        const int count = min((int)SITES_IN_CHUNK, sites - first);
        global const float4 *blocks = a + block_at(site, first, sites) / 2;
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_SHARE_OF_ITEM (i, count * VECTORS * COLUMNS)
            put_cell(scratch, load_cell(in, first, i / COLUMNS, i % COLUMNS), i / COLUMNS,
                     i % COLUMNS);
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL_BY_6_ON_GPU
        for (int row = own_slice(); row < count * COARSE_ROWS; row += SLICES)
            add_row(sums, blocks[row * VECTORS + own_cell()], scratch + row * COLUMNS);
    }
    add_slices(results, sums, scratch);
    FOR_RESULTS (n, column)
        store_cell(results[n], out, site, own_cell(), column);
}
