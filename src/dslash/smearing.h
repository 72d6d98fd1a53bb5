// Gaussian smearing of quark fields: (1 + width^2 Laplacian / (4 steps))^steps, with the covariant
// Laplacian of a time slice on smeared links (Gusken, Nucl. Phys. B Proc. Suppl. 17 (1990) 361).
// All but resolving is collective.
#pragma once

#include "dslash/spinor.h"
#include "links/smearing.h"

enum { MAX_WIDTHS = 8 };

typedef struct {
    double width; // NaN if there is a list in its place
    const double *widths;
    int width_count;
    int steps; // with a list, 0 for the default of each width
    LinkSmearing links;
    int given;
} QuarkSmearing;

// How many widths it has; 0 if there is no smearing.
static inline int smearing_widths(const QuarkSmearing *smearing) {
    return smearing->width_count ? smearing->width_count : smearing->given;
}

extern const Key QUARK_SMEARING_KEYS[];

// Fills in the defaults of an input's group `smearing`, and refuses too few steps.
bool quark_smearing_resolve(QuarkSmearing *smearing, const Input *input, Error *error);

typedef struct {
    QuarkSmearing settings;
    Field links[2]; // for each parity, as the hop has them
    int colours;
} Smearer;

// It is for the links as they are now.
Smearer smearer_create(Gauge *gauge, const QuarkSmearing *settings);

// Accepts a zeroed Smearer.
void smearer_destroy(Smearer *smearer);

enum { ALL_TIMES = -1 };

// In place, for 64-bit fields whose components are any number of colour vectors, by the width with
// this index. If it smears only one global time, the others are left as they are or cleared.
void smearer_apply(const Smearer *smearer, int width, const double boundary[4], int time,
                   Spinor *psi);
