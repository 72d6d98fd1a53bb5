// Launching a kernel over sites, with a tuned work-group shape and order. Its first parameter is
// the Tiles of kernels/common/sweep.cl. All calls are collective.
#pragma once

#include "device/tuning.h"
#include "field/field.h"
#include "lattice/traversal.h"

typedef struct {
    Domain *domain;
    Subset subset;
    int columns; // the extent of the second dimension
    Zone zone;
    int depth;           // of the stencil, for a zone other than all tiles
    int lanes;           // sites of a work-item; 0 means 1
    Registers registers; // they decide how many work-items fit on a core
} Sweep;

// The first axis of a sweep's Choice is left to the caller, for variants of the kernel.
Tuning *sweep_tuning(Sweep sweep, const Kernel *kernel, int variants);

// The place of the tiles among the arguments is filled in.
void sweep_launch(Sweep sweep, const Kernel *kernel, Choice choice, Argument *arguments, int count);

// Does both, for a kernel without variants. Its first launches are the trials.
void sweep_launch_tuned(Sweep sweep, const Kernel *kernel, Argument *arguments, int count);

#define ARG_TILES ARG_BUFFER(NULL)
#define SWEEP(sweep, kernel, ...)                                              \
    sweep_launch_tuned(sweep, &(kernel), (Argument[]){ARG_TILES, __VA_ARGS__}, \
                       1 + (int)(sizeof((Argument[]){__VA_ARGS__}) / sizeof(Argument)))

// A work-item for each site and column of a field.
static inline Sweep sweep_over(const Field *field) {
    return (Sweep){field->domain, field->subset, field->layout.columns};
}

// Part of domain_destroy.
void tile_lists_destroy(TileList *first);
