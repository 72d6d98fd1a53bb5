// A quark as the user names it.
#pragma once

#include "config/input.h"

enum { MAX_QUARKS = 32, MAX_QUARK_NAME = 32 };

typedef struct {
    const char *name;
    double kappa, mu, csw;
    int flavours; // only for sea quarks
} QuarkSettings;

// For propagators, and for the HMC.
extern const Key VALENCE_QUARK_KEYS[], SEA_QUARK_KEYS[];

// Checks the list `quarks` of an input: names that are distinct and safe within file names, and
// actions that the program has.
bool quarks_check(const QuarkSettings *quarks, int count, const Input *input, Error *error);
