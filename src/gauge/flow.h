// The gradient flow, by Luscher's third-order Runge-Kutta scheme (arXiv:1006.4518).
#pragma once

#include "gauge/action.h"

typedef struct {
    int action; // an index into FLOW_ACTIONS
    double step, time;
    int every; // only within a run
    int given;
} FlowSettings;

extern const char *const FLOW_ACTIONS[];

// The entries that all its tables of keys share. Beyond 0.1 a step is close to instability.
#define FLOW_KEYS(is_physics)                                                                      \
    {KEY(FlowSettings, action, KEY_CHOICE), .choices = FLOW_ACTIONS, .fallback = "\"wilson\"",     \
     .physics = (is_physics), .help = "the action that drives the flow"},                          \
        {KEY(FlowSettings, step, KEY_REAL),                                                        \
         .min = 1e-4,                                                                              \
         .max = 0.1,                                                                               \
         .fallback = "0.02",                                                                       \
         .physics = (is_physics),                                                                  \
         .help = "of the flow time"},                                                              \
    {                                                                                              \
        KEY(FlowSettings, time, KEY_REAL), .max = 1e3, .fallback = "4.0", .physics = (is_physics), \
                                           .help = "the flow time to reach"                        \
    }

// Observables at t = 0 and after each step. The last step is shorter if it must be.
typedef struct {
    const char *action;
    int count;
    double *t, *plaquette_energy, *clover_energy, *charge;
} Flow;

// The count that a flow will have.
int flow_count(const FlowSettings *settings);

// Collective. Flows a copy of the links. Fails with STATUS_PAUSED.
bool flow_measure(Flow *flow, const Gauge *gauge, const FlowSettings *settings, Error *error);

// Accepts a zeroed Flow, and one that flow_measure failed on.
void flow_destroy(Flow *flow);
