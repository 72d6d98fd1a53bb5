// The terms of an action, on the device.
#pragma once

#include "fermion/dirac.h"
#include "hmc/plan.h"

typedef struct {
    Gauge *gauge;
    Hopping *hopping;
    Dirac diracs[MAX_QUARKS];
    Term *terms[MAX_TERMS]; // in the order of the plan
    int term_count;
    Standby *standby; // may be NULL
} Action;

// The terms follow `gauge`, which must outlive them.
Action action_create(Gauge *gauge, const ActionSettings *settings);

// Accepts a zeroed Action.
void action_destroy(Action *action);

// These must begin and end each trajectory. Any multigrid lives only between them, so that nothing
// but its takeovers need be saved.
void action_begin(const Action *action, RandomStream stream);
void action_end(const Action *action);

// Drops what the forces have learnt from earlier ones, as the end of an integration must.
void action_forget(const Action *action);

// What setting up and improving the multigrid have cost in this trajectory.
double action_upkeep(const Action *action);

// Collective, as is the next. Gives one term's action, after a refresh if there is a stream.
// A failure names the term.
bool action_of_term(const Action *action, int index, const RandomStream *stream, double *value,
                    Error *error);

// Makes the range of each term that has one cover the spectrum on the present links, and tells
// whether any had to be widened. It must precede the first use of the terms.
bool action_cover_spectra(const Action *action, bool *widened, Error *error);
