// The sum over a site's neighbours, with a stage for each direction and flavour. A stage is written
// for whole spinors and keeps only its part, and the compiler leaves out the rest.
#pragma once

#include "common/staging.cl"
#include "dslash/hop_links.cl"
#include "dslash/neighbours.cl"

typedef struct {
    global const void *in, *ghosts, *links;
    int adjoint;
} HopInputs;

INLINE int after_flavour(int index, const Spinor *psi, int flavour) {
    return after(index, (const Complex *)&psi->s[4 * flavour], 4 * COLOURS);
}

INLINE void add_flavour(Spinor *sum, HopInputs from, Phases phases, Standpoint here, int mu,
                        int step, Matrix u, int flavour) {
    const HalfSpinor h = neighbour(from.in, from.ghosts, phases, here, mu, step, from.adjoint);
    const Spinor next =
        add_expanded(*sum, transported(u, h), mu, projector_sign(step, from.adjoint));
    UNROLL
    for (int s = 0; s < 4; s++)
        sum->s[4 * flavour + s] = next.s[4 * flavour + s];
}

INLINE void add_hop(Spinor *sum, HopInputs from, Phases phases, Standpoint here, int mu, int step) {
    here.index = after_flavour(here.index, sum, FLAVOURS - 1);
    const Matrix u = load_hop_link(from.links, here.index, 2 * mu + (step < 0), EXPANDED, false);
    add_flavour(sum, from, phases, here, mu, step, u, 0);
    if (FLAVOURS == 2) {
        here.index = after_flavour(here.index, sum, 0);
        add_flavour(sum, from, phases, here, mu, step, u, FLAVOURS - 1);
    }
}

// Intel's compiler would not unroll a loop over the directions, and then keep the sum in memory.
INLINE Spinor staged_sum(HopInputs from, Phases phases, Standpoint here) {
    Spinor sum = {0};
    add_hop(&sum, from, phases, here, 0, 1);
    add_hop(&sum, from, phases, here, 0, -1);
    add_hop(&sum, from, phases, here, 1, 1);
    add_hop(&sum, from, phases, here, 1, -1);
    add_hop(&sum, from, phases, here, 2, 1);
    add_hop(&sum, from, phases, here, 2, -1);
    add_hop(&sum, from, phases, here, 3, 1);
    add_hop(&sum, from, phases, here, 3, -1);
    return sum;
}
