// A site's view of its eight neighbours in a spinor field. Without WITH_GHOSTS, they must all be
// within the block. With it, there are no lanes.
#pragma once

#include "common/ghosts.cl"
#include "dirac/phases.h"
#include "dirac/spinors.cl"

// Sites of one parity, one in each lane.
typedef struct {
    ints index, position[4];
    int column;
} Standpoint;

INLINE Standpoint standpoint(int site, int parity, int column) {
    const uints index = (uints)site + IN_LANES(as_uint)(LANE_NUMBERS);
    const uints row = index / (LX / 2), plane = row / LY;
    const uints y = row % LY, z = plane % LZ, t = plane / LZ;
    const uints x = 2 * (index % (LX / 2)) + ((y + z + t + (uint)parity) & 1);
    const Standpoint here = {
        IN_LANES(as_int)(index),
        {IN_LANES(as_int)(x), IN_LANES(as_int)(y), IN_LANES(as_int)(z), IN_LANES(as_int)(t)},
        column};
    return here;
}

INLINE ints neighbour_index(Standpoint here, int mu, int step, ints leaves) {
    const int stride = mu == 0 ? 1 : mu == 1 ? LX : mu == 2 ? LX * LY : LX * LY * LZ;
    const ints move = leaves ? (ints)(step * stride * (1 - component(EXTENTS, mu))) : step * stride;
    return here.index + ((mu == 0 ? (here.position[0] & 1) + move : move) >> 1);
}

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
        const int4 x = (int4)(LANE(here.position[0], 0), LANE(here.position[1], 0),
                              LANE(here.position[2], 0), LANE(here.position[3], 0));
        load_site((Complex *)&h, HALF_SPINOR_LAYOUT, ghosts, ghost_slot(x + step * unit(mu), 1),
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
