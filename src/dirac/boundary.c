#include "dirac/boundary.h"

#include <math.h>

double complex half_turns(double turns) {
    if (turns == round(turns))
        return fmod(turns, 2) == 0 ? 1 : -1;
    return cexp(I * M_PI * turns);
}

Phases boundary_phases(const Lattice *lattice, const double boundary[4]) {
    const Grid *grid = &lattice->grid;
    Phases phases;
    for (int mu = 0; mu < 4; mu++) {
        for (int backward = 0; backward < 2; backward++) {
            const bool at_edge = grid->position[mu] == (backward ? 0 : grid->shape[mu] - 1);
            const double complex phase = at_edge ? half_turns(boundary[mu]) : 1;
            phases.factor[mu][backward][0] = creal(phase);
            phases.factor[mu][backward][1] = backward ? -cimag(phase) : cimag(phase);
        }
    }
    return phases;
}
