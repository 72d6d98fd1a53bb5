// The gauge action as a term.
#include "base/memory.h"
#include "hmc/term.h"

typedef struct {
    Term term;
    Gauge *gauge;
    GaugeSettings settings;
} GaugeTerm;

static bool action(Term *term, double *value, Error *error) {
    (void)error;
    GaugeTerm *self = (GaugeTerm *)term;
    *value = gauge_action(self->gauge, &self->settings);
    return true;
}

static bool force(Term *term, ForceTarget out, Error *error) {
    GaugeTerm *self = (GaugeTerm *)term;
    gauge_force(self->gauge, &self->settings, out.force);
    return !out.action || action(term, out.action, error);
}

static const TermMethods METHODS = {.action = action, .force = force};

Term *gauge_term(const TermSetup *setup) {
    GaugeTerm *self = allocate(1, sizeof *self);
    *self =
        (GaugeTerm){.term = {&METHODS}, .gauge = setup->gauge, .settings = setup->settings->gauge};
    return &self->term;
}
