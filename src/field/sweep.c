#include "field/sweep.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

enum { VARIANT_AXIS, REGISTER_AXIS, SHAPE_AXIS, ORDER_AXIS, MAX_ITEMS = 256 };

// Work-items along the sites, and the most in a group, which takes as many columns as fit.
static const int SHAPES_FOR_ONE_COLUMN[][2] = {{128, 128}, {64, 64}, {256, 256}, {32, 32}};
static const int SHAPES[][2] = {{16, 256}, {8, 128}, {32, 256}, {32, 128}, {64, 256}};

static const int PIECES[][2] = {{0, 0}, {0, 8}, {0, 4}, {16, 8}, {8, 8}};

struct TileList {
    Traversal traversal;
    int count;
    Buffer *buffer; // padded with a tile beyond the last, as far as any work-group reaches
    TileList *next;
};

static void fill(TileList *list, Domain *domain) {
    const Lattice *lattice = &domain->lattice;
    const int beyond = lattice_sites(lattice, list->traversal.subset) / TILE + 1;
    const size_t length = (size_t)beyond + MAX_ITEMS * MAX_LANES / TILE;
    list->buffer = buffer_acquire(domain->device, length * sizeof(int));
    if (device_is_rehearsing(domain->device))
        return;
    int *tiles = traversal_tiles(lattice, list->traversal, &list->count);
    tiles = reallocate(tiles, length, sizeof *tiles);
    for (size_t i = (size_t)list->count; i < length; i++)
        tiles[i] = beyond;
    buffer_write(list->buffer, 0, length * sizeof *tiles, tiles);
    free(tiles);
}

static const TileList *tile_list(Domain *domain, Traversal traversal) {
    for (const TileList *known = domain->tile_lists; known; known = known->next)
        if (memcmp(&known->traversal, &traversal, sizeof traversal) == 0)
            return known;
    TileList *list = allocate(1, sizeof *list);
    *list = (TileList){traversal, .next = domain->tile_lists};
    fill(list, domain);
    return domain->tile_lists = list;
}

void tile_lists_destroy(TileList *first) {
    for (TileList *list = first, *next; list; list = next) {
        next = list->next;
        buffer_release(list->buffer);
        free(list);
    }
}

Tuning *sweep_tuning(Sweep sweep, const Kernel *kernel, int variants) {
    const int items[] = {lattice_sites(&sweep.domain->lattice, sweep.subset), sweep.columns};
    const DeviceInfo *info = device_info(sweep.domain->device);
    const int shapes = sweep.columns == 1 ? COUNT_OF(SHAPES_FOR_ONE_COLUMN) : COUNT_OF(SHAPES);
    // A CPU would compile the kernel anew for each shape, and gain nothing.
    const Choice counts = {{variants, vendor_candidates(info->vendor, sweep.registers),
                            info->is_gpu ? shapes : 1, COUNT_OF(PIECES)}};
    return tuning_of(sweep.domain->device, kernel, items, counts);
}

void sweep_launch(Sweep sweep, const Kernel *kernel, Choice choice, Argument *arguments,
                  int count) {
    const int *shape = (sweep.columns == 1 ? SHAPES_FOR_ONE_COLUMN : SHAPES)[choice.of[SHAPE_AXIS]];
    const int *piece = PIECES[choice.of[ORDER_AXIS]];
    int columns = MIN(sweep.columns, shape[1] / shape[0]);
    while (sweep.columns % columns)
        columns--;
    const TileList *list = tile_list(
        sweep.domain, (Traversal){sweep.subset, sweep.zone, sweep.depth, {piece[0], piece[1]}});
    const int sites = list->count * TILE;
    const Range range = {{sites / MAX(1, sweep.lanes), sweep.columns},
                         {shape[0], columns},
                         1 - (double)sites / lattice_sites(&sweep.domain->lattice, sweep.subset)};
    arguments[0] = ARG_BUFFER(list->buffer);
    Kernel limited = *kernel;
    limited.registers = sweep.registers;
    limited.candidate = choice.of[REGISTER_AXIS];
    if (sites || device_is_rehearsing(sweep.domain->device))
        kernel_launch(sweep.domain->device, &limited, range, arguments, count);
}

void sweep_launch_tuned(Sweep sweep, const Kernel *kernel, Argument *arguments, int count) {
    Tuning *tuning = sweep_tuning(sweep, kernel, 1);
    tuning_begin(tuning);
    sweep_launch(sweep, kernel, tuning_choice(tuning), arguments, count);
    tuning_end(tuning);
}
