#include "lattice/ghosts.h"

#include <assert.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "common/storage.h"

static int region_extent(const Lattice *lattice, Stencil stencil, const Region *region, int mu) {
    return region->offset[mu] ? stencil.depth : lattice->local[mu];
}

// Counts both parities; 0 if the stencil does not reach the region.
static int region_volume(const Lattice *lattice, Stencil stencil, const Region *region) {
    int crossed = 0, volume = 1;
    for (int mu = 0; mu < 4; mu++) {
        if (region->offset[mu] && (!lattice->split[mu] || (mu == 3 && stencil.is_spatial)))
            return 0;
        assert(!region->offset[mu] || stencil.depth <= lattice->local[mu]);
        crossed += region->offset[mu] != 0;
        volume *= region_extent(lattice, stencil, region, mu);
    }
    return crossed > 0 && crossed <= stencil.crossings ? volume : 0;
}

// All blocks are alike, so the ghosts above a block are its neighbour's lowest layers, and those
// below it the highest.
static void list_sources(const Lattice *lattice, Stencil stencil, const Region *region, int number,
                         GhostSource *next) {
    const GhostSource *end = next + region->slots;
    const int volume = region_volume(lattice, stencil, region);
    for (int i = 0; i < volume; i++) {
        int x[4];
        for (int mu = 0, rest = i; mu < 4; mu++) {
            const int extent = region_extent(lattice, stencil, region, mu);
            x[mu] = rest % extent + (region->offset[mu] < 0 ? lattice->local[mu] - extent : 0);
            rest /= extent;
        }
        if (stencil.subset == ALL_SITES || site_parity(x) == stencil.subset)
            *next++ = (GhostSource){lattice_index(lattice, stencil.subset, x), number};
    }
    while (next < end)
        *next++ = (GhostSource){-1, number};
}

Ghosts ghosts_plan(const Lattice *lattice, Stencil stencil) {
    assert(stencil.subset == ALL_SITES || stencil.crossings == 1);
    Ghosts ghosts = {0};
    for (int number = 0; number < REGION_COUNT; number++) {
        Region *region = &ghosts.regions[number];
        for (int mu = 0, rest = number; mu < 4; mu++, rest /= 3)
            region->offset[mu] = rest % 3 - 1;
        const int volume = region_volume(lattice, stencil, region);
        const int sites = stencil.subset == ALL_SITES ? volume : volume / 2;
        region->start = ghosts.slots;
        region->slots = (sites + TILE - 1) / TILE * TILE;
        ghosts.slots += region->slots;
    }
    return ghosts;
}

GhostSource *ghosts_sources(const Lattice *lattice, Stencil stencil, const Ghosts *ghosts) {
    GhostSource *sources = allocate((size_t)ghosts->slots, sizeof *sources);
    for (int number = 0; number < REGION_COUNT; number++) {
        const Region *region = &ghosts->regions[number];
        list_sources(lattice, stencil, region, number, sources + region->start);
    }
    return sources;
}

int ghosts_face_slot(const Lattice *lattice, const Ghosts *ghosts, const int x[4], int mu,
                     int step) {
    int region = 0, index = 0;
    for (int nu = 3; nu >= 0; nu--) {
        region = 3 * region + 1 + (nu == mu ? step : 0);
        index = nu == mu ? index : index * lattice->local[nu] + x[nu];
    }
    return ghosts->regions[region].start + index / 2;
}

char *ghosts_definitions(const Lattice *lattice, Stencil stencil, const Ghosts *ghosts) {
    TextBuilder text;
    text_begin(&text);
    char *geometry = lattice_definitions(lattice);
    // Without ghosts all stencils get the same lines, and so share their built kernels.
    fprintf(text.stream, "%s#define GHOST_DEPTH %d\n#define REGION_STARTS 0", geometry,
            ghosts->slots ? stencil.depth : 0);
    for (int number = 1; ghosts->slots && number < REGION_COUNT; number++)
        fprintf(text.stream, ",%d", ghosts->regions[number].start);
    fputc('\n', text.stream);
    free(geometry);
    return text_end(&text);
}
