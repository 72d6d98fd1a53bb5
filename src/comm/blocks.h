// Collective access to an array of lattice sites in a file, of which each rank holds a block.
// The fourth axis is time, and the data move one time slice at a time. The ranks that share a slice
// first trade rows, so that each touches one unbroken run of bytes however the lattice is split.
#pragma once

#include "comm/comm.h"

typedef struct {
    int size[4], local[4], origin[4]; // fastest first: the array, this rank's block, its corner
    size_t site_bytes;
    uint64_t offset; // of the array in the file
} FileBlock;

typedef struct BlockFile BlockFile;
typedef enum { FOR_READING, FOR_WRITING } FileAccess;

// The bytes in one time slice of a block.
size_t block_slice_bytes(const FileBlock *block);

// The file must already have its full length. The first failure is kept for blocks_close.
BlockFile *blocks_open(const Comm *comm, const char *path, const FileBlock *block,
                       FileAccess access);

// These move this rank's sites at the local time t.
void blocks_write(BlockFile *file, int t, const void *slice);
void blocks_read(BlockFile *file, int t, void *slice);

// Syncs what was written. A failure has STATUS_FILE and gives the cause without the path.
bool blocks_close(BlockFile *file, Error *error);
