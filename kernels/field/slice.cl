// A time slice of a 64-bit field in file order, with the CRC-32 of each site's big-endian bytes.
// Extents and layout are arguments, so that one build serves all fields.
#include "common/storage.h"

uint crc_with_double(uint crc, ulong bits, global const uint *table) {
    for (int shift = 56; shift >= 0; shift -= 8)
        crc = table[(crc ^ (uint)(bits >> shift)) & 0xff] ^ crc >> 8;
    return crc;
}

bool is_odd_place(int place, int lx, int ly, int t) {
    return (place % lx + place / lx % ly + place / lx / ly + t) & 1;
}

size_t first_word(int site, int words) {
    return (size_t)(site / TILE) * words * TILE + site % TILE;
}

// Takes `count` of each site's `words` words, from `first` on. The sites of `odd` are numbered from
// `odd_start`. In `out`, the checksums follow the values.
kernel void export_slice(global ulong2 *out, global const ulong2 *even, global const ulong2 *odd,
                         global const uint *crc_table, int odd_start, int words, int first,
                         int count, int lx, int ly, int lz, int t) {
    const int place = (int)get_global_id(0), sites = lx * ly * lz;
    if (place >= sites)
        return;
    const bool is_odd = is_odd_place(place, lx, ly, t);
    const int site = (t * sites + place) / 2 + (is_odd ? odd_start : 0);
    global const ulong2 *stored =
        (is_odd ? odd : even) + first_word(site, words) + (size_t)first * TILE;
    uint crc = ~0U;
    for (int k = 0; k < count; k++) {
        const ulong2 word = stored[(size_t)k * TILE];
        out[(size_t)place * count + k] = word;
        crc = crc_with_double(crc_with_double(crc, word.x, crc_table), word.y, crc_table);
    }
    ((global uint *)(out + (size_t)sites * count))[place] = ~crc;
}

// The reverse for all words, without checksums.
kernel void import_slice(global ulong2 *field, global const ulong2 *in, int odd_start, int words,
                         int lx, int ly, int lz, int t) {
    const int place = (int)get_global_id(0), sites = lx * ly * lz;
    if (place >= sites)
        return;
    field +=
        first_word((t * sites + place) / 2 + is_odd_place(place, lx, ly, t) * odd_start, words);
    for (int k = 0; k < words; k++)
        field[(size_t)k * TILE] = in[(size_t)place * words + k];
}
