// Private to src/dslash: what dslash.c, which exchanges ghosts and tunes, needs to know of a kind
// of hopping matrix.
#pragma once

#include "dslash/dslash.h"
#include "dslash/hop_links.h"
#include "field/sweep.h"

struct Hopping {
    Gauge *gauge;
    Phases phases;
    int phase_mask;  // the directions whose phases are applied: at least those that are not 1
    HopLinks *links; // the first of a list
};

// A hop on the sites of one zone.
typedef struct {
    const Dslash *dslash;
    Field *out;
    Hop hop;
    Adjoint adjoint;
    Zone zone;
    const Field *ghosts; // if it has boundary sites
} Pass;

// All functions are collective.
struct HopKind {
    int ghost_spins;
    const char *force_file; // with a kernel hop_force, and for improved links hop_derivative
    // Queues the packing of what the neighbours fetch from the hop's input.
    void (*pack)(const Pass *pass, Field *packed);
    // Brings the links on the sites of one parity up to date.
    void (*prepare)(const Dslash *dslash, int bits, Subset parity);
    // Of kernels that differ only in speed.
    int (*variant_count)(const Pass *pass);
    Kernel (*kernel)(const Pass *pass, int variant);
    Sweep (*sweep)(const Pass *pass);
    void (*launch)(const Pass *pass, Choice choice);
};

// Those of the hop's input.
const Halo *pass_halo(const Pass *pass);
int pass_flavours(const Pass *pass);

// Whether its kernel goes in the stages of kernels/common/staging.cl.
bool pass_is_staged(const Pass *pass);

// A kernel that reads the neighbours in the hop's input.
Kernel pass_kernel(const Pass *pass, const char *file, const char *name);

// Over the pass's zone.
Sweep pass_sweep(const Pass *pass);

// Collective. The ghosts of the hop's input, which the caller destroys.
Field pass_exchange(const Pass *pass);

// Collective. The same, but only the ghosts that a step in one signed direction reaches are filled.
Field pass_exchange_face(const Pass *pass, int dir);

// Collective. Queues a hopping kernel. Beside the links it reads `extra`, which may be NULL.
void pass_launch(const Pass *pass, Choice choice, const Field *links, const Field *extra,
                 HopScalars scalars);
