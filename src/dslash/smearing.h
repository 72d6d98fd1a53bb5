// Gaussian smearing of quark fields: (1 + width^2 Laplacian / (4 steps))^steps, with the covariant
// Laplacian of a time slice on smeared links (Gusken, Nucl. Phys. B Proc. Suppl. 17 (1990) 361).
// All but resolving is collective.
#pragma once

#include "dslash/spinor.h"
#include "links/smearing.h"

typedef struct {
    double width;
    int steps;
    LinkSmearing links;
    int given;
} QuarkSmearing;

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

// In place, for 64-bit fields whose components are any number of colour vectors.
void smearer_apply(const Smearer *smearer, const double boundary[4], Spinor *psi);
