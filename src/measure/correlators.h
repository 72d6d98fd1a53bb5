// The results of one configuration, as they build up propagator by propagator.
#pragma once

#include "measure/propagator.h"
#include "measure/settings.h"

typedef struct {
    const InvertSettings *settings;
    int times, columns;
    int done;          // propagators, in the order [quark][source]
    double *pions;     // [quark][t], summed over sources
    double *next_pion; // [t], of the propagator in progress
    double *residuals; // [quark][source][column]
    int *iterations;   // the same
} Correlators;

Correlators correlators_create(const InvertSettings *settings, const Gauge *gauge);
void correlators_destroy(Correlators *correlators);

// Goes back to no propagators.
void correlators_clear(Correlators *correlators);

// Where the next propagator puts its results. They count only once they are accepted.
PropagatorResult correlators_next(Correlators *correlators);
void correlators_accept_next(Correlators *correlators);

// Collective. Puts the correlators, averaged over sources, and the record of the solves. Gives
// notice of times at which a correlator is too small for the solver's tolerance.
void correlators_put(const Correlators *correlators, Writer *file, Log *log);

// Collective. These store and restore the exact state. After a failure it must be cleared.
void correlators_put_partial(const Correlators *correlators, Writer *file);
bool correlators_load_partial(Correlators *correlators, const Comm *comm, const char *path);
