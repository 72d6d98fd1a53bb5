// Which correlators are wanted: the input's group `correlators`, and what it stands for.
#pragma once

#include "dslash/smearing.h"
#include "measure/physical_basis.h"
#include "measure/wick.h"

enum { MAX_MOMENTA = 1024, MAX_CORRELATORS = 20000 };

typedef enum { SINK_LOCAL, SINK_GAUSSIAN, SINK_WALL, SINK_KINDS } SinkKind;
extern const char *const SINK_NAMES[], *const BARYON_NAMES[];

typedef struct {
    SinkKind kind;
    int width; // the index of a Gaussian one's
} Sink;

enum { MAX_SINKS = SINK_KINDS - 1 + MAX_WIDTHS };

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
    Sink sinks[MAX_SINKS]; // in the order of their kinds
    int meson_count, pair_count, momentum_count, sink_count;
    bool baryons[BARYON_KINDS]; // of each Baryon, from the quarks and sources that have any
    bool needs_baryons;         // the nucleon or the Delta was asked for by name
} Channels;

// With so many smearing widths. Their lists live as long as the input.
bool channels_resolve(Channels *channels, const CorrelatorSettings *settings,
                      const QuarkSettings *quarks, int quark_count, int widths, Input *input,
                      Error *error);

// Those that SU(N) has: baryons of three quarks exist only for N = 3.
Channels channels_in_group(Channels channels, int colours);

// Drops all other mesons, and the baryons.
void channels_keep_pions(Channels *channels);

static inline bool channels_have_baryons(const Channels *channels) {
    return channels->baryons[NUCLEON] || channels->baryons[DELTA];
}

static inline bool channels_have_hyperons(const Channels *channels) {
    return channels->baryons[SIGMA] || channels->baryons[LAMBDA] || channels->baryons[XI];
}

// The mesons, and then both parities of the baryons up to the last kind that may be wanted.
static inline int channel_count(const Channels *channels) {
    return channels->meson_count + (channels_have_hyperons(channels)
                                        ? 2 * BARYON_KINDS
                                        : BARYONS * channels_have_baryons(channels));
}

// Whether a pair, whose first quark is the light one, makes the Sigma, the Lambda and the Xi.
bool pair_has_hyperons(Pair pair, const QuarkSettings *quarks);

// Refuses a list of momenta that has one twice.
bool momenta_check(const int (*momenta)[3], int count, const char *path, const Input *input,
                   Error *error);

bool channels_are_at_rest(const Channels *channels);

// Whether they are just each quark's local pion at rest, which needs no whole propagator.
bool channels_are_pions(const Channels *channels);
