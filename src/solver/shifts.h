// Private to src/solver: the shifted systems of a multi-shift CG on one column (Jegerlehner,
// hep-lat/9612014).
#pragma once

#include "solver/spectrum.h"

typedef struct {
    int count, stride;
    Buffer *states, *x, *p;
    Buffer *steps;  // a CgStep for each iteration, if they are recorded
    Layout layout;  // of the Krylov vectors
    double unscale; // from the solver's units to the source's; the solver sets it
} Shifts;

// The system of A + shift, with a positive shift, and a tolerance of `leeway` times CG's own.
typedef struct {
    double shift, leeway;
} OtherShift;

// With Krylov vectors like `b` in this precision.
Shifts shifts_create(const Field *b, int bits, const OtherShift *shifts, int count, bool records);
void shifts_destroy(Shifts *shifts);

// Queues one iteration, given CG's state once it has its alpha, and its residual before the step.
void shifts_iterate(const Shifts *shifts, const Buffer *base_state, const Field *r);

void shifts_get_solution(const Shifts *shifts, int index, Field *x);

// From the recorded steps of CG on K + `shift`, those of K. It stays as it is if they are too few.
void shifts_find_spectrum(const Shifts *shifts, double shift, Spectrum *spectrum);
