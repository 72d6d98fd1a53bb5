// The Wick contractions of hadron correlators, as tables for kernels/measure/contract.cl.
// docs/conventions.md has the operators.
#pragma once

#include <stdbool.h>

#include "measure/gamma.h"
#include "measure/terms.h"

typedef struct {
    Gamma sink, source;
} Meson;

// Among the BARYONS, each has two places: for positive parity, and then negative.
typedef enum { NUCLEON, DELTA } Baryon;

// The second counts unordered triples of blocks, and pairs with a block of another flavour.
enum { MESON_TERMS = 16, MAX_BARYON_TERMS = 816 + 136 * BLOCKS };

// tr(gamma5 sink S1 source^+ gamma5 S2^+)
void wick_meson(Meson meson, WickTerm terms[MESON_TERMS]);

// All baryons of three equal propagators, or with another for the nucleon's d quark. Returns the
// number of terms.
int wick_baryons(bool has_two_flavours, WickTerm terms[MAX_BARYON_TERMS]);
