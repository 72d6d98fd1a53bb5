// Smearing the spatial links within each time slice; docs/conventions.md has the formulas.
#pragma once

#include "config/input.h"
#include "gauge/gauge.h"

typedef enum { SMEARING_APE, SMEARING_STOUT } LinkSmearingType;

typedef struct {
    LinkSmearingType type;
    int steps;
    double weight; // NaN for the type's default
    int given;
} LinkSmearing;

extern const Key LINK_SMEARING_KEYS[];

// Fills in the default weight.
void link_smearing_resolve(LinkSmearing *smearing);

// Collective. A smeared copy, which the caller destroys.
Gauge *gauge_create_smeared(const Gauge *gauge, const LinkSmearing *smearing);
