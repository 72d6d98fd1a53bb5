// Two flavours, det(M M^+) / det(W W^+), as the term S = |M^-1 W phi|^2 of a pseudofermion field
// phi on the odd sites. W is M at a larger shift, which is Hasenbusch's mass preconditioning
// (hep-lat/0107019), or else 1.
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "fermion/solve.h"
#include "hmc/term.h"
#include "solver/chronology.h"

typedef struct {
    Term term;
    Dirac dirac, heavier;
    bool is_ratio;
    HmcSolver solver;
    Field phi;
    Chronology past;
} Pseudofermion;

static bool invert(Pseudofermion *self, const Dirac *dirac, Field *x, const Field *b,
                   Error *error) {
    SolveReport report = {0};
    const double started = usage_begin_solve(dirac, precision_bits(self->solver.action.precision));
    const bool ok = dirac_solve_schur(dirac, x, b, &self->solver.action, &report, error);
    usage_add_solve(&self->term.usage, &report, started);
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

// phi = W^-1 M eta, with eta distributed as exp(-|eta|^2).
static bool refresh(Term *term, RandomStream stream, double *value, Error *error) {
    Pseudofermion *self = (Pseudofermion *)term;
    const Operator m = dirac_schur(&self->dirac);
    Field eta = field_like(&self->phi), image = field_like(&eta);
    field_gaussian(&eta, stream, M_SQRT1_2);
    *value = field_total_norm2(&eta);
    operator_apply(&m, self->is_ratio ? &image : &self->phi, &eta, PLAIN);
    const bool ok = !self->is_ratio || invert(self, &self->heavier, &self->phi, &image, error);
    field_destroy(&image);
    field_destroy(&eta);
    return ok;
}

static bool action(Term *term, double *value, Error *error) {
    Pseudofermion *self = (Pseudofermion *)term;
    Field source = create_source(self), x = field_like(&source);
    const bool ok = invert(self, &self->dirac, &x, &source, error);
    *value = field_total_norm2(&x);
    field_destroy(&x);
    field_destroy(&source);
    return ok;
}

// x = M^-1 W phi and y = (M^+)^-1 x
static bool solve_for_force(Pseudofermion *self, Field *y, Field *x, Error *error) {
    const Operator m = dirac_schur(&self->dirac);
    const SolverSettings solver = solver_for_forces(&self->solver);
    Field source = create_source(self);
    const double started = usage_begin_solve(&self->dirac, precision_bits(solver.precision));
    const Start start = chronology_guess(&self->past, &m, y, &source) ? FROM_GUESS : FROM_ZERO;
    SolveReport report = {0};
    const bool ok = dirac_solve_normal(&self->dirac, y, x, &source, start, &solver, &report, error);
    usage_add_solve(&self->term.usage, &report, started);
    chronology_remember(&self->past, y);
    field_destroy(&source);
    return ok;
}

// dS = -2 Re(y^+ dM x) + 2 Re(y^+ dW phi), and in a ratio dW = dM.
static bool force(Term *term, Field *out, Error *error) {
    Pseudofermion *self = (Pseudofermion *)term;
    Field x = field_like(&self->phi), y = field_like(&x);
    const bool ok = solve_for_force(self, &y, &x, error);
    if (self->is_ratio)
        field_axpy(&x, -1, &self->phi);
    DiracForce sum = dirac_force_begin(&self->dirac, out);
    dirac_force_add_schur(&sum, -2, &y, &x);
    dirac_force_end(&sum);
    field_destroy(&x);
    field_destroy(&y);
    return ok;
}

static void forget(Term *term) {
    chronology_forget(&((Pseudofermion *)term)->past);
}

static void destroy(Term *term) {
    forget(term);
    field_destroy(&((Pseudofermion *)term)->phi);
    free(term);
}

static const TermMethods METHODS = {
    .refresh = refresh, .action = action, .force = force, .destroy = destroy, .forget = forget};

Term *pseudofermion_term(const TermSetup *setup) {
    const Factor *factor = &setup->factor;
    Pseudofermion *self = allocate(1, sizeof *self);
    *self =
        (Pseudofermion){.term = {&METHODS},
                        .dirac = dirac_shifted(setup->dirac, factor->unit * factor->shift),
                        .heavier = dirac_shifted(setup->dirac, factor->unit * factor->next_shift),
                        .is_ratio = factor->type == FACTOR_RATIO,
                        .solver = setup->settings->solver,
                        .phi = dirac_field(setup->dirac, ODD, 1),
                        .past = {.depth = setup->settings->solver.chronology}};
    self->dirac.solver = setup->solver;
    return &self->term;
}
