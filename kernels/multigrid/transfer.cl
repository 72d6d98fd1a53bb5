// Between a level and the next coarser one. A fine site has CELLS cells of COMPONENTS numbers in
// FINE_BITS. A work-group takes one block, whose number is twice its coarse site plus its parity.
// It has `count` members of the fine field's parity, of which those that are -1 are absent.
#include "multigrid/product.cl"
#include "multigrid/prolongator.cl"

#define FINE_LAYOUT LAYOUT(FINE_BITS, COLUMNS, COMPONENTS)
#define CELLS (FINE_ROWS / COMPONENTS)

enum { SITES_IN_CHUNK = CHUNK / (FINE_ROWS * COLUMNS), CHIRAL_PAIRS = ROW_PAIRS / 2 };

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

// P^+ fine, with a factor for each chirality. It is added to the coarse field if `adds`.
PRODUCT_KERNEL void restrict_to_blocks(Output even, Output odd, Input fine,
                                       global const uint4 *prolongator, global const int *members,
                                       int count, int adds, float2 factors) {
    SCRATCH(scratch);
    local int sites[SITES_IN_CHUNK];
    const int block = (int)get_group_id(0), chirality = own_cell() / VECTOR_PAIRS;
    Cell sums[COLUMNS] = {0}, results[RESULTS];
    for (int first = 0; first < count; first += SITES_IN_CHUNK) {
        const int present = min((int)SITES_IN_CHUNK, count - first);
        barrier(CLK_LOCAL_MEM_FENCE);
        fetch_members(scratch, sites, fine, members + block * count + first, present);
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL_BY_6_ON_GPU
        for (int i = own_slice(); i < present * CHIRAL_PAIRS; i += SLICES) {
            const int member = i / CHIRAL_PAIRS, pair = i % CHIRAL_PAIRS + chirality * CHIRAL_PAIRS;
            const uint4 word = prolongator[word_of(sites[member], own_cell() % VECTOR_PAIRS, pair)];
            local const float2 *rows = scratch + (member * FINE_ROWS + 2 * pair) * COLUMNS;
            add_row(sums, pair_from_halves(word.lo) * (float4)(1, -1, 1, -1), rows);
            add_row(sums, pair_from_halves(word.hi) * (float4)(1, -1, 1, -1), rows + COLUMNS);
        }
    }
    add_slices(results, sums, scratch);
    global void *coarse = block % 2 ? odd : even;
    FOR_RESULTS (n, column) {
        Cell value = {0};
        if (adds)
            value = load_cell(coarse, block / 2, own_cell(), column);
        store_cell(cell_add_scaled(value, chirality ? factors.y : factors.x, results[n]), coarse,
                   block / 2, own_cell(), column);
    }
}

// As [pair of vectors][column][chirality].
INLINE void fetch_block(local float4 *block, global const void *coarse, int site, float2 factors) {
    for (int i = (int)get_local_id(0); i < VECTORS * COLUMNS; i += PROLONG_ITEMS) {
        const Cell e =
            load_cell(coarse, site, i % 2 * VECTOR_PAIRS + i / 2 / COLUMNS, i / 2 % COLUMNS);
        block[i] =
            (i % 2 ? factors.y : factors.x) * (float4)(e.z[0].re, e.z[0].im, e.z[1].re, e.z[1].im);
    }
}

// Leaves a pair of rows of a fine site in rows[column][work-item].
INLINE void prolong_rows(local float4 *rows, local const float4 *block,
                         global const uint4 *prolongator, int site, int row_pair) {
    float2 sums[COLUMNS][2] = {0};
    block += row_pair / CHIRAL_PAIRS;
    UNROLL_BY_6_ON_GPU
    for (int pair = 0; pair < VECTOR_PAIRS; pair++) {
        const uint4 word = prolongator[word_of(site, pair, row_pair)];
        const float4 entries[] = {pair_from_halves(word.lo), pair_from_halves(word.hi)};
        UNROLL
        for (int column = 0; column < COLUMNS; column++) {
            const float4 e = block[2 * (pair * COLUMNS + column)];
            UNROLL
            for (int k = 0; k < 2; k++)
                sums[column][k] = plus_product(plus_product(sums[column][k], entries[k].lo, e.lo),
                                               entries[k].hi, e.hi);
        }
    }
    UNROLL
    for (int column = 0; column < COLUMNS; column++)
        rows[column * PROLONG_ITEMS + get_local_id(0)] = (float4)(sums[column][0], sums[column][1]);
}

INLINE void store_members(global void *fine, local const float4 *rows, global const int *members,
                          int count) {
    for (int i = (int)get_local_id(0); i < count * CELLS * COLUMNS; i += PROLONG_ITEMS) {
        const int cell = i % (count * CELLS), column = i / (count * CELLS);
        const int site = members[cell / CELLS];
        Complex z[COMPONENTS];
        UNROLL
        for (int k = 0; k < COMPONENTS / 2; k++) {
            const float4 pair = rows[column * PROLONG_ITEMS + cell * COMPONENTS / 2 + k];
            z[2 * k] = complex_from(pair.lo);
            z[2 * k + 1] = complex_from(pair.hi);
        }
        if (site >= 0)
            store_site(z, FINE_LAYOUT, fine, site * CELLS + cell % CELLS, column);
    }
}

// fine = P coarse, with a factor for each chirality. A work-item has a pair of rows in all columns.
// They pass through local memory, since a site in 16 bit can only be stored whole.
kernel __attribute__((reqd_work_group_size(PROLONG_ITEMS, 1, 1))) void
prolong(Output fine, Input even, Input odd, global const uint4 *prolongator,
        global const int *members, int count, float2 factors) {
    enum { AT_ONCE = PROLONG_ITEMS / ROW_PAIRS };
    local float4 block[VECTORS * COLUMNS], rows[COLUMNS * PROLONG_ITEMS];
    const int number = (int)get_group_id(0), member = (int)get_local_id(0) / ROW_PAIRS;
    fetch_block(block, number % 2 ? odd : even, number / 2, factors);
    members += number * count;
    for (int first = 0; first < count; first += AT_ONCE) {
        const int present = min((int)AT_ONCE, count - first);
        const int site = max(members[first + min(member, present - 1)], 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        prolong_rows(rows, block, prolongator, site, (int)get_local_id(0) % ROW_PAIRS);
        barrier(CLK_LOCAL_MEM_FENCE);
        store_members(fine, rows, members + first, present);
    }
}

// Noise of the size of the rounding of a half near 1.
INLINE float2 dither(size_t unit) {
    uint bits = (uint)unit * 0x9e3779b9u;
    bits = (bits ^ bits >> 15) * 0x85ebca6bu;
    return 0x1p-26f * convert_float2(as_short2(bits ^ bits >> 13));
}

// The columns of a field, times `factor`, become the vectors from `first` on. The dither keeps them
// independent in blocks where they would vanish or coincide.
kernel void set_vectors(global uint *prolongator, Input fine, float factor, int first, int cells) {
    const int cell = (int)get_global_id(0), column = (int)get_global_id(1);
    if (cell >= cells || first + column >= VECTORS)
        return;
    Complex z[COMPONENTS];
    load_site(z, FINE_LAYOUT, fine, cell, column);
    UNROLL
    for (int k = 0; k < COMPONENTS; k++) {
        const size_t unit = unit_of(cell / CELLS, first + column, cell % CELLS * COMPONENTS + k);
        store_halves(factor * (float2)(z[k].re, z[k].im) + dither(unit), prolongator + unit);
    }
}
