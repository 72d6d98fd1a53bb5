// A site's view of its neighbours in a staggered quark field. There are no lanes.
#pragma once

#undef COMPONENTS
#define COMPONENTS COLOURS

#include "common/colour.cl"
#include "dslash/standpoint.cl"
#include "field/site.cl"

#define VECTOR_LAYOUT LAYOUT(BITS, COLUMNS, COLOURS)

INLINE Vector load_vector(global const void *field, int site, int column) {
    Vector v;
    load_site(v.c, VECTOR_LAYOUT, field, site, column);
    return v;
}

INLINE bool leaves_block(Standpoint here, int mu, int steps) {
    const int there = here.position[mu] + steps;
    return steps > 0 ? there >= component(EXTENTS, mu) : there < 0;
}

// The field an odd number of steps along mu, without its boundary phase.
INLINE Vector neighbour(global const void *field, global const void *ghosts, Standpoint here,
                        int mu, int steps) {
    const bool leaves = leaves_block(here, mu, steps);
    const bool is_ghost = WITH_GHOSTS && is_split(mu) && leaves;
    return load_vector(is_ghost ? ghosts : field,
                       is_ghost ? neighbour_slot(here, mu, steps)
                                : neighbour_index(here, mu, steps, leaves),
                       here.column);
}

// u, times the boundary phase of that neighbour.
INLINE Matrix with_phase(Matrix u, Phases phases, Standpoint here, int mu, int steps) {
    if (((PHASE_MASK >> mu) & 1) && leaves_block(here, mu, steps)) {
        const double *phase = phases.factor[mu][steps < 0];
        UNROLL
        for (int k = 0; k < COLOURS * COLOURS; k++)
            u.e[k] = times(complex_of((real)phase[0], (real)phase[1]), u.e[k]);
    }
    return u;
}
