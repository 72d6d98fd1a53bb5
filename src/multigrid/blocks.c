#include "multigrid/blocks.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "multigrid/settings.h"

typedef struct {
    const Lattice *fine, *coarse;
    const int *block;
    int *members[2][STENCIL_POINTS], *block_of[2];
} Tables;

// The most sites of one parity in a block, or on one of its faces.
static int member_count(const int block[4], int dir) {
    return (block_volume(block) / (dir == ON_SITE ? 1 : block[dir / 2]) + 1) / 2;
}

static bool leaves(const int block[4], const int inside[4], int dir) {
    return dir == ON_SITE || inside[dir / 2] == (dir % 2 ? 0 : block[dir / 2] - 1);
}

static void list_block(const Tables *tables, int number) {
    const int *block = tables->block;
    int corner[4], next[2][STENCIL_POINTS];
    lattice_coordinates(tables->coarse, (Subset)(number % 2), number / 2, corner);
    for (int dir = 0; dir < STENCIL_POINTS; dir++)
        next[EVEN][dir] = next[ODD][dir] = number * member_count(block, dir);
    for (int inside[4] = {0}; inside[3] < block[3];) {
        int x[4];
        for (int mu = 0; mu < 4; mu++)
            x[mu] = corner[mu] * block[mu] + inside[mu];
        const Subset parity = site_parity(x);
        const int site = lattice_index(tables->fine, parity, x);
        tables->block_of[parity][site] = number;
        for (int dir = 0; dir < STENCIL_POINTS; dir++)
            if (leaves(block, inside, dir))
                tables->members[parity][dir][next[parity][dir]++] = site;
        for (int mu = 0; ++inside[mu] == block[mu] && mu < 3; mu++)
            inside[mu] = 0;
    }
}

static int *blank_table(size_t bytes) {
    return memset(allocate(bytes, 1), -1, bytes);
}

static void fill(const Blocks *blocks, Tables tables) {
    const size_t site_bytes = sizeof(int) * lattice_sites(tables.fine, EVEN);
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        tables.block_of[parity] = blank_table(site_bytes);
        for (int dir = 0; dir < STENCIL_POINTS; dir++)
            tables.members[parity][dir] =
                blank_table(sizeof(int) * blocks->count * member_count(tables.block, dir));
    }
    for (int number = 0; number < blocks->count; number++)
        list_block(&tables, number);
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        buffer_write(blocks->block_of[parity], 0, site_bytes, tables.block_of[parity]);
        free(tables.block_of[parity]);
        for (int dir = 0; dir < STENCIL_POINTS; dir++) {
            const Members *members = &blocks->members[parity][dir];
            buffer_write(members->sites, 0, sizeof(int) * blocks->count * members->count,
                         tables.members[parity][dir]);
            free(tables.members[parity][dir]);
        }
    }
}

Blocks blocks_create(const Domain *fine, const Lattice *coarse, const int block[4]) {
    Blocks blocks = {.count = coarse->local_volume};
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        blocks.block_of[parity] =
            buffer_acquire(fine->device, sizeof(int) * lattice_sites(&fine->lattice, parity));
        for (int dir = 0; dir < STENCIL_POINTS; dir++) {
            const int count = member_count(block, dir);
            blocks.members[parity][dir] =
                (Members){buffer_acquire(fine->device, sizeof(int) * blocks.count * count), count};
        }
    }
    if (!device_is_rehearsing(fine->device))
        fill(&blocks, (Tables){&fine->lattice, coarse, block});
    return blocks;
}

void blocks_destroy(Blocks *blocks) {
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        buffer_release(blocks->block_of[parity]);
        for (int dir = 0; dir < STENCIL_POINTS; dir++)
            buffer_release(blocks->members[parity][dir].sites);
    }
}
