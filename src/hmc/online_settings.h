// The groups `flow` and `correlators` of a run's input.
#pragma once

#include "gauge/flow.h"
#include "hmc/plan.h"
#include "measure/settings.h"

typedef struct {
    int every;
    HadronSettings hadrons; // the input gives only the sources
    int given;
} OnlineCorrelators;

typedef struct {
    FlowSettings flow;
    OnlineCorrelators correlators;
} OnlineSettings;

extern const Key ONLINE_FLOW_KEYS[], ONLINE_CORRELATOR_KEYS[];

// Checks them, and sets up the pion and PCAC correlators of the sea quarks.
bool online_settings_resolve(OnlineSettings *settings, const ActionSettings *action,
                             const int size[4], Input *input, Error *error);
