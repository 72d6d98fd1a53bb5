// A rank's sites in file order: where they lie in a file, and their checksum.
#pragma once

#include "comm/blocks.h"
#include "lattice/lattice.h"

// This rank's part of an array of sites that begins at `offset`.
FileBlock sites_block(const Lattice *lattice, size_t site_bytes, uint64_t offset);

// SciDAC's checksum: the XOR of each site's CRC-32, rotated by its global number mod 29 and mod 31.
typedef struct {
    uint32_t sums[2];
} Checksum;

// Collective. The checksum of the bytes as they are.
Checksum checksum_of_bytes(const Comm *comm, const Lattice *lattice, const void *sites,
                           size_t site_bytes);

// Collective. The checksum that `count` doubles for each site have when stored big-endian.
Checksum checksum_of_doubles(const Comm *comm, const Lattice *lattice, const double *sites,
                             int count);
