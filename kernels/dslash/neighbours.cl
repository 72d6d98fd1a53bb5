// A site's view of its eight neighbours in a spinor field. Without WITH_GHOSTS, they must all be
// within the block. With it, there are no lanes.
#pragma once

#include "dslash/spinors.cl"
#include "dslash/standpoint.cl"

INLINE HalfSpinor with_phase(HalfSpinor h, const double *phase, ints leaves) {
    const real there = TO_REAL(leaves & 1);
    return half_spinor_times(
        complex_of(there * (scalar)phase[0] + (1 - there), there * (scalar)phase[1]), h);
}

// The projected spinor at x + step mu, with its boundary phase. Ghosts arrive projected.
INLINE HalfSpinor neighbour(global const void *field, global const void *ghosts, Phases phases,
                            Standpoint here, int mu, int step, int adjoint) {
    const ints leaves = here.position[mu] == (step > 0 ? component(EXTENTS, mu) - 1 : 0);
    HalfSpinor h;
    if (WITH_GHOSTS && is_split(mu) && ANY_LANE(leaves)) {
        load_site((Complex *)&h, HALF_SPINOR_LAYOUT, ghosts, neighbour_slot(here, mu, step),
                  here.column);
    } else {
        const bool is_run = mu > 0 && LX / 2 % LANES == 0;
        const Place place = {neighbour_index(here, mu, step, leaves), here.column, is_run};
        Spinor psi;
        load_place((Complex *)&psi, SPINOR_LAYOUT, field, place);
        h = project(psi, mu, projector_sign(step, adjoint));
    }
    if (((PHASE_MASK >> mu) & 1) && ANY_LANE(leaves))
        h = with_phase(h, phases.factor[mu][step < 0], leaves);
    return h;
}
