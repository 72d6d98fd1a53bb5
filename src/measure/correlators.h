// The results of one configuration, and their file.
#pragma once

#include "gauge/action.h"
#include "measure/propagator.h"
#include "measure/settings.h"

typedef struct {
    const InvertSettings *settings;
    int times, columns;
    Loops loops;
    double *pions;     // [quark][t], summed over sources
    double *residuals; // [quark][source][column]
    int *iterations;   // the same
} Correlators;

Correlators correlators_create(const InvertSettings *settings, const Gauge *gauge, Loops loops);
void correlators_destroy(Correlators *correlators);

// The part that one propagator fills.
PropagatorResult correlators_part(Correlators *correlators, int quark, int source);

// Collective. Puts the correlators, averaged over sources, and the record of the solves.
void correlators_put(const Correlators *correlators, Writer *file);
