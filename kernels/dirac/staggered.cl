// A site's view of its neighbours in a staggered quark field. There are no lanes.
#pragma once

#undef COMPONENTS
#define COMPONENTS COLOURS

#include "common/colour.cl"
#include "dirac/standpoint.cl"
#include "field/site.cl"

#define VECTOR_LAYOUT LAYOUT(BITS, COLUMNS, COLOURS)

INLINE Vector load_vector(global const void *field, int site, int column) {
    Vector v;
    load_site(v.c, VECTOR_LAYOUT, field, site, column);
    return v;
}

// The field an odd number of steps along mu, with its boundary phase.
INLINE Vector neighbour(global const void *field, global const void *ghosts, Phases phases,
                        Standpoint here, int mu, int steps) {
    const int there = here.position[mu] + steps;
    const bool leaves = steps > 0 ? there >= component(EXTENTS, mu) : there < 0;
    const bool is_ghost = WITH_GHOSTS && is_split(mu) && leaves;
    Vector v = load_vector(is_ghost ? ghosts : field,
                           is_ghost ? neighbour_slot(here, mu, steps)
                                    : neighbour_index(here, mu, steps, leaves),
                           here.column);
    if (((PHASE_MASK >> mu) & 1) && leaves) {
        const double *phase = phases.factor[mu][steps < 0];
        UNROLL
        for (int c = 0; c < COLOURS; c++)
            v.c[c] = times(complex_of((real)phase[0], (real)phase[1]), v.c[c]);
    }
    return v;
}
