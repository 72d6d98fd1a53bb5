#include "field/domain.h"

#include <stdlib.h>

#include "base/memory.h"
#include "field/halo.h"
#include "field/sweep.h"

Domain *domain_create(Device *device, const Lattice *lattice) {
    Domain *domain = allocate(1, sizeof *domain);
    *domain = (Domain){.lattice = *lattice, .device = device, .comm = device_comm(device)};
    return domain;
}

void domain_destroy(Domain *domain) {
    if (!domain)
        return;
    halos_destroy(domain->halos);
    tile_lists_destroy(domain->tile_lists);
    free(domain);
}
