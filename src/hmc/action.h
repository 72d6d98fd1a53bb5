// The terms of an action, on the device.
#pragma once

#include "fermion/dirac.h"
#include "hmc/plan.h"
#include "multigrid/multigrid.h"

typedef struct {
    Gauge *gauge;
    Hopping *hopping;
    Dirac diracs[MAX_QUARKS];
    Term *terms[MAX_TERMS]; // in the order of the plan
    int term_count;
    Multigrid *multigrid;                // NULL unless a term uses it
    int multigrid_term, multigrid_quark; // of the first that does
} Action;

// The terms follow `gauge`, which must outlive them.
Action action_create(Gauge *gauge, const ActionSettings *settings);

// Accepts a zeroed Action.
void action_destroy(Action *action);

// Collective, as are the next two. Must begin each trajectory: it sets up any multigrid afresh, so
// that nothing of it need be saved. Fails with STATUS_PAUSED.
bool action_begin(const Action *action, RandomStream stream, Error *error);

// Gives one term's action, after a refresh if there is a stream.
// A failure names the term.
bool action_of_term(const Action *action, int index, const RandomStream *stream, double *value,
                    Error *error);

// Makes the range of each term that has one cover the spectrum on the present links, and tells
// whether any had to be widened. It must precede the first use of the terms.
bool action_cover_spectra(const Action *action, bool *widened, Error *error);
