#include "field/domain.h"

#include <stdlib.h>

#include "base/memory.h"
#include "field/halo.h"

Domain *domain_create(Device *device, const Lattice *lattice) {
    Domain *domain = allocate(1, sizeof *domain);
    *domain = (Domain){.lattice = *lattice, .device = device, .comm = device_comm(device)};
    return domain;
}

void domain_destroy(Domain *domain) {
    if (domain)
        halos_destroy(domain->halos);
    free(domain);
}
