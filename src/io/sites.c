#include "io/sites.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/memory.h"

FileBlock sites_block(const Lattice *lattice, size_t site_bytes, uint64_t offset) {
    FileBlock block = {.site_bytes = site_bytes, .offset = offset};
    memcpy(block.size, lattice->size, sizeof block.size);
    memcpy(block.local, lattice->local, sizeof block.local);
    memcpy(block.origin, lattice->origin, sizeof block.origin);
    return block;
}

static int64_t global_number(const Lattice *lattice, int site) {
    int64_t number = 0, stride = 1;
    for (int mu = 0; mu < 4; mu++) {
        number += stride * (lattice->origin[mu] + site % lattice->local[mu]);
        site /= lattice->local[mu];
        stride *= lattice->size[mu];
    }
    return number;
}

static uint32_t rotated(uint32_t word, int64_t bits) {
    return word << bits | word >> (32 - bits) % 32;
}

static void add_site(Checksum *checksum, int64_t number, const void *bytes, size_t size) {
    const uint32_t crc = (uint32_t)crc32_z(0, bytes, size);
    checksum->sums[0] ^= rotated(crc, number % 29);
    checksum->sums[1] ^= rotated(crc, number % 31);
}

Checksum checksum_of_bytes(const Comm *comm, const Lattice *lattice, const void *sites,
                           size_t site_bytes) {
    Checksum checksum = {0};
    for (int site = 0; site < lattice->local_volume; site++)
        add_site(&checksum, global_number(lattice, site),
                 (const char *)sites + (size_t)site * site_bytes, site_bytes);
    comm_xor(comm, checksum.sums, 2);
    return checksum;
}

Checksum checksum_of_doubles(const Comm *comm, const Lattice *lattice, const double *sites,
                             int count) {
    Checksum checksum = {0};
    uint64_t *words = allocate((size_t)count, sizeof *words);
    const size_t site_bytes = (size_t)count * sizeof *words;
    for (int site = 0; site < lattice->local_volume; site++) {
        memcpy(words, sites + (size_t)site * (size_t)count, site_bytes);
        for (int i = 0; i < count; i++)
            words[i] = htobe64(words[i]);
        add_site(&checksum, global_number(lattice, site), words, site_bytes);
    }
    free(words);
    comm_xor(comm, checksum.sums, 2);
    return checksum;
}
