#include "field/domain.h"

#include <stdlib.h>

#include "base/memory.h"
#include "field/halo.h"
#include "field/sweep.h"

// Below this, a CPU takes longer to build each variant of a kernel than the variant saves.
enum { FEW_SITES = 4096 };

Domain *domain_create(Device *device, const Lattice *lattice) {
    Domain *domain = allocate(1, sizeof *domain);
    *domain = (Domain){.lattice = *lattice, .device = device, .comm = device_comm(device)};
    domain->spares_builds = !device_info(device)->is_gpu && lattice->local_volume < FEW_SITES;
    // Without a pass of its own over the interior, a split block's hop can have no lanes.
    domain->lanes = domain->spares_builds && lattice_is_split(lattice) ? 1 : device_lanes(device);
    if (lattice_sites(lattice, EVEN) % domain->lanes) // only in two or three dimensions
        domain->lanes = 1;
    return domain;
}

void domain_destroy(Domain *domain) {
    if (!domain)
        return;
    halos_destroy(domain->halos);
    tile_lists_destroy(domain->tile_lists);
    free(domain);
}
