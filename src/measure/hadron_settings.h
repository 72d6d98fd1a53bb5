// Which hadron correlators are to be computed on each configuration, and from which sources.
#pragma once

#include "dslash/smearing.h"
#include "measure/channels.h"
#include "measure/measurement.h"
#include "measure/source.h"
#include "measure/three_point_settings.h"
#include "multigrid/settings.h"

typedef struct {
    Quarks quarks; // the command's, with the solver for these correlators
    SourceList sources;
    int64_t seed; // only in `invert`
    QuarkSmearing smearing;
    CorrelatorSettings correlators;
    ThreePointSettings three_point;
    MultigridSettings multigrid;
    Channels channels; // derived from `correlators`
    int given;         // only online
} HadronSettings;

// Noise sources give none, nor do all kinds of quark. With a twisted mass they need the other
// flavour's propagator too, and so must be asked for by name.
static inline bool has_baryons(const HadronSettings *settings, int quark, SourceType source) {
    const QuarkSettings *own = &settings->quarks.items[quark];
    return !quark_lacks(own, FEATURE_BARYONS) && !source_is_noise(source) &&
           (own->mu == 0 || settings->channels.needs_baryons);
}

static inline bool has_hyperons(const HadronSettings *settings, Pair pair, SourceType source) {
    return pair_has_hyperons(pair, settings->quarks.items) && !source_is_noise(source);
}

// Whether the sequential propagator with this index is computed for a quark and source.
bool has_sequential(const HadronSettings *settings, int index, int quark, SourceType source,
                    int colours);

// The first so many mesons of the channels are those of a pair.
static inline int meson_count(const Channels *channels, const Quarks *quarks, Pair pair) {
    return pair.has_flavours || quark_spins(&quarks->items[pair.quark]) == 4 ? channels->meson_count
                                                                             : 1;
}

// The complex numbers in the correlators of all sources, and the most that a job may have.
double correlator_numbers(const HadronSettings *settings, const Channels *channels, int times);
enum { MAX_CORRELATOR_NUMBERS = 1 << 27 };

// The momentum-space propagator, and a vertex for each gamma matrix.
enum { VERTEX_MATRICES = 1 + GAMMA_COUNT };

// The complex numbers in all of those, and in all three-point functions.
double vertex_numbers(const HadronSettings *settings, int colours);
double all_three_point_numbers(const HadronSettings *settings, int times);

// The correlators in a file, which averages over the sources of each type.
int correlator_count(const HadronSettings *settings, const Channels *channels);

// Without these groups, a job that is short of memory may compute only pions.
static inline bool may_keep_to_pions(const HadronSettings *settings) {
    return !settings->correlators.given && !settings->smearing.given &&
           !settings->three_point.given;
}

// The keys of `invert`, with a Measurement's `resolve` and `check`.
extern const Key HADRON_KEYS[];
bool hadrons_resolve(void *settings, const Quarks *quarks, Input *input, Error *error);
bool hadrons_check(const void *settings, const Subject *subject, const Input *input, Error *error);
