// Two flavours, det(M M^+) / det(W W^+), as the term S = |M^-1 W phi|^2 of a pseudofermion field
// phi on the odd sites. W is M at a larger shift, which is Hasenbusch's mass preconditioning
// (hep-lat/0107019), or else 1.
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "fermion/solve.h"
#include "hmc/cost.h"
#include "hmc/term.h"
#include "solver/chronology.h"

typedef struct {
    Term term;
    Dirac dirac, heavier;
    bool is_ratio;
    HmcSolver solver;
    Field phi;
    Chronology past;
    // x = M^-1 W phi and y = (M^+)^-1 x, from the last solve since the refresh, if there was one.
    Field x, y;
    bool has_solution, was_rough;
} Pseudofermion;

static bool timed_solve(Pseudofermion *self, const Dirac *dirac, LinearSystem system,
                        Error *error) {
    SolveReport report = {0};
    const int bits = precision_bits(system.settings->precision);
    const double started = usage_begin_solve(dirac, bits);
    const bool ok = dirac_solve_schur(dirac, system, &report, error);
    usage_add_solve(&self->term.usage, &report, cost_of_solve(&dirac->quark, bits, 1, &report),
                    started);
    return ok;
}

// W phi. The caller destroys it.
static Field create_source(const Pseudofermion *self) {
    const Operator w = dirac_schur(&self->heavier);
    Field source = field_like(&self->phi);
    if (self->is_ratio)
        operator_apply(&w, &source, &self->phi, PLAIN);
    else
        field_copy(&source, &self->phi);
    return source;
}

// phi = W^-1 M eta, with eta distributed as exp(-|eta|^2). In a ratio, phi is near eta.
static bool refresh(Term *term, RandomStream stream, double *value, Error *error) {
    Pseudofermion *self = (Pseudofermion *)term;
    const Operator m = dirac_schur(&self->dirac);
    self->has_solution = self->was_rough = false;
    field_gaussian(&self->phi, stream, M_SQRT1_2);
    *value = field_total_norm2(&self->phi);
    operator_apply(&m, &self->x, &self->phi, PLAIN);
    if (self->is_ratio)
        return timed_solve(self, &self->heavier,
                           (LinearSystem){&self->phi, &self->x, &self->solver.action, FROM_GUESS},
                           error);
    field_swap(&self->phi, &self->x);
    return true;
}

// Without the last solution, it starts from the chronology. In a ratio, x is near phi.
static bool find_solution(Pseudofermion *self, const Field *source, SolverPair solver, bool goes_on,
                          Error *error) {
    const Operator m = dirac_schur(&self->dirac);
    LinearSystem system = {&self->x, source,     &solver.x, FROM_GUESS,
                           &self->y, FROM_GUESS, &solver.y};
    if (!goes_on && chronology_guess(&self->past, &m, &self->y, source)) {
        operator_apply(&m, &self->x, &self->y, ADJOINT);
    } else if (!goes_on) {
        field_copy(&self->x, &self->phi);
        system.start = self->is_ratio ? FROM_GUESS : FROM_ZERO;
        system.y_start = FROM_ZERO;
    }
    return self->has_solution = timed_solve(self, &self->dirac, system, error);
}

// A trajectory's last force was on these links.
static bool action(Term *term, double *value, Error *error) {
    Pseudofermion *self = (Pseudofermion *)term;
    const Operator m = dirac_schur(&self->dirac);
    Field source = create_source(self);
    const SolverSettings solver = solver_for_actions(&self->solver);
    const bool ok =
        find_solution(self, &source, (SolverPair){solver, solver}, self->has_solution, error);
    *value = operator_inverse_form(&m, &source, &self->y);
    field_destroy(&source);
    return ok;
}

// dS = -2 Re(y^+ dM x) + 2 Re(y^+ dW phi), and in a ratio dW = dM.
static bool find_force(Pseudofermion *self, ForceTarget out, bool is_rough, Error *error) {
    Field work = create_source(self);
    const double step = self->is_ratio ? fabs(self->heavier.shift - self->dirac.shift) : 1;
    const bool ok = find_solution(self, &work, solver_for_forces(&self->solver, is_rough, step),
                                  self->was_rough, error);
    self->was_rough = ok && is_rough;
    if (!is_rough)
        chronology_remember(&self->past, &self->y);
    const Operator m = dirac_schur(&self->dirac);
    if (out.action)
        *out.action = operator_inverse_form(&m, &work, &self->y);
    field_copy(&work, &self->x);
    if (self->is_ratio)
        field_axpy(&work, -1, &self->phi);
    DiracForce sum = dirac_force_begin(&self->dirac, out);
    dirac_force_add_schur(&sum, -2, &self->y, &work);
    dirac_force_end(&sum);
    field_destroy(&work);
    return ok;
}

static bool force(Term *term, ForceTarget out, Error *error) {
    return find_force((Pseudofermion *)term, out, false, error);
}

static bool rough_force(Term *term, ForceTarget out, Error *error) {
    return find_force((Pseudofermion *)term, out, true, error);
}

static void forget(Term *term) {
    chronology_forget(&((Pseudofermion *)term)->past);
}

static void destroy(Term *term) {
    Pseudofermion *self = (Pseudofermion *)term;
    forget(term);
    field_destroy(&self->phi);
    field_destroy(&self->x);
    field_destroy(&self->y);
    free(term);
}

static const TermMethods METHODS = {.refresh = refresh,
                                    .action = action,
                                    .force = force,
                                    .rough_force = rough_force,
                                    .destroy = destroy,
                                    .forget = forget};

Term *pseudofermion_term(const TermSetup *setup) {
    const Factor *factor = &setup->factor;
    Pseudofermion *self = allocate(1, sizeof *self);
    *self =
        (Pseudofermion){.term = {&METHODS, .solver = &self->solver},
                        .dirac = dirac_shifted(setup->dirac, factor->unit * factor->shift),
                        .heavier = dirac_shifted(setup->dirac, factor->unit * factor->next_shift),
                        .is_ratio = factor->type == FACTOR_RATIO,
                        .solver = setup->settings->solver,
                        .phi = dirac_field(setup->dirac, ODD, 1),
                        .past = {.depth = setup->settings->solver.chronology},
                        .x = dirac_field(setup->dirac, ODD, 1),
                        .y = dirac_field(setup->dirac, ODD, 1)};
    return &self->term;
}
