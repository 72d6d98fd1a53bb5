#include "io/sites.h"

#include <endian.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

FileBlock sites_block(const Lattice *lattice, size_t site_bytes, uint64_t offset) {
    FileBlock block = {.site_bytes = site_bytes, .offset = offset};
    memcpy(block.size, lattice->size, sizeof block.size);
    memcpy(block.local, lattice->local, sizeof block.local);
    memcpy(block.origin, lattice->origin, sizeof block.origin);
    return block;
}

int64_t site_number(const Lattice *lattice, int t, int place) {
    const int *local = lattice->local, *origin = lattice->origin, *size = lattice->size;
    const int x = origin[0] + place % local[0], line = place / local[0];
    const int y = origin[1] + line % local[1], z = origin[2] + line / local[1];
    return x + size[0] * (y + size[1] * (z + size[2] * (int64_t)(origin[3] + t)));
}

static uint32_t rotated(uint32_t word, int64_t bits) {
    return word << bits | word >> (32 - bits) % 32;
}

void checksum_add(Checksum *checksum, uint32_t word, int64_t number) {
    checksum->sums[0] ^= rotated(word, number % 29);
    checksum->sums[1] ^= rotated(word, number % 31);
}

uint32_t crc_of_numbers(const double complex *numbers, int count) {
    enum { AT_ONCE = 64 };
    uLong crc = 0;
    for (int first = 0; first < count; first += AT_ONCE) {
        uint64_t words[2 * AT_ONCE];
        const size_t bytes = MIN(AT_ONCE, count - first) * sizeof *numbers;
        memcpy(words, numbers + first, bytes);
        for (size_t i = 0; i < bytes / sizeof *words; i++)
            words[i] = htobe64(words[i]);
        crc = crc32_z(crc, (const Bytef *)words, bytes);
    }
    return (uint32_t)crc;
}

const double complex *sites_take_slice(const Sites *sites, int t, int64_t first_number,
                                       Checksum *checksum) {
    const int count = lattice_slice_sites(sites->lattice);
    const size_t stride = (size_t)sites->components;
    const Slice slice = sites->host ? (Slice){sites->host + stride * count * t}
                                    : columns_download(sites->device, t);
    for (int place = 0; place < count; place++) {
        const uint32_t crc = slice.crcs
                                 ? slice.crcs[place]
                                 : crc_of_numbers(slice.values + stride * place, sites->components);
        checksum_add(checksum, crc, first_number + site_number(sites->lattice, t, place));
    }
    return slice.values;
}
