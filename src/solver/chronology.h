// Guesses for M M^+ y = b from the solutions of the last few systems like it: the chronological
// inverter of Brower et al., hep-lat/9509012. For one column.
#pragma once

#include "solver/operator.h"

enum { MAX_CHRONOLOGY = 16 };

// Starts as {depth}.
typedef struct {
    int depth, count;
    Field solutions[MAX_CHRONOLOGY]; // the newest first
} Chronology;

// Collective. Keeps a copy of y, in place of the oldest once there are `depth`.
void chronology_remember(Chronology *past, const Field *y);

// Also frees its memory.
void chronology_forget(Chronology *past);

// Collective. The real combination of past solutions whose error is least in the norm of M M^+.
// False, with y untouched, if there are none.
bool chronology_guess(const Chronology *past, const Operator *m, Field *y, const Field *b);
