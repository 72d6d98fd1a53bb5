// Collective access to an array of lattice sites in a file, of which each rank holds a block.
// In the file and in memory, t runs slowest and x fastest.
#pragma once

#include "comm/comm.h"

typedef struct {
    int size[4], local[4], origin[4]; // x, y, z, t: the whole array, this rank's block, its corner
    size_t site_bytes;
    uint64_t offset; // of the array in the file
} FileBlock;

// Collective. Writes every rank's block into an existing file, and syncs it.
// A failure has STATUS_FILE and gives the cause without the path.
bool blocks_write(const Comm *comm, const char *path, const FileBlock *block, const void *sites,
                  Error *error);

// Collective. Reads every rank's block. Fails in the same way.
bool blocks_read(const Comm *comm, const char *path, const FileBlock *block, void *sites,
                 Error *error);
