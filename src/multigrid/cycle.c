#include "multigrid/level.h"

// A coarse solve by a cycle of its own needs few iterations, and the coarsest many cheap ones.
enum { MOST_NESTED_CYCLES = 8, COARSEST_RESTART = 16, MOST_COARSEST_ITERATIONS = 64 };

enum { COARSE_SMOOTHING = 2 };

void level_relax(const GridLevel *level, Field *x, const Field *b, int steps) {
    const Operator *m = &level->matrix.schur;
    Field next = field_like(x);
    for (int i = 0; i < steps; i++) {
        const float complex step = i % 2 ? conjf(level->relaxation) : level->relaxation;
        operator_apply_fused(m, &next, x, PLAIN,
                             (FusedReduction){.kind = FUSED_RELAX, .other = b, .relaxation = step});
        field_swap(x, &next);
    }
    field_destroy(&next);
}

static Fgmres rough_solver(const GridLevel *level) {
    Fgmres solver = {.m = &level->matrix.schur,
                     .restart = COARSEST_RESTART,
                     .tolerance = level->plan->coarse_tolerance,
                     .max_iterations = MOST_COARSEST_ITERATIONS,
                     .is_rough = true};
    if (level->is_ready) {
        solver.preconditioner = level_cycle(level);
        solver.restart = solver.max_iterations = MOST_NESTED_CYCLES;
    }
    return solver;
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
    const Fgmres solver = rough_solver(level);
    fgmres_solve(&solver, odd, &source, FROM_ZERO, &(SolveReport){0});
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
    level_relax(level, z, r, level->finer ? COARSE_SMOOTHING : level->plan->smoothing);
    field_destroy(&narrow);
}

Preconditioner level_cycle(const GridLevel *level) {
    return (Preconditioner){level, cycle, level->bits};
}
