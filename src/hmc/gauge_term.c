#include "hmc/gauge_term.h"

#include <stdlib.h>

#include "base/memory.h"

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

static bool refresh(Term *term, RandomStream stream, double *value, Error *error) {
    (void)stream;
    return action(term, value, error);
}

static bool force(Term *term, Field *out, Error *error) {
    (void)error;
    GaugeTerm *self = (GaugeTerm *)term;
    gauge_force(self->gauge, &self->settings, out);
    return true;
}

static void destroy(Term *term) {
    free(term);
}

static const TermMethods METHODS = {refresh, action, force, destroy};

Term *gauge_term_create(Gauge *gauge, const GaugeSettings *settings) {
    GaugeTerm *self = allocate(1, sizeof *self);
    *self = (GaugeTerm){{&METHODS}, gauge, *settings};
    return &self->term;
}
