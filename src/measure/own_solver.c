#include "measure/own_solver.h"

#include "multigrid/choice.h"

// With many systems to solve, the multigrid pays once one takes so many iterations.
enum { PATIENCE = 1000 };

const Key OWN_SOLVER_KEYS[] = {
    {METHOD_KEY, .physics = true},
    {PRECISION_KEY, .physics = true},
    {TOLERANCE_KEY, .physics = true, .fallback = "1e-10", .help = "the relative residual"},
    {ITERATIONS_KEY},
    {0},
};

bool own_solver_check(const OwnSolver *own, const char *path, const Subject *subject,
                      const Input *input, Error *error) {
    if (own->solver.method != METHOD_MULTIGRID)
        return true;
    MultigridPlan plan;
    Error cause = {.text = "it is only for SU(3)"};
    return (subject->colours == MULTIGRID_COLOURS &&
            (!subject->lattice ||
             multigrid_plan(&plan, &own->multigrid, subject->lattice, &cause))) ||
           REFUSE(input, path, error, "there is no multigrid for %s: %s", subject->name,
                  cause.text);
}

Standby *own_solver_standby(const OwnSolver *own, const Dirac *dirac, int width) {
    const Domain *domain = dirac_gauge(dirac)->domain;
    const SolverMethod method = own->solver.method;
    MultigridPlan plan;
    if ((method != METHOD_AUTO && method != METHOD_MULTIGRID) ||
        !multigrid_plan(&plan, &own->multigrid, &domain->lattice, &(Error){0}))
        return NULL;
    const bool may_pay =
        multigrid_is_candidate(domain->device, &domain->lattice, &plan, &own->solver);
    const MultigridUse use =
        method == METHOD_MULTIGRID ? MULTIGRID_AS_ASKED : MULTIGRID_AS_LAST_RESORT;
    return standby_create(&(StandbyPlan){use, own->multigrid, width, *dirac,
                                         may_pay ? PATIENCE : LAST_RESORT_ITERATIONS});
}
