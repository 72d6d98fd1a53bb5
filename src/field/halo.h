// The one way in which site data crosses between ranks. A kernel packs what the neighbours need
// into a ghost field; the swap replaces that, in place, with what this rank needs.
#pragma once

#include "device/relay.h"
#include "field/field.h"
#include "lattice/ghosts.h"

struct Halo {
    Domain *domain;
    Stencil stencil;
    Ghosts ghosts;
    Buffer *sources;   // a GhostSource for each slot
    char *definitions; // the preamble of kernels that read these ghosts
    Halo *next;
};

// The domain's halo for a stencil, made on first use.
const Halo *halo_of(Domain *domain, Stencil stencil);

// Part of domain_destroy.
void halos_destroy(Halo *first);

// A field with a site for each ghost slot. If no direction is split, it has no sites and no buffer.
Field halo_field(const Halo *halo, Layout layout);

// Collective. Sends packed slots to the neighbours, and receives theirs as ghosts. Call device_fork
// once both fields exist and the packing is queued: what is queued after that runs during the swap.
void halo_swap(const Halo *halo, Field *ghosts, const Field *packed);

// Collective. The same for the ghosts that a step reaches in one signed direction, of the order +x,
// -x, +y, and so on.
void halo_swap_face(const Halo *halo, Field *ghosts, const Field *packed, int dir);

// Collective. Queues the packing of whole sites.
void halo_pack(const Halo *halo, Field *packed, const Field *owned);

// Collective. Packs whole sites of `owned`, and swaps.
void halo_exchange(const Halo *halo, Field *ghosts, const Field *owned);

// Collective. The same into new ghosts, which the caller destroys.
Field halo_ghosts_of(const Halo *halo, const Field *owned);
