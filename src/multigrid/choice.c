#include "multigrid/choice.h"

#include <math.h>

#include "fermion/kind.h"
#include "field/random.h"
#include "multigrid/dense.h"

enum { FEWEST_SITES = 16 * 16 * 16 * 32, SMALLEST_BLOCK = 3 * 3 * 3 * 3 };

// A probe's tolerance, and the share of the digits of a solve that it stands for.
static const double PROBE_TOLERANCE = 1e-6, PROBE_DIGITS = 6;

// Of one digit by the multigrid, and of an iteration of CG.
static const double DIGIT_COST = 12, CG_COST = 0.8;

// On a large lattice with a dense coarsest level. The coarse levels take a fixed time, as much as
// so many sites would. Iterating on the coarsest costs a factor more.
static const double THRESHOLD = 50, SITES_OF_LATENCY = 1e5, ITERATIVE_COST = 2;

bool multigrid_can_solve(const QuarkSettings *quark) {
    return quark_kind(quark)->apply_direction;
}

bool multigrid_check_quarks(SolverMethod method, const QuarkSettings *quarks, int count,
                            int colours, const Input *input, Error *error) {
    if (method != METHOD_MULTIGRID)
        return true;
    bool serves_any = false;
    for (int i = 0; i < count; i++)
        serves_any |= multigrid_can_solve(&quarks[i]);
    for (int i = 0; i < count; i++)
        if (!multigrid_can_solve(&quarks[i]) && !(serves_any && quark_is_doublet(&quarks[i])))
            return REFUSE(
                input, "solver.method", error,
                "the multigrid is only for Wilson quarks, and quark %s is %s; use \"auto\"",
                quarks[i].name, QUARK_ACTIONS[quarks[i].action]);
    return colours == MULTIGRID_COLOURS || REFUSE(input, "solver.method", error,
                                                  "the multigrid's kernels are only for SU(3), and "
                                                  "these links are SU(%d); use \"auto\"",
                                                  colours);
}

bool multigrid_is_candidate(const Device *device, const Lattice *lattice, const MultigridPlan *plan,
                            const SolverSettings *solver) {
    const DeviceInfo *info = device_info(device);
    return info->is_gpu && !info->is_shared && lattice->local_volume >= FEWEST_SITES &&
           block_volume(plan->steps[0].block) >= SMALLEST_BLOCK &&
           solver->precision == PRECISION_MIXED;
}

double multigrid_threshold(const Domain *domain, const MultigridPlan *plan) {
    Lattice coarsest = domain->lattice;
    for (int step = 0; step < plan->coarse_levels; step++)
        coarsest = coarse_lattice(&coarsest, plan->steps[step].block);
    const bool is_dense = dense_is_affordable(domain->device, &coarsest,
                                              plan->steps[plan->coarse_levels - 1].vectors);
    return THRESHOLD * (1 + SITES_OF_LATENCY / domain->lattice.local_volume) *
           (is_dense ? 1 : ITERATIVE_COST);
}

bool multigrid_saving(const Dirac *dirac, const SolverSettings *solver, double *saving,
                      Error *error) {
    const Operator m = dirac_schur(dirac);
    const double digits = -log10(solver->tolerance), own_cost = DIGIT_COST * digits;
    const double cost_of_iteration = (m.needs_cg ? CG_COST : 1) * digits / PROBE_DIGITS;
    const SolverSettings probe = {
        .method = METHOD_AUTO,
        .precision = solver->precision,
        .tolerance = PROBE_TOLERANCE,
        .max_iterations = 1 + (int)((own_cost + MULTIGRID_SETUP_COST) / cost_of_iteration)};
    Field b = dirac_field(dirac, ODD, 1), x = field_like(&b);
    field_gaussian(&b, stream_for((RandomStream){0}, RANDOM_MULTIGRID, -1), 1);
    SolveReport report = {0};
    const bool is_solved = solve(&m, &x, &b, &probe, &report, error);
    field_destroy(&x);
    field_destroy(&b);
    *saving =
        cost_of_iteration * (is_solved ? report.iterations[0] : probe.max_iterations) - own_cost;
    return is_solved || error->status != STATUS_PAUSED;
}

int lightest_quark(const QuarkSettings *quarks, int count, const bool *is_eligible) {
    int best = -1;
    for (int i = 0; i < count; i++)
        if (is_eligible[i] &&
            (best < 0 || quark_kind(&quarks[i])->is_lighter(&quarks[i], &quarks[best])))
            best = i;
    return best;
}
