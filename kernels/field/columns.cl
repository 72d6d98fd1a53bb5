// Parts of the columns of 64-bit fields. The layouts are arguments, so one build serves all.
#include "common/storage.h"

size_t first_word(int site, int column, int columns, int components) {
    return ((size_t)(site / TILE) * columns + column) * components * TILE + site % TILE;
}

// Into a field of `columns` columns, from its column `first` on.
kernel void place_columns(global ulong2 *to, global const ulong2 *from, int first, int columns,
                          int components, int sites) {
    const int site = (int)get_global_id(0), column = (int)get_global_id(1);
    to += first_word(site, first + column, columns, components);
    from += first_word(site, column, (int)get_global_size(1), components);
    for (int k = 0; site < sites && k < components; k++)
        to[k * TILE] = from[k * TILE];
}

// Bit c of kept[t] spares column c at the local time t.
kernel void clear_slices(global ulong2 *field, global const uint *kept, int slice_sites,
                         int components, int sites) {
    const int site = (int)get_global_id(0), column = (int)get_global_id(1);
    if (site >= sites || (kept[site / slice_sites] >> column & 1))
        return;
    field += first_word(site, column, (int)get_global_size(1), components);
    for (int k = 0; k < components; k++)
        field[k * TILE] = 0;
}
