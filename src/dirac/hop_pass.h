// Private to src/dirac: what hopping.c, which exchanges ghosts and tunes, needs to know of a kind
// of quark.
#pragma once

#include "dirac/hop_links.h"
#include "dirac/hopping.h"
#include "field/sweep.h"

struct Hopping {
    Gauge *gauge;
    Phases phases;
    int phase_mask; // the directions whose phases are applied: at least those that are not 1
    HopLinks links;
};

// A hop on the sites of one zone.
typedef struct {
    Hopping *hopping;
    Field *out;
    Hop hop;
    Adjoint adjoint;
    Zone zone;
    const Field *ghosts; // if it has boundary sites
} Pass;

// All functions are collective.
typedef struct {
    int ghost_spins;
    const char *force_file; // with a kernel hop_force
    // Queues the packing of what the neighbours fetch from the hop's input.
    void (*pack)(const Pass *pass, Field *packed);
    // Brings the links on the sites of one parity up to date.
    void (*prepare)(Hopping *hopping, const LinkRecipe *recipe, int bits, Subset parity);
    // Of kernels that differ only in speed.
    int (*variant_count)(const Pass *pass);
    Kernel (*kernel)(const Pass *pass, int variant);
    Sweep (*sweep)(const Pass *pass);
    void (*launch)(const Pass *pass, Choice choice);
} HopKind;

extern const HopKind WILSON_HOP, STAGGERED_HOP;

// That of the hop's input.
const Halo *pass_halo(const Pass *pass);

// A kernel that reads the neighbours in the hop's input.
Kernel pass_kernel(const Pass *pass, const char *file, const char *name);

// Over the pass's zone.
Sweep pass_sweep(const Pass *pass);

// Collective. The ghosts of the hop's input, which the caller destroys.
Field pass_exchange(const Pass *pass);

// The arguments with which all hopping kernels begin.
#define ARG_PASS(pass)                                                                            \
    ARG_TILES,                                                                                    \
        {.buffer = (pass)->out->buffer, .is_updated = (pass)->hop.finish.kind == FINISH_DESCEND}, \
        ARG_FIELD((pass)->hop.in), ARG_IF_ANY((pass)->ghosts)

#define ARG_IF_ANY(field) ARG_BUFFER((field) ? (field)->buffer : NULL)
