// What is to be computed from quarks on each configuration, and the input file of `lqcd invert`.
#pragma once

#include "dirac/smearing.h"
#include "measure/campaign.h"
#include "measure/channels.h"
#include "measure/source.h"
#include "multigrid/settings.h"
#include "solver/solver.h"

typedef struct {
    QuarkSettings *quarks;
    int quark_count;
    double boundary[4];
    SourceList sources;
    QuarkSmearing smearing;
    CorrelatorSettings correlators;
    SolverSettings solver;
    MultigridSettings multigrid;
    Channels channels; // derived from `correlators`
} HadronSettings;

// The quark's own phases, or else the common ones.
const double *boundary_of(const HadronSettings *settings, int quark);

// 4, unless all quarks are staggered.
int most_spins(const HadronSettings *settings);

// Twisted-mass and staggered quarks have none, nor have noise sources.
static inline bool has_baryons(const HadronSettings *settings, int quark, SourceType source) {
    return settings->quarks[quark].mu == 0 && !is_staggered(&settings->quarks[quark]) &&
           !source_is_noise(source);
}

// The complex numbers in the correlators of all sources, and the most that a job may have.
double correlator_numbers(const HadronSettings *settings, const Channels *channels, int times);
enum { MAX_CORRELATOR_NUMBERS = 1 << 27 };

// The correlators in a file, which averages over the sources of each type.
int correlator_count(const HadronSettings *settings, const Channels *channels);

// Without `correlators` and `smearing`, a job that is short of memory may compute only pions.
static inline bool may_keep_to_pions(const HadronSettings *settings) {
    return !settings->correlators.given && !settings->smearing.given;
}

typedef struct {
    CampaignSettings campaign;
    HadronSettings hadrons;
    int64_t seed;
} InvertSettings;

extern const Key INVERT_KEYS[];

// A Measurement's `read`, and the way from its result to the whole settings.
const CampaignSettings *invert_settings_read(Input *input, Error *error);

static inline const InvertSettings *invert_settings(const CampaignSettings *settings) {
    return (const InvertSettings *)settings;
}

// A Measurement's `check`.
bool invert_settings_check(const CampaignSettings *settings, const Configuration *item,
                           const Input *input, Error *error);
