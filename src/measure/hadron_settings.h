// Which hadron correlators are to be computed on each configuration, and from which sources.
#pragma once

#include "dslash/smearing.h"
#include "measure/channels.h"
#include "measure/measurement.h"
#include "measure/source.h"
#include "multigrid/settings.h"

typedef struct {
    Quarks quarks; // the command's, with the solver for these correlators
    SourceList sources;
    int64_t seed; // only in `invert`
    QuarkSmearing smearing;
    CorrelatorSettings correlators;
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

// The first so many mesons of the channels are those of a pair.
static inline int meson_count(const Channels *channels, const Quarks *quarks, Pair pair) {
    return pair.has_flavours || quark_spins(&quarks->items[pair.quark]) == 4 ? channels->meson_count
                                                                             : 1;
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

// The keys of `invert`, with a Measurement's `resolve` and `check`.
extern const Key HADRON_KEYS[];
bool hadrons_resolve(void *settings, const Quarks *quarks, Input *input, Error *error);
bool hadrons_check(const void *settings, const Subject *subject, const Input *input, Error *error);
