// Solves for any source of any of a job's quarks on one configuration. It owns their operators, the
// multigrid, the sign function and the batching. All calls are collective.
#pragma once

#include "fermion/sign.h"
#include "measure/measurement.h"
#include "measure/propagator.h"
#include "multigrid/multigrid.h"

typedef struct {
    const Quarks *quarks;
    int batch; // the most columns that are solved together
    MultigridPlan multigrid;
    bool by_multigrid[MAX_QUARKS];
    const MultigridSettings *last_resort; // for the other quarks; may be NULL
} InverterPlan;

// Keeps the multigrid only for the quarks that it speeds up on these links, and tells whether it
// pays for its setup with so many propagators of each. Fails with STATUS_PAUSED.
bool inverter_weigh_multigrid(InverterPlan *plan, Gauge *gauge, int propagators, bool *pays,
                              Error *error);

typedef struct {
    InverterPlan plan;
    Hopping *hopping;
    Multigrid *multigrid; // from the first quark that needs it
    SignFunction sign;    // of the last overlap quark, or zeroed
    int sign_quark;
} Inverter;

Inverter inverter_create(Gauge *gauge, const InverterPlan *plan);
void inverter_destroy(Inverter *inverter);

// Must precede a quark's solves. Sets up the multigrid or a sign function if that is due, and logs
// it. Fails with STATUS_PAUSED, or as sign_create does.
bool inverter_prepare(Inverter *inverter, int quark, Log *log, Error *error);

// For the quark, or for its partner with the opposite twisted mass. Fails as propagator_compute
// does.
bool inverter_solve(Inverter *inverter, int quark, bool is_partner, const PropagatorTask *task,
                    PropagatorResult *result, Error *error);

// Logs a line about some solves, and gives notice of any trouble in them.
void inverter_log(Log *log, const char *label, const PropagatorResult *result, double seconds);
