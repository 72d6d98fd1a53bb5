// The hopping_sums of staggered_hop.cl, with a stage for each link. It gives the same bits.
#pragma once

#include "common/staging.cl"

INLINE void add_hop(Vector *sums, global const void *in, global const void *ghosts,
                    global const void *links, Phases phases, Standpoint here, int mu, int steps) {
    here.index = after(here.index, (const Complex *)sums, OWN_COLUMNS * COLOURS);
    const Matrix u = with_phase(load_staggered_link(links, here.index, 2 * mu + (steps < 0)),
                                phases, here, mu, steps);
    UNROLL
    for (int i = 0; i < OWN_COLUMNS; i++, here.column++)
        sums[i] = add_matrix_times_vector(sums[i], steps < 0 ? -1 : 1, u,
                                          neighbour(in, ghosts, here, mu, steps));
}

INLINE void add_direction(Vector *sums, global const void *in, global const void *ghosts,
                          global const void *links, global const void *long_links, Phases phases,
                          Standpoint here, int mu) {
    UNROLL
    for (int k = 0; mu < 3 && k < OWN_COLUMNS * COLOURS; k++) {
        Complex *z = &sums[k / COLOURS].c[k % COLOURS];
        *z = scale(here.position[mu] & 1 ? -1 : 1, *z);
    }
    add_hop(sums, in, ghosts, links, phases, here, mu, 1);
    add_hop(sums, in, ghosts, links, phases, here, mu, -1);
    if (SPANS > 1) {
        add_hop(sums, in, ghosts, long_links, phases, here, mu, 3);
        add_hop(sums, in, ghosts, long_links, phases, here, mu, -3);
    }
}

// Intel's compiler would not unroll a loop over the directions.
INLINE void hopping_sums(Vector *sums, global const void *in, global const void *ghosts,
                         global const void *links, global const void *long_links, Phases phases,
                         Standpoint here) {
    add_direction(sums, in, ghosts, links, long_links, phases, here, 3);
    if (!LACKS(2))
        add_direction(sums, in, ghosts, links, long_links, phases, here, 2);
    if (!LACKS(1))
        add_direction(sums, in, ghosts, links, long_links, phases, here, 1);
    add_direction(sums, in, ghosts, links, long_links, phases, here, 0);
}

// Nor does it unroll the kernel's loop over columns, where sums[i] would put the sums in memory.
#define SUM_OF_COLUMN picked
INLINE Site picked(const Vector *sums, int column) {
    Vector own = sums[0];
    UNROLL
    for (int k = COLOURS; k < OWN_COLUMNS * COLOURS; k++) {
        Complex *z = &own.c[k % COLOURS];
        const Complex other = sums[k / COLOURS].c[k % COLOURS];
        const bool is_own = k / COLOURS == column;
        *z = complex_of(is_own ? other.re : z->re, is_own ? other.im : z->im);
    }
    return site_of(own.c);
}
