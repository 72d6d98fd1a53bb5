// A quark as the user names it.
#pragma once

#include "config/input.h"

enum { MAX_QUARKS = 32, MAX_QUARK_NAME = 32, MAX_HASENBUSCH = 64 };

typedef struct {
    const char *name;
    double kappa, mu, csw;
    double boundary[4]; // only for valence quarks; NaN for that of the input

    // The rest is only for sea quarks.
    int flavours;
    double *hasenbusch; // rising shifts, in the units of mu
    int hasenbusch_count;
    double spectrum[2]; // where the range of a rational approximation starts out; NaN if not given
} QuarkSettings;

// For propagators, and for the HMC.
extern const Key VALENCE_QUARK_KEYS[], SEA_QUARK_KEYS[];

// Checks the list `quarks` of an input: names that are distinct and safe within file names, and sea
// quarks that can be simulated.
bool quarks_check(const QuarkSettings *quarks, int count, const Input *input, Error *error);
