#include "hmc/determinant_term.h"

#include <stdlib.h>

#include "base/memory.h"
#include "dirac/force.h"

typedef struct {
    Term term;
    Dirac dirac;
    int flavours;
} DeterminantTerm;

static bool action(Term *term, double *value, Error *error) {
    (void)error;
    const DeterminantTerm *self = (DeterminantTerm *)term;
    *value = -self->flavours * clover_even_log_determinant(self->dirac.clover);
    return true;
}

static bool force(Term *term, Field *out, Error *error) {
    (void)error;
    const DeterminantTerm *self = (DeterminantTerm *)term;
    DiracForce sum = dirac_force_begin(&self->dirac, out);
    dirac_force_add_determinant(&sum, -self->flavours);
    dirac_force_end(&sum);
    return true;
}

static const TermMethods METHODS = {.action = action, .force = force};

Term *determinant_term_create(Dirac dirac, int flavours) {
    DeterminantTerm *self = allocate(1, sizeof *self);
    *self = (DeterminantTerm){{&METHODS}, dirac, flavours};
    return &self->term;
}
