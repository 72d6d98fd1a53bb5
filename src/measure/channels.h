// Which correlators are wanted: the input's group `correlators`, and what it stands for.
#pragma once

#include "measure/physical_basis.h"
#include "measure/wick.h"

enum { MAX_MOMENTA = 1024, MAX_CORRELATORS = 20000 };

typedef enum { SINK_LOCAL, SINK_GAUSSIAN, SINK_KINDS } Sink;
extern const char *const SINK_NAMES[];

typedef struct {
    const char *const *mesons, *const *pairs;
    const int *baryons, *sinks;
    const int (*momenta)[3];
    int meson_count, pair_count, baryon_count, sink_count, momentum_count;
    double untwisted_mass;
    int given;
} CorrelatorSettings;

extern const Key CORRELATOR_KEYS[];

// What an absent group stands for, or else just the pion and the PCAC pair.
CorrelatorSettings correlator_defaults(bool is_only_pcac);

#define NEEDS_SMEARING "\"gaussian\" needs a width, as in smearing = { width = 4.0; };"

// A doublet and a Wilson quark make four pairs, in the physical basis.
typedef struct {
    int quark, antiquark;
    bool has_flavours;
    FlavourBlock flavours; // of the doublet
} Pair;

// Every hadron is computed for each sink and momentum, and every meson for each pair. Staggered
// quarks, and a doublet with itself, have only the first channel.
typedef struct {
    const Meson *mesons; // the pion first
    const Pair *pairs;   // each quark with itself first
    const int (*momenta)[3];
    Sink sinks[SINK_KINDS]; // in the order of their kinds
    int meson_count, pair_count, momentum_count, sink_count;
    bool baryons[2];    // of each Baryon, from the quarks and sources that have any
    bool needs_baryons; // they were asked for by name
} Channels;

// Their lists live as long as the input.
bool channels_resolve(Channels *channels, const CorrelatorSettings *settings,
                      const QuarkSettings *quarks, int quark_count, bool has_smearing, Input *input,
                      Error *error);

// Those that SU(N) has: baryons of three quarks exist only for N = 3.
Channels channels_in_group(Channels channels, int colours);

// Drops all other mesons, and the baryons.
void channels_keep_pions(Channels *channels);

static inline bool channels_have_baryons(const Channels *channels) {
    return channels->baryons[NUCLEON] || channels->baryons[DELTA];
}

// The mesons, and then all baryons if any is wanted.
static inline int channel_count(const Channels *channels) {
    return channels->meson_count + BARYONS * channels_have_baryons(channels);
}

bool channels_are_at_rest(const Channels *channels);

// Whether they are just each quark's local pion at rest, which needs no whole propagator.
bool channels_are_pions(const Channels *channels);
