// The input file of `lqcd invert`.
#pragma once

#include "dirac/quark.h"
#include "measure/campaign.h"
#include "measure/source.h"
#include "solver/solver.h"

typedef struct {
    CampaignSettings campaign;
    QuarkSettings *quarks;
    SourceSettings *sources;
    int quark_count, source_count;
    double boundary[4];
    SolverSettings solver;
} InvertSettings;

extern const Key INVERT_KEYS[];

// A Measurement's `read`, and the way from its result to the whole settings.
const CampaignSettings *invert_settings_read(Input *input, Error *error);

static inline const InvertSettings *invert_settings(const CampaignSettings *settings) {
    return (const InvertSettings *)settings;
}
