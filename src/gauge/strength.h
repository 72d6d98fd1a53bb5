// The clover field strength F = (Q - Q^+) / 8, where Q is the sum of the four plaquettes around a
// site.
#pragma once

#include "gauge/gauge.h"

// A field with a colour matrix for each site and plane, in the order yz, zx, xy, xt, yt, zt.
Field plane_field(const Gauge *gauge);

// Collective. Overwrites a plane field with F.
void gauge_field_strength(Gauge *gauge, Field *strength);

// Of the traceless F: the mean of -sum_{m<n} tr F F, and the sum of -eps tr F F / (32 pi^2), with
// eps_txyz = 1.
typedef struct {
    double energy, charge;
} CloverSums;

// Collective.
CloverSums gauge_clover_sums(Gauge *gauge);

// The terms of those sums on this rank's sites, in file order. They are zero on an open boundary.
typedef struct {
    double *energy, *charge;
} Densities;

// Collective. A rehearsal gives NULLs. The caller frees `energy`, which holds both.
Densities gauge_densities(Gauge *gauge);

// For each time slice of an open lattice, its spatial means of the energy density and its sum of
// the charge. A temporal plaquette is shared between its two slices, and a spatial one in a
// boundary counts half. The clover quantities are zero on the boundaries.
typedef struct {
    double *plaquette_energy, *clover_energy, *charge;
} SliceSums;

// Collective.
void gauge_slice_sums(Gauge *gauge, SliceSums out);

// Collective. Adds the force of the action sum Re tr(F weights), at fixed weights, to an algebra
// field.
void gauge_add_strength_force(Gauge *gauge, Field *force, const Field *weights);
