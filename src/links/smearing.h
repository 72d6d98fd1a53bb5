// Smearing the spatial links within each time slice: APE (Albanese et al., Phys. Lett. B192 (1987)
// 163), stout (Morningstar and Peardon, hep-lat/0311018), or by any sum of paths.
// docs/conventions.md has the formulas.
#pragma once

#include "config/input.h"
#include "links/pipeline.h"
#include "links/smearing_type.h"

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

// It refers to the smearing's paths.
LinkPipeline smearing_pipeline(const LinkSmearing *smearing);
