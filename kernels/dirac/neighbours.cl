// A site's view of its eight neighbours in a spinor field.
#pragma once

#include "common/ghosts.cl"
#include "dirac/phases.h"
#include "dirac/spinors.cl"

#define HALF_SPINOR_LAYOUT LAYOUT(BITS, COLUMNS, 2 * COLOURS)

// `adjoint` is 1 for the hopping matrix H and -1 for H^+. A hop that fetches from the neighbour in
// the direction `step` (1 or -1) carries the projector 1 + projector_sign gamma_mu.
INLINE real projector_sign(int step, real adjoint) {
    return -step * adjoint;
}

// The projected spinor at x + step mu, with its boundary phase. Ghosts arrive projected.
INLINE HalfSpinor neighbour(global const void *field, global const void *ghosts, Phases phases,
                            int4 x, int column, int mu, int step, real adjoint) {
    const int extent = component(EXTENTS, mu);
    const bool leaves = component(x, mu) == (step > 0 ? extent - 1 : 0);
    HalfSpinor h;
    if (is_split(mu) && leaves) {
        const int slot = ghost_slot(x + step * unit(mu), 1);
        load_site((Complex *)&h, HALF_SPINOR_LAYOUT, ghosts, slot, column);
    } else {
        const int site = parity_index(x + step * (leaves ? 1 - extent : 1) * unit(mu));
        h = project(load_spinor(field, site, column), mu, projector_sign(step, adjoint));
    }
    if (((PHASE_MASK >> mu) & 1) && leaves) {
        const Complex phase =
            complex_of((real)phases.factor[mu][step < 0][0], (real)phases.factor[mu][step < 0][1]);
        h = half_spinor_times(phase, h);
    }
    return h;
}
