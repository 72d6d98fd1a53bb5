// From one configuration to its correlators, a propagator at a time. All calls are collective.
#pragma once

#include "measure/correlators.h"
#include "measure/inverter.h"

// What the device has room for.
typedef struct {
    const HadronSettings *settings;
    int colours;
    Channels channels; // those of the settings that the group has, or only their pions
    InverterPlan solves;
} HadronPlan;

// For a job that has nothing else on the device but the links. Where "auto" could take the
// multigrid, it is for that.
HadronPlan hadrons_plan(const Domain *domain, const HadronSettings *settings, int colours);

// Under "auto", keeps the multigrid only where it pays on these links. Fails with STATUS_PAUSED.
bool hadrons_choose_solver(HadronPlan *plan, Gauge *gauge, Error *error);

// Whether it leaves out hadrons that the settings have.
bool hadrons_keep_to_pions(const HadronPlan *plan);

// Asks for all the memory that a plan takes beside the links.
void hadrons_rehearse(Gauge *gauge, const HadronPlan *plan);

struct Hadrons {
    HadronPlan plan;
    Inverter inverter;
    Smearer smearer;
    Correlators correlators;
    int next; // the propagator; it is ahead of those done while any are held
    Spinor held[MAX_SINKS][MAX_QUARKS]; // for their pairs with later quarks
};

// The stream's trajectory is the configuration's number.
Hadrons hadrons_create(Gauge *gauge, const HadronPlan *plan, RandomStream stream);
void hadrons_destroy(Hadrons *hadrons);

// Not collective. Propagators are numbered by source, and within that by quark.
static inline int propagator_count(const HadronSettings *settings) {
    return settings->sources.count * settings->quarks.count;
}

// Solves for the next propagator, contracts it, and logs a line. The file receives /propagator, and
// the progress counts columns; both may be NULL. A failure names quark and source, and leaves those
// that are done intact.
bool hadrons_advance(Hadrons *hadrons, Writer *file, Progress *progress, Log *log, Error *error);

// Computes all the correlators of a plan, and puts them into the task's file.
bool hadrons_measure(Task *task, const HadronPlan *plan, RandomStream stream, Error *error);

// In the registry: those of `invert`, and the pion and PCAC correlators of a run's sea quarks.
extern const Measurement HADRONS, SEA_CORRELATORS;
