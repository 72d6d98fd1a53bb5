// Smearing the spatial links within each time slice; docs/conventions.md has the formulas.
#pragma once

#include "config/input.h"
#include "gauge/path_sums.h"
#include "gauge/smearing_type.h"

typedef struct {
    int type; // a LinkSmearingType, or -1 for the default
    int steps;
    double weight; // NaN for the type's default
    PathList paths;
    int given;
} LinkSmearing;

extern const Key LINK_SMEARING_KEYS[];

// Checks the group at `key` in an input, and fills in its defaults.
bool link_smearing_resolve(LinkSmearing *smearing, const char *key, const Input *input,
                           Error *error);

// Collective. A smeared copy, which the caller destroys.
Gauge *gauge_create_smeared(const Gauge *gauge, const LinkSmearing *smearing);
