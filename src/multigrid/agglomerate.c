#include "multigrid/agglomerate.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "multigrid/dense.h"

// A GPU hops on so many sites in about the time of an exchange. A CPU is far slower.
enum { MOST_SITES_ON_GPU = 1024, MOST_SITES_ON_CPU = 64 };

bool agglomerate_pays(const Device *device, const Lattice *lattice, int vectors) {
    return lattice_is_split(lattice) &&
           (dense_is_affordable(device, lattice, vectors) ||
            lattice->volume <=
                (device_info(device)->is_gpu ? MOST_SITES_ON_GPU : MOST_SITES_ON_CPU));
}

// The ranks come in their order, each with its even and then its odd sites.
static int place_of(const Agglomerate *self, Subset parity, int site) {
    const Lattice *own = &self->own.domain->lattice;
    int x[4], rank = 0;
    lattice_coordinates(&self->whole.domain->lattice, parity, site, x);
    for (int mu = 3; mu >= 0; mu--) {
        rank = rank * own->grid.shape[mu] + x[mu] / own->local[mu];
        x[mu] %= own->local[mu];
    }
    return rank * own->local_volume + lattice_index(own, ALL_SITES, x);
}

static int pick_of(const Agglomerate *self, Subset parity, int site) {
    const Lattice *own = &self->own.domain->lattice;
    int x[4];
    lattice_coordinates(own, parity, site, x);
    for (int mu = 0; mu < 4; mu++)
        x[mu] += own->origin[mu];
    return lattice_index(&self->whole.domain->lattice, parity, x);
}

static Buffer *tabulate(const Agglomerate *self, Space space, Subset parity,
                        int (*entry)(const Agglomerate *, Subset, int)) {
    const size_t sites = (size_t)space_sites(space);
    int *table = allocate(sites, sizeof *table);
    for (size_t site = 0; site < sites; site++)
        table[site] = entry(self, parity, (int)site);
    Buffer *buffer = buffer_acquire(space.domain->device, sites * sizeof *table);
    buffer_write(buffer, 0, sites * sizeof *table, table);
    free(table);
    return buffer;
}

Agglomerate agglomerate_create(Space own) {
    const Lattice lattice = lattice_undivided(&own.domain->lattice);
    Agglomerate self = {own,
                        {domain_create(own.domain->device, &lattice), own.cells, own.components}};
    self.whole.domain->comm = comm_alone(own.domain->comm);
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        self.places[parity] = tabulate(&self, self.whole, parity, place_of);
        self.picks[parity] = tabulate(&self, own, parity, pick_of);
    }
    return self;
}

void agglomerate_destroy(Agglomerate *agglomerate) {
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        buffer_release(agglomerate->places[parity]);
        buffer_release(agglomerate->picks[parity]);
    }
    domain_destroy(agglomerate->whole.domain);
}

void agglomerate_matrices(const Agglomerate *agglomerate, Coarse *whole, const Coarse *own) {
    const Domain *domain = own->space.domain;
    if (device_is_rehearsing(domain->device))
        return;
    const size_t site_bytes = HALF_COMPLEX_BYTES * space_block_entries(own->space) * STENCIL_POINTS;
    const size_t own_bytes = site_bytes * space_sites(own->space),
                 bytes = site_bytes * space_sites(whole->space);
    char *staged = device_staging(domain->device, 2 * own_bytes + bytes);
    for (Subset parity = EVEN; parity <= ODD; parity++)
        buffer_read(own->matrices[parity], 0, own_bytes, staged + parity * own_bytes);
    char *all = comm_gather(domain->comm, staged, 2 * own_bytes);
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        for (int site = 0; site < space_sites(whole->space); site++)
            memcpy(staged + site * site_bytes,
                   all + place_of(agglomerate, parity, site) * site_bytes, site_bytes);
        buffer_write(whole->matrices[parity], 0, bytes, staged);
    }
    free(all);
}

#define FOR_CELLS(space, field, name, ...)                                                   \
    do {                                                                                     \
        const Kernel kernel_ =                                                               \
            coarse_kernel(space, (field)->layout.columns, "multigrid/agglomerate.cl", name); \
        LAUNCH((space).domain->device, kernel_, field_range(field), __VA_ARGS__,             \
               ARG_INT(space_sites(space)));                                                 \
    } while (0)

// Replaces this rank's bytes at the start of a buffer by those of all ranks.
static void gather(const Domain *domain, Buffer *plain, size_t own_bytes) {
    if (device_is_rehearsing(domain->device))
        return;
    void *staged = device_staging(domain->device, own_bytes);
    buffer_read(plain, 0, own_bytes, staged);
    void *all = comm_gather(domain->comm, staged, own_bytes);
    buffer_write(plain, 0, own_bytes * comm_size(domain->comm), all);
    free(all);
}

Spinor agglomerate_vector(const Agglomerate *agglomerate, const Spinor *own) {
    const Space part = agglomerate->own, space = agglomerate->whole;
    const int columns = own->parity[ODD].layout.columns;
    const size_t site_bytes = sizeof(float complex) * space.cells * space.components * columns;
    Buffer *plain = buffer_acquire(part.domain->device, 2 * site_bytes * space_sites(space));
    for (Subset parity = EVEN; parity <= ODD; parity++)
        FOR_CELLS(part, &own->parity[parity], "export_cells", ARG_BUFFER(plain),
                  ARG_FIELD(&own->parity[parity]), ARG_INT(parity * space_sites(part)));
    gather(part.domain, plain, 2 * site_bytes * space_sites(part));
    Spinor whole = space_spinor(space, columns);
    for (Subset parity = EVEN; parity <= ODD; parity++)
        FOR_CELLS(space, &whole.parity[parity], "import_cells", ARG_FIELD(&whole.parity[parity]),
                  ARG_BUFFER(plain), ARG_BUFFER(agglomerate->places[parity]));
    buffer_release(plain);
    return whole;
}

void agglomerate_take_own(const Agglomerate *agglomerate, Spinor *own, const Spinor *whole) {
    for (Subset parity = EVEN; parity <= ODD; parity++)
        FOR_CELLS(agglomerate->own, &own->parity[parity], "pick_cells",
                  ARG_FIELD(&own->parity[parity]), ARG_FIELD(&whole->parity[parity]),
                  ARG_BUFFER(agglomerate->picks[parity]));
}
