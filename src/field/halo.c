#include "field/halo.h"

#include <assert.h>
#include <stdlib.h>

#include "base/memory.h"

static Halo *halo_create(Domain *domain, Stencil stencil) {
    Halo *halo = allocate(1, sizeof *halo);
    *halo = (Halo){domain, stencil, .ghosts = ghosts_plan(&domain->lattice, stencil)};
    halo->definitions = ghosts_definitions(&domain->lattice, stencil, &halo->ghosts);
    const size_t bytes = sizeof(GhostSource) * (size_t)halo->ghosts.slots;
    halo->sources = buffer_acquire(domain->device, bytes);
    if (bytes && !device_is_rehearsing(domain->device)) {
        GhostSource *sources = ghosts_sources(&domain->lattice, stencil, &halo->ghosts);
        buffer_write(halo->sources, 0, bytes, sources);
        free(sources);
    }
    return halo;
}

const Halo *halo_of(Domain *domain, Stencil stencil) {
    Halo **link = &domain->halos;
    for (; *link; link = &(*link)->next) {
        const Stencil known = (*link)->stencil;
        if (known.depth == stencil.depth && known.crossings == stencil.crossings &&
            known.subset == stencil.subset)
            return *link;
    }
    return *link = halo_create(domain, stencil);
}

void halos_destroy(Halo *first) {
    for (Halo *halo = first, *next; halo; halo = next) {
        next = halo->next;
        buffer_release(halo->sources);
        free(halo->definitions);
        free(halo);
    }
}

Field halo_field(const Halo *halo, Layout layout) {
    const int slots = halo->ghosts.slots;
    return (Field){halo->domain, halo->stencil.subset, layout, slots,
                   buffer_acquire(halo->domain->device, layout_bytes(layout, slots))};
}

// The ghosts at an offset come from the rank at that offset, so this rank serves the opposite one.
static Shift region_shift(const Grid *grid, const Region *region, Layout layout,
                          const char *outgoing, char *incoming) {
    const int *offset = region->offset;
    const int opposite[4] = {-offset[0], -offset[1], -offset[2], -offset[3]};
    const size_t start = layout_bytes(layout, region->start);
    return (Shift){.outgoing = outgoing + start,
                   .incoming = incoming + start,
                   .bytes = layout_bytes(layout, region->slots),
                   .to = grid_neighbour(grid, opposite),
                   .from = grid_neighbour(grid, offset)};
}

void halo_swap(const Halo *halo, Field *ghosts) {
    const Domain *domain = halo->domain;
    if (device_is_rehearsing(domain->device))
        return;
    const size_t bytes = layout_bytes(ghosts->layout, ghosts->sites);
    char *outgoing = device_staging(domain->device, 2 * bytes), *incoming = outgoing + bytes;
    Shift shifts[REGION_COUNT];
    int count = 0;
    for (int number = 0; number < REGION_COUNT; number++) {
        const Region *region = &halo->ghosts.regions[number];
        if (region->slots)
            shifts[count++] =
                region_shift(&domain->lattice.grid, region, ghosts->layout, outgoing, incoming);
    }
    buffer_read(ghosts->buffer, 0, bytes, outgoing);
    comm_shift(domain->comm, shifts, count);
    buffer_write(ghosts->buffer, 0, bytes, incoming);
}

void halo_exchange(const Halo *halo, Field *ghosts, const Field *owned) {
    assert(owned->subset == halo->stencil.subset);
    if (!ghosts->sites)
        return;
    const Kernel kernel = layout_kernel(owned->layout, "field/gather.cl", "gather");
    LAUNCH(halo->domain->device, kernel, field_range(ghosts), ARG_FIELD(ghosts), ARG_FIELD(owned),
           ARG_BUFFER(halo->sources), ARG_INT(ghosts->sites));
    halo_swap(halo, ghosts);
}
