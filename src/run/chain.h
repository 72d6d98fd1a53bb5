// A Markov chain by either algorithm: its state, and its steps.
#pragma once

#include "gauge/heatbath.h"
#include "hmc/trajectory.h"
#include "io/provenance.h"
#include "run/tuning.h"

typedef struct {
    const RunSettings *settings;
    Gauge *gauge;
    int64_t done;       // the trajectory whose links it has
    Action action;      // without terms for the heatbath
    Heatbath *heatbath; // NULL for the HMC
    Tuner *tuner;       // NULL unless it tunes
    char *idle_tuning;  // the state of an earlier job's tuner, which one without passes on; or NULL
} Chain;

// The links are undefined until they are set.
Chain chain_create(Domain *domain, const RunSettings *settings);
void chain_destroy(Chain *chain);

// Those that it runs with: the input's, or its tuner's.
const ActionSettings *chain_action_settings(const Chain *chain);
const Integrator *chain_integrator(const Chain *chain);

// Whether the trajectory with this number tunes the algorithm.
bool chain_tunes(const Chain *chain, int64_t number);

// What the chain does in the trajectory with this number.
TrajectoryTask chain_task(const Chain *chain, int64_t number);

// The run's provenance, for a file of the chain's present links.
Provenance chain_provenance(const Chain *chain, const Provenance *run);

// Collective. Once it has its links, gets ready for the first step, and logs the algorithm.
bool chain_prepare(Chain *chain, Log *log, Error *error);

// Collective. Does the next trajectory, and gives notice of anything unusual in it.
bool chain_step(Chain *chain, Trajectory *trajectory, Log *log, Error *error);
