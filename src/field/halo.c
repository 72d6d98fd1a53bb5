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
            known.subset == stencil.subset && known.is_spatial == stencil.is_spatial)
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
    return field_with_sites(halo->domain, halo->stencil.subset, layout, halo->ghosts.slots);
}

// The ghosts at an offset come from the rank at that offset, so this rank serves the opposite one.
static Route route_of(const Halo *halo, const Region *region, Layout layout) {
    const Grid *grid = &halo->domain->lattice.grid;
    const int *offset = region->offset;
    const int opposite[4] = {-offset[0], -offset[1], -offset[2], -offset[3]};
    return (Route){.start = layout_bytes(layout, region->start),
                   .bytes = layout_bytes(layout, region->slots),
                   .to = grid_neighbour(grid, opposite),
                   .from = grid_neighbour(grid, offset)};
}

static void swap_regions(const Halo *halo, Field *ghosts, const Field *packed, int first, int end) {
    Route routes[REGION_COUNT];
    int count = 0;
    for (const Region *region = halo->ghosts.regions + first; region < halo->ghosts.regions + end;
         region++)
        if (region->slots)
            routes[count++] = route_of(halo, region, ghosts->layout);
    if (count && !device_is_rehearsing(halo->domain->device))
        buffer_relay(ghosts->buffer, packed->buffer, routes, count);
}

void halo_swap(const Halo *halo, Field *ghosts, const Field *packed) {
    swap_regions(halo, ghosts, packed, 0, REGION_COUNT);
}

void halo_swap_face(const Halo *halo, Field *ghosts, const Field *packed, int dir) {
    static const int STRIDES[] = {1, 3, 9, 27};
    const int region = REGION_COUNT / 2 + (dir % 2 ? -1 : 1) * STRIDES[dir / 2];
    swap_regions(halo, ghosts, packed, region, region + 1);
}

void halo_pack(const Halo *halo, Field *packed, const Field *owned) {
    assert(owned->subset == halo->stencil.subset);
    const Kernel kernel = layout_kernel(owned->layout, "field/gather.cl", "gather");
    Range range = field_range(packed);
    range.untouched = 1 - 2.0 * packed->sites / (packed->sites + owned->sites);
    LAUNCH(halo->domain->device, kernel, range, ARG_FIELD(packed), ARG_FIELD(owned),
           ARG_BUFFER(halo->sources), ARG_INT(packed->sites));
}

void halo_exchange(const Halo *halo, Field *ghosts, const Field *owned) {
    if (!ghosts->sites)
        return;
    Field packed = halo_field(halo, owned->layout);
    halo_pack(halo, &packed, owned);
    device_fork(halo->domain->device);
    halo_swap(halo, ghosts, &packed);
    field_destroy(&packed);
}

Field halo_ghosts_of(const Halo *halo, const Field *owned) {
    Field ghosts = halo_field(halo, owned->layout);
    halo_exchange(halo, &ghosts, owned);
    return ghosts;
}
