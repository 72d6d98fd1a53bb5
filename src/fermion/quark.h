// A quark as the user names it.
#pragma once

#include "io/writer.h"
#include "links/recipe.h"

enum { MAX_QUARKS = 32, MAX_QUARK_NAME = 32, MAX_HASENBUSCH = 64, MAX_POLE_SPLITS = 8 };

typedef enum {
    QUARK_WILSON,
    QUARK_STAGGERED,
    QUARK_DOUBLET,
    QUARK_DOMAIN_WALL,
    QUARK_OVERLAP
} QuarkAction;
typedef enum { CLOVER_LINEAR, CLOVER_EXPONENTIAL } CloverType;

extern const char *const QUARK_ACTIONS[], *const CLOVER_TYPES[];

typedef struct QuarkKind QuarkKind; // see src/fermion/kind.h

// The keys of all kinds. Each kind takes some of them.
typedef struct {
    const char *name;
    QuarkAction action;
    double kappa, mu, epsilon, csw, cF;
    double mass; // resolving turns that of a Wilson-type quark into kappa
    CloverType clover;
    LinkRecipe links;
    double boundary[4]; // only for valence quarks; NaN for that of the input

    // These are only for chiral quarks, whose kernel is a Wilson operator with the mass -height.
    double height;
    int slices;            // of a domain-wall quark's fifth dimension
    double b, c;           // its Moebius parameters
    int modes;             // of an overlap quark's kernel, whose signs are taken exactly
    double sign_tolerance; // the bound on the error of its sign function

    // These are only for sea quarks.
    int flavours;
    bool has_two_tastes; // as a staggered one has in two or three dimensions, and not four
    double regulator;    // the twisted mass mu0 of twisted-mass reweighting; 0 for none
    double *hasenbusch;  // rising shifts, in the units of mu or of a staggered mass
    int hasenbusch_count;
    double *pole_splits; // the same, between the groups of an odd flavour's poles
    int pole_split_count;
    double spectrum[2]; // where the range of a rational approximation starts out; NaN if not given
} QuarkSettings;

const QuarkKind *quark_kind(const QuarkSettings *quark);

// The spin components of its fields: 4, or 1 without an explicit spin. A doublet has those of both
// its flavours.
int quark_spins(const QuarkSettings *quark);

enum { DOUBLET_SPINS = 8 };

static inline bool quark_is_doublet(const QuarkSettings *quark) {
    return quark_spins(quark) == DOUBLET_SPINS;
}

// Whether its solves give the correlator of the midpoint, and whether they need a sign function.
static inline bool quark_has_midpoint(const QuarkSettings *quark) {
    return quark->slices > 0;
}

static inline bool quark_has_sign_function(const QuarkSettings *quark) {
    return quark->modes > 0;
}

static inline double kappa_of_mass(double mass) {
    return 1 / (8 + 2 * mass);
}

// A resolved quark with this much more bare mass.
QuarkSettings quark_heavier(const QuarkSettings *quark, double mass);

typedef enum {
    FEATURE_SMEARING,
    FEATURE_BARYONS,
    FEATURE_OPEN_BOUNDARIES,
    FEATURE_REWEIGHTING,
    FEATURE_SEA,
    FEATURE_THREE_POINTS,
    FEATURE_LOOPS,
    FEATURE_EIGENVALUES,
    FEATURE_BICGSTAB, // and MR
    FEATURE_COUNT
} Feature;

// Why it cannot have a feature, as words that follow "quark <name>"; NULL if it can.
const char *quark_lacks(const QuarkSettings *quark, Feature feature);

// The depth of the halo that its links need.
int quark_reach(const QuarkSettings *quark);

// Whether their links are smeared alike, in the hop and in any clover term.
bool quarks_share_links(const QuarkSettings *a, const QuarkSettings *b);

// Whether they have one kind and the same couplings.
bool quarks_are_alike(const QuarkSettings *a, const QuarkSettings *b);

// Prints how a valence quark differs from a sea quark, as ", csw is 0 and not 1.76".
void quark_print_differences(FILE *stream, const QuarkSettings *valence, const QuarkSettings *sea);

// A valence quark's own phases, or else the common ones.
const double *quark_boundary(const QuarkSettings *quark, const double common[4]);

// Collective. A quark's couplings and phases, as attributes of a group, and a group /quarks/<name>
// for each of some. `boundary` has the phases of quarks without their own.
void quark_put(const QuarkSettings *quark, const double boundary[4], const char *owner,
               Writer *file);
void quarks_put(const QuarkSettings *quarks, int count, const double boundary[4], Writer *file);

// For propagators, for measurements that may need to know the sea, and for the HMC.
extern const Key VALENCE_QUARK_KEYS[], MEASURED_QUARK_KEYS[], SEA_QUARK_KEYS[];

// Whether it is short, and safe within the name of a file or of a group in one.
bool quark_name_is_safe(const char *name);

// Completes the list `quarks` of an input, and checks it: names that are distinct and safe within
// file names, keys that fit each action, and sea quarks that can be simulated.
// `keys` is the table that they were read with.
bool quarks_resolve(QuarkSettings *quarks, int count, const Key *keys, const Input *input,
                    Error *error);

// Checks them against the boundary in time of a lattice with this name.
bool quarks_fit(const QuarkSettings *quarks, int count, bool is_open, const char *lattice,
                const Input *input, Error *error);
