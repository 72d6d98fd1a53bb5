// From one configuration to its correlators, a propagator at a time. All calls are collective.
#pragma once

#include "measure/correlators.h"
#include "multigrid/multigrid.h"

// What the device has room for.
typedef struct {
    const HadronSettings *settings;
    int colours;
    Channels channels; // those of the settings that the group has, or only their pions
    int batch;
    MultigridPlan multigrid;
    bool by_multigrid[MAX_QUARKS];
} HadronPlan;

// For a job that has nothing else on the device but the links. Where "auto" could take the
// multigrid, it is for that.
HadronPlan hadrons_plan(const Domain *domain, const HadronSettings *settings, int colours);

// Under "auto", keeps the multigrid only where it pays on these links. Fails with STATUS_PAUSED.
bool hadrons_choose_solver(HadronPlan *plan, Gauge *gauge, Error *error);

// The work of such a job, which refers to the plan.
Work hadrons_work(const HadronPlan *plan);

// Asks for all the memory that a plan takes beside the links.
void hadrons_rehearse(Gauge *gauge, const HadronPlan *plan);

typedef struct {
    HadronPlan plan;
    Hopping *hopping;
    Smearer smearer;
    Multigrid *multigrid; // from the first solve that needs it
    Correlators correlators;
    int next; // the propagator; it is ahead of those done while any are held
    Spinor held[SINK_KINDS][MAX_QUARKS]; // for their pairs with later quarks
} Hadrons;

// The stream's trajectory is the configuration's number.
Hadrons hadrons_create(Gauge *gauge, const HadronPlan *plan, RandomStream stream);
void hadrons_destroy(Hadrons *hadrons);

// Not collective. Propagators are numbered by source, and within that by quark.
static inline int propagator_count(const HadronSettings *settings) {
    return settings->sources.count * settings->quark_count;
}

// Solves for the next propagator, contracts it, and logs a line. The file and the progress are as
// in a PropagatorTask. A failure names quark and source, and leaves those that are done intact.
bool hadrons_advance(Hadrons *hadrons, Writer *file, Progress *progress, Log *log, Error *error);
