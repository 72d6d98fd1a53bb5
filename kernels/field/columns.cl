// Parts of the columns of fields whose sites are whole words. The layouts are arguments, so one
// build serves all.
#include "common/lanes.cl"
#include "common/storage.h"

size_t first_word(int site, int column, int columns, int words) {
    return ((size_t)(site / TILE) * columns + column) * words * TILE + site % TILE;
}

// `to_place` and `from_place` are the first column, and the number that the field has.
kernel void copy_columns(global ulong2 *to, global const ulong2 *from, int2 to_place,
                         int2 from_place, int words, int sites) {
    const int site = (int)get_global_id(0), column = (int)get_global_id(1);
    to += first_word(site, to_place.x + column, to_place.y, words);
    from += first_word(site, from_place.x + column, from_place.y, words);
    for (int k = 0; site < sites && k < words; k++)
        to[k * TILE] = from[k * TILE];
}

// Bit c of kept[t] spares the columns c modulo `bits` at the local time t.
kernel void clear_slices(global ulong2 *field, global const uint *kept, int bits, int slice_sites,
                         int words, int sites) {
    const int site = (int)get_global_id(0), column = (int)get_global_id(1);
    if (site >= sites || (kept[site / slice_sites] >> column % bits & 1))
        return;
    field += first_word(site, column, (int)get_global_size(1), words);
    for (int k = 0; k < words; k++)
        field[k * TILE] = 0;
}

// For a field in 64 bit. The slice begins at the site `first`. A factor of 0 clears even a NaN.
kernel void scale_slice(global double2 *field, double spatial, double temporal, int first,
                        int words, int sites) {
    const int site = (int)get_global_id(0), column = (int)get_global_id(1);
    const double factor = column == 3 ? temporal : spatial;
    field += first_word(first + site, column, (int)get_global_size(1), words);
    for (int k = 0; site < sites && k < words; k++)
        field[k * TILE] = factor == 0 ? 0 : factor * field[k * TILE];
}
