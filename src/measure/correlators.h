// The results of one configuration, as they build up propagator by propagator.
#pragma once

#include "measure/hadron_settings.h"
#include "measure/propagator.h"

typedef struct {
    const HadronSettings *settings;
    Channels channels;
    const Lattice *lattice;
    RandomStream stream; // of the sources
    int times, columns;
    int done;                            // propagators, in the order [source][quark]
    double complex *values;              // [source][sink][pair][channel][momentum][t]
    double complex *three_points;        // [source][quark][sequential][current][transfer][t]
    double complex *vertices;            // [momentum source][quark][matrix][row][column]
    double complex *midpoints;           // [source][quark][t], if there is a domain-wall quark
    double *sign_errors;                 // [quark][source]
    int8_t *reliable;                    // [quark][source][t]
    double *residuals, *slice_residuals; // [quark][source][column]
    int *iterations;                     // the same
} Correlators;

Correlators correlators_create(const HadronSettings *settings, Channels channels,
                               const Gauge *gauge, RandomStream stream);
void correlators_destroy(Correlators *correlators);

// How many of its `values` each source has.
size_t correlators_per_source(const Correlators *correlators);

// The values [momentum][t] of a channel, which those of the next channel follow.
double complex *correlators_at(const Correlators *correlators, int source, int sink, int pair,
                               int channel);

// The values [current][transfer][t] of a sequential propagator.
double complex *three_points_at(const Correlators *correlators, int source, int quark,
                                int sequential);

// The VERTEX_MATRICES of a momentum source.
double complex *vertices_at(const Correlators *correlators, int source, int quark);

// The values [t] of a domain-wall quark's midpoint.
double complex *midpoints_at(const Correlators *correlators, int source, int quark);

// Records a propagator's solves, and at which times they are precise enough, given
// its pion.
void correlators_note_solves(Correlators *correlators, int quark, int source, int source_time,
                             const PropagatorResult *result, const double *pion);

// Whether all the values of a source are.
bool correlators_are_finite(const Correlators *correlators, int source);

// Collective. Puts the record of the solves.
void correlators_put_solves(const Correlators *correlators, Writer *file);

// Collective. These store and restore the exact state. A file that does not fit leaves no
// propagators done, and only one that cannot be read is a failure.
void correlators_put_partial(const Correlators *correlators, Writer *file);
bool correlators_load_partial(Correlators *correlators, const Comm *comm, const char *path,
                              Error *error);
