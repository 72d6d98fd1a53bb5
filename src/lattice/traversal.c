#include "lattice/traversal.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "common/storage.h"

typedef struct {
    int piece, place, tile;
} Visit;

static bool touches_ghost(const Lattice *lattice, const int x[4], int depth) {
    for (int mu = 0; mu < 4; mu++)
        if (lattice->split[mu] && (x[mu] < depth || x[mu] >= lattice->local[mu] - depth))
            return true;
    return false;
}

static Zone zone_of(const Lattice *lattice, Traversal traversal, int tile) {
    const Subset subset = traversal.subset;
    const int end = MIN((tile + 1) * TILE, lattice_sites(lattice, subset));
    for (int site = tile * TILE; site < end; site++) {
        int x[4];
        lattice_coordinates(lattice, subset, site, x);
        if (touches_ghost(lattice, x, traversal.depth))
            return BOUNDARY_TILES;
    }
    return INTERIOR_TILES;
}

static Visit visit_of(const Lattice *lattice, Traversal traversal, int tile) {
    int x[4], piece = 0;
    lattice_coordinates(lattice, traversal.subset, tile * TILE, x);
    for (int axis = 1; axis >= 0; axis--)
        piece =
            piece * MAX_EXTENT + (traversal.piece[axis] ? x[1 + axis] / traversal.piece[axis] : 0);
    return (Visit){piece, lattice_lexicographic(lattice, x), tile};
}

static int in_order(const void *left, const void *right) {
    const Visit *a = left, *b = right;
    return a->piece != b->piece ? a->piece - b->piece : a->place - b->place;
}

int *traversal_tiles(const Lattice *lattice, Traversal traversal, int *count) {
    const int all = (lattice_sites(lattice, traversal.subset) + TILE - 1) / TILE;
    Visit *visits = allocate((size_t)all, sizeof *visits);
    *count = 0;
    for (int tile = 0; tile < all; tile++)
        if (traversal.zone == ALL_TILES || traversal.zone == zone_of(lattice, traversal, tile))
            visits[(*count)++] = visit_of(lattice, traversal, tile);
    qsort(visits, (size_t)*count, sizeof *visits, in_order);
    int *tiles = allocate((size_t)*count, sizeof *tiles);
    for (int i = 0; i < *count; i++)
        tiles[i] = visits[i].tile;
    free(visits);
    return tiles;
}
