#include <stdlib.h>

#include "multigrid/level.h"

double knob(const char *name, double usual) {
    return getenv(name) ? atof(getenv(name)) : usual;
}
long COUNTS[3];

void level_relax(const GridLevel *level, Field *x, const Field *b, int steps) {
    const Operator *m = &level->matrix.schur;
    const double omega = knob(level->finer ? "omega1" : "omega", 1.1) * level->relaxation;
    Field next = field_like(x);
    for (int i = 0; i < steps; i++) {
        const double wobble = level->finer ? 0 : knob("phi", 0) * (i % 2 ? -1 : 1);
        const Finish finish = {FINISH_RELAX, .other = b, .relaxation = omega * cexp(I * wobble)};
        m->apply(m->context, &next, x, PLAIN, finish);
        field_swap(x, &next);
    }
    field_destroy(&next);
}

// Roughly solves (X + Y) x = b, in place.
static void solve_coarse(const GridLevel *level, Spinor *vector) {
    const Coarse *coarse = &level->coarse;
    Field *even = &vector->parity[EVEN], *odd = &vector->parity[ODD];
    Spinor divided = spinor_like(vector);
    coarse_divide(coarse, &divided.parity[EVEN], even);
    coarse_divide(coarse, &divided.parity[ODD], odd);
    Field source = field_like(odd);
    coarse_subtract_hop(coarse, &source, &divided.parity[ODD], &divided.parity[EVEN]);
    const bool second = level->finer->finer;
    Flexible solver = {&level->matrix.schur,
                       {0},
                       (int)knob(second ? "restart2" : "restart1", 16),
                       knob(second ? "tol2" : "tol1", level->plan->coarse_tolerance),
                       (int)knob(second ? "most2" : "most1", 64),
                       .is_rough = true};
    if (level->is_ready) {
        solver.preconditioner = level_cycle(level);
        solver.max_iterations = solver.restart = (int)knob("mostk", 8);
    }
    SolveReport report = {0};
    flexible_solve(&solver, odd, &source, FROM_ZERO, &report);
    int most = 0;
    for (int c = 0; c < MAX_COLUMNS; c++)
        most = report.iterations[c] > most ? report.iterations[c] : most;
    COUNTS[1 + second] += most;
    coarse_subtract_hop(coarse, even, &divided.parity[EVEN], odd);
    field_destroy(&source);
    spinor_destroy(&divided);
}

// M z = r is D z = r with nothing on the even sites, so only odd ones need transfers.
static void cycle(const void *context, Field *z, const Field *r) {
    const GridLevel *level = context;
    Field narrow = {0};
    if (level->bits < r->layout.bits) {
        narrow = field_like(z);
        field_copy(&narrow, r);
        r = &narrow;
    }
    Spinor coarse = space_spinor(level->coarser->space, r->layout.columns);
    transfer_restrict(&level->transfer, &coarse, r, level->flips);
    solve_coarse(level->coarser, &coarse);
    transfer_prolong(&level->transfer, z, &coarse, level->flips);
    spinor_destroy(&coarse);
    level_relax(level, z, r,
                (int)(level->finer ? knob("smooth1", 4) : knob("smooth", level->plan->smoothing)));
    field_destroy(&narrow);
}

Preconditioner level_cycle(const GridLevel *level) {
    return (Preconditioner){level, cycle, level->bits};
}
