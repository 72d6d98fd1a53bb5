// The Wick contractions of hadron correlators, as tables for kernels/measure/contract.cl.
// docs/conventions.md has the operators.
#pragma once

#include <stdbool.h>

#include "measure/gamma.h"
#include "measure/terms.h"

typedef struct {
    Gamma sink, source;
} Meson;

// Each has two places among the channels: for positive parity, and then negative.
typedef enum { NUCLEON, DELTA, SIGMA, LAMBDA, XI, BARYON_KINDS } Baryon;

// The two baryons of one table.
typedef enum {
    ONE_FLAVOUR,  // the nucleon and the Delta
    TWO_FLAVOURS, // the same, with the other propagator for the nucleon's d quark
    HYPERONS,     // the Sigma and the Lambda, with the other propagator for the strange quark
} BaryonTable;

// The second counts unordered triples of blocks, and pairs with a block of another flavour.
enum { MESON_TERMS = 16, MAX_BARYON_TERMS = 816 + 136 * BLOCKS };

// tr(gamma5 sink S1 source^+ gamma5 S2^+)
void wick_meson(Meson meson, WickTerm terms[MESON_TERMS]);

// These two return the number of terms.
int wick_baryons(BaryonTable table, WickTerm terms[MAX_BARYON_TERMS]);

// The proton with any projector, as the first of the BARYONS. Its d quark is the other propagator.
int wick_proton(SpinMatrix projector, WickTerm terms[MAX_BARYON_TERMS]);

// (1 + parity gamma_t) / 2
SpinMatrix parity_projector(int parity);
