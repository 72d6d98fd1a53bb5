#include "field/domain.h"

#include <stdlib.h>

#include "base/memory.h"
#include "field/halo.h"
#include "field/sweep.h"

// Below this, a CPU takes longer to build the fastest kernels than most jobs take to run.
enum { FEW_SITES = 4096 };

Domain *domain_create(Device *device, const Lattice *lattice) {
    Domain *domain = allocate(1, sizeof *domain);
    *domain = (Domain){.lattice = *lattice, .device = device, .comm = device_comm(device)};
    const bool is_cpu = !device_info(device)->is_gpu;
    const int most = device_lanes(device);
    domain->spares_builds = is_cpu && !most && lattice_sites(lattice, ALL_SITES) < FEW_SITES;
    domain->lanes = is_cpu && (most ? most >= MAX_LANES : !domain->spares_builds) ? MAX_LANES : 1;
    return domain;
}

void domain_destroy(Domain *domain) {
    if (!domain)
        return;
    halos_destroy(domain->halos);
    tile_lists_destroy(domain->tile_lists);
    free(domain);
}
