// The gradient flow, by Luscher's third-order Runge-Kutta scheme (arXiv:1006.4518).
#pragma once

#include "gauge/action.h"
#include "gauge/strength.h"

typedef struct {
    int action; // an index into the choices of its key
    double step, time;
    bool densities;
    int given;
} FlowSettings;

extern const Key FLOW_KEYS[];

// Observables at t = 0 and after each step. The last step is shorter if it must be.
typedef struct {
    const char *action;
    int count;
    double *t, *plaquette_energy, *clover_energy, *charge;
    SliceSums slices;    // as [flow time][t] on an open lattice, and else NULL
    Densities densities; // at the last flow time, if they are wanted
} Flow;

// The count that a flow will have.
int flow_count(const FlowSettings *settings);

// Collective. Flows a copy of the links. Fails with STATUS_PAUSED.
bool flow_measure(Flow *flow, const Gauge *gauge, const FlowSettings *settings, Error *error);

// Accepts a zeroed Flow, and one that flow_measure failed on.
void flow_destroy(Flow *flow);
