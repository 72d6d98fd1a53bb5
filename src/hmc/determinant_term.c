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
    *value = -self->flavours * clover_even_determinant(self->dirac.clover).log_size;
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

static bool is_negative(Term *term) {
    return clover_even_determinant(((DeterminantTerm *)term)->dirac.clover).is_negative;
}

static const TermMethods OF_PAIRS = {.action = action, .force = force},
                         WITH_ODD_FLAVOUR = {
                             .action = action, .force = force, .is_negative = is_negative};

Term *determinant_term_create(Dirac dirac, int flavours) {
    DeterminantTerm *self = allocate(1, sizeof *self);
    *self = (DeterminantTerm){{flavours % 2 ? &WITH_ODD_FLAVOUR : &OF_PAIRS}, dirac, flavours};
    return &self->term;
}
