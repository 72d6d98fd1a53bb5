#include "multigrid/dense.h"
#include "multigrid/level.h"

// A coarse solve by a cycle of its own needs few iterations, and the coarsest many cheap ones.
enum { MOST_NESTED_CYCLES = 8, COARSEST_RESTART = 16, MOST_COARSEST_ITERATIONS = 64 };

enum { COARSE_SMOOTHING = 2 };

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
    Field divided = field_like(even), source = field_like(odd);
    coarse_solve_sites(coarse, &divided, even, NULL);
    coarse_solve_sites(coarse, &source, odd, &divided);
    const Fgmres solver = rough_solver(level);
    if (level->inverse)
        dense_solve(level->inverse, level->space, odd, &source);
    else
        fgmres_solve(&solver, odd, &source, FROM_ZERO, &(SolveReport){0});
    coarse_solve_sites(coarse, &divided, even, odd);
    field_swap(even, &divided);
    field_destroy(&source);
    field_destroy(&divided);
}

static void solve_agglomerated(const GridLevel *level, Spinor *vector) {
    Spinor whole = agglomerate_vector(&level->agglomerate, vector);
    solve_coarse(level->whole, &whole);
    agglomerate_take_own(&level->agglomerate, vector, &whole);
    spinor_destroy(&whole);
}

// M z = r is D z = r with nothing on the even sites, so only odd ones need transfers. A coarse
// level's M has X^-1 in front.
static void restrict_residual(const GridLevel *level, Spinor *coarse, const Field *r) {
    Field multiplied = level->finer ? field_like(r) : (Field){0};
    if (level->finer)
        coarse_multiply(&level->coarse, &multiplied, r);
    const float factor = 1 / level->ratio;
    transfer_restrict(&level->transfer, coarse, level->finer ? &multiplied : r,
                      (PerChirality){{factor, level->flips ? -factor : factor}});
    field_destroy(&multiplied);
}

static void cycle(const void *context, Field *z, const Field *r) {
    const GridLevel *level = context;
    Spinor coarse = space_spinor(level->coarser->space, r->layout.columns);
    restrict_residual(level, &coarse, r);
    (level->coarser->whole ? solve_agglomerated : solve_coarse)(level->coarser, &coarse);
    transfer_prolong(&level->transfer, z, &coarse, (PerChirality){{1, level->flips ? -1 : 1}});
    spinor_destroy(&coarse);
    smoother_apply(level->smoother, &level->matrix.schur, z, r,
                   level->finer ? COARSE_SMOOTHING : level->plan->smoothing);
}

Preconditioner level_cycle(const GridLevel *level) {
    return (Preconditioner){level, cycle, level->bits};
}
