#include "field/halo.h"

#include <assert.h>
#include <stdlib.h>

#include "base/memory.h"

enum { LEAST_PIECE_BYTES = 1 << 19 };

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

// The messages of a swap, in pieces that are large enough to repay their latency.
typedef struct {
    const Comm *comm;
    Shift shifts[REGION_COUNT];
    int pieces, first_shifts[REGION_COUNT + 1];
    size_t starts[REGION_COUNT + 1];
} Messages;

static void plan_messages(Messages *messages, const Halo *halo, Layout layout, const char *outgoing,
                          char *incoming) {
    const size_t total = layout_bytes(layout, halo->ghosts.slots);
    for (int number = 0, count = 0; number < REGION_COUNT; number++) {
        const Region *region = &halo->ghosts.regions[number];
        if (!region->slots)
            continue;
        messages->shifts[count++] =
            region_shift(&halo->domain->lattice.grid, region, layout, outgoing, incoming);
        const size_t end = layout_bytes(layout, region->start + region->slots);
        if (end == total || end >= messages->starts[messages->pieces] + LEAST_PIECE_BYTES) {
            messages->starts[++messages->pieces] = end;
            messages->first_shifts[messages->pieces] = count;
        }
    }
}

static void send_piece(const void *context, int piece) {
    const Messages *messages = context;
    const int *first = &messages->first_shifts[piece];
    comm_shift(messages->comm, &messages->shifts[first[0]], first[1] - first[0]);
}

void halo_swap(const Halo *halo, Field *ghosts, const Field *packed) {
    const Domain *domain = halo->domain;
    if (device_is_rehearsing(domain->device))
        return;
    const size_t bytes = layout_bytes(ghosts->layout, ghosts->sites);
    char *outgoing = device_staging(domain->device, 2 * bytes), *incoming = outgoing + bytes;
    Messages messages = {domain->comm};
    plan_messages(&messages, halo, ghosts->layout, outgoing, incoming);
    const bool is_alone = comm_size(domain->comm) == 1; // then it receives just what it sends
    buffer_relay(ghosts->buffer, packed->buffer,
                 (Relay){messages.pieces, messages.starts, outgoing, is_alone ? outgoing : incoming,
                         is_alone ? NULL : send_piece, &messages});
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
