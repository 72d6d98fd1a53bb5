// The input's group `three_point`, and the sequential propagators that it stands for.
#pragma once

#include "measure/channels.h"

typedef enum { HADRON_PION, HADRON_NUCLEON } Hadron;

// The local ones are numbered as their matrices, and the conserved ones follow.
enum { CURRENT_COUNT = GAMMA_COUNT + 4 };

extern const char *const HADRON_NAMES[], *const CURRENT_NAMES[], *const POLARISATIONS[];

// One sequential propagator, which serves all currents and transfers.
typedef struct {
    int separation;
    const int *momentum; // at the sink
    Hadron hadron;
    int polarisation; // 0 for none, and else the axis from 1
    char flavour;     // 'u' or 'd', for the nucleon
} Sequential;

typedef struct {
    const int *separations, *hadrons, *currents, *polarisations;
    const int (*momenta)[3], (*transfers)[3];
    int separation_count, hadron_count, current_count, polarisation_count, momentum_count,
        transfer_count;
    int sink; // a SinkKind, or -1 until it is resolved
    int given;

    // These are derived.
    const Sequential *sequentials; // the separations run slowest
    int sequential_count;
    int wanted[CURRENT_COUNT], wanted_count; // the currents, rising
    bool needs_nucleon;                      // it was asked for by name
} ThreePointSettings;

extern const Key THREE_POINT_KEYS[];

// Its lists live as long as the input. A group that is absent has no sequential propagators.
bool three_point_resolve(ThreePointSettings *settings, const Channels *channels, Input *input,
                         Error *error);

// The complex numbers for one quark and source.
static inline double three_point_numbers(const ThreePointSettings *settings, int times) {
    return (double)settings->sequential_count * settings->wanted_count * settings->transfer_count *
           times;
}
