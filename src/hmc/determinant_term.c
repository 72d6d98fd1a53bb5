// The part of a quark's determinant that the Schur complement leaves out, as the term
// S = -flavours log |det A_ee|.
#include "base/memory.h"
#include "hmc/term.h"

typedef struct {
    Term term;
    Dirac dirac;
    int flavours;
} DeterminantTerm;

static bool action(Term *term, double *value, Error *error) {
    (void)error;
    const DeterminantTerm *self = (DeterminantTerm *)term;
    *value = -self->flavours * self->dirac.kind->even_determinant(&self->dirac).log_size;
    return true;
}

static bool force(Term *term, ForceTarget out, Error *error) {
    const DeterminantTerm *self = (DeterminantTerm *)term;
    DiracForce sum = dirac_force_begin(&self->dirac, out);
    self->dirac.kind->add_determinant_force(&sum, -self->flavours);
    dirac_force_end(&sum);
    return !out.action || action(term, out.action, error);
}

static bool is_negative(Term *term) {
    const Dirac *dirac = &((DeterminantTerm *)term)->dirac;
    return dirac->kind->even_determinant(dirac).is_negative;
}

static const TermMethods OF_PAIRS = {.action = action, .force = force},
                         WITH_ODD_FLAVOUR = {
                             .action = action, .force = force, .is_negative = is_negative};

Term *determinant_term(const TermSetup *setup) {
    const int flavours = setup->factor.flavours;
    DeterminantTerm *self = allocate(1, sizeof *self);
    *self = (DeterminantTerm){.term = {flavours % 2 ? &WITH_ODD_FLAVOUR : &OF_PAIRS},
                              .dirac = *setup->dirac,
                              .flavours = flavours};
    return &self->term;
}
