// A quark as the user names it.
#pragma once

#include "dirac/link_recipe.h"

enum { MAX_QUARKS = 32, MAX_QUARK_NAME = 32, MAX_HASENBUSCH = 64 };

typedef enum { QUARK_WILSON, QUARK_STAGGERED } QuarkAction;

extern const char *const QUARK_ACTIONS[];

typedef struct {
    const char *name;
    double kappa, mu, csw;
    double boundary[4]; // only for valence quarks; NaN for that of the input

    // These are only for sea quarks.
    int flavours;
    double *hasenbusch; // rising shifts, in the units of mu
    int hasenbusch_count;
    double spectrum[2]; // where the range of a rational approximation starts out; NaN if not given
    QuarkAction action;
    double mass; // in place of kappa, for a staggered quark
    LinkRecipe links;
} QuarkSettings;

static inline bool is_staggered(const QuarkSettings *quark) {
    return quark->action == QUARK_STAGGERED;
}

static inline int quark_spins(const QuarkSettings *quark) {
    return is_staggered(quark) ? 1 : 4;
}

// A valence quark's own phases, or else the common ones.
const double *quark_boundary(const QuarkSettings *quark, const double common[4]);

// The first staggered one of some quarks, or NULL.
const QuarkSettings *first_staggered(const QuarkSettings *quarks, int count);

// For propagators, and for the HMC.
extern const Key VALENCE_QUARK_KEYS[], SEA_QUARK_KEYS[];

// Completes the list `quarks` of an input, and checks it: names that are distinct and safe within
// file names, keys that fit each action, and sea quarks that can be simulated.
bool quarks_resolve(QuarkSettings *quarks, int count, const Input *input, Error *error);
