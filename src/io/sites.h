// A rank's sites in file order: where they lie in a file, and their checksum.
#pragma once

#include <complex.h>

#include "comm/blocks.h"
#include "field/slices.h"

// Complex numbers on every local site: a host array in file order, or else columns on the device.
typedef struct {
    const Lattice *lattice;
    int components; // of a site, in all its columns
    const double complex *host;
    Columns device;
} Sites;

// This rank's part of an array of sites that begins at `offset`.
FileBlock sites_block(const Lattice *lattice, size_t site_bytes, uint64_t offset);

// The place in the whole lattice of the site at `place` in the slice at the local time t.
int64_t site_number(const Lattice *lattice, int t, int place);

// The XOR of words, each rotated by its number mod 29 and mod 31. For SciDAC's checksum the words
// are the sites' CRCs. Ranks combine theirs by XOR.
typedef struct {
    uint32_t sums[2];
} Checksum;

void checksum_add(Checksum *checksum, uint32_t word, int64_t number);

// The CRC-32 that complex numbers have when stored as big-endian doubles.
uint32_t crc_of_numbers(const double complex *numbers, int count);

// Collective. Gives the values at the local time t, until the next call, and adds them to SciDAC's
// checksum, for which the lattice's sites are numbered from `first_number`.
const double complex *sites_take_slice(const Sites *sites, int t, int64_t first_number,
                                       Checksum *checksum);
