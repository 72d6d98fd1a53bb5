#include "dslash/boundary.h"

#include <math.h>

const char *boundary_doubt(const void *phases) {
    for (int mu = 0; mu < 4; mu++)
        if (fabs(((const double *)phases)[mu]) != 1)
            return NULL;
    return "these are phases in units of pi, not factors, so quarks are antiperiodic in all four "
           "directions; antiperiodic in time alone is [0, 0, 0, 1]";
}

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
