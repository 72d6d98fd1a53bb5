// What the kernels of all Krylov methods share. Vector kernels have one row of work-groups for each
// column; the kernels that turn their sums into coefficients have one work-group for each column.
#pragma once

#include "common/sum.cl"
#include "field/site.cl"
#include "solver/state.h"

typedef global ColumnState *restrict States;
typedef global double *restrict Partials;

INLINE bool is_running(States states) {
    return states[own_column()].status <= COLUMN_ACTIVE;
}

// A column that has stopped has no sites to work on.
INLINE int running_sites(States states, int sites) {
    return is_running(states) ? sites : 0;
}

// True for the one work-item that updates a running column's state.
INLINE bool updates_state(States states) {
    return get_local_id(0) == 0 && is_running(states);
}

INLINE Scalar scalar_of(double re, double im) {
    const Scalar z = {re, im};
    return z;
}

INLINE Scalar scalar_times(Scalar a, Scalar b) {
    return scalar_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

INLINE Scalar scalar_over(Scalar a, Scalar b) {
    const double size = b.re * b.re + b.im * b.im;
    return scalar_times(a, scalar_of(b.re / size, -b.im / size));
}

// Finite, also in the working precision, and not zero.
INLINE bool is_usable(Scalar a) {
    return isfinite((real)a.re) && isfinite((real)a.im) && (a.re != 0 || a.im != 0);
}

INLINE Complex working(Scalar a) {
    return complex_of((real)a.re, (real)a.im);
}

// Records the residual, after an iteration or after the host replaced it, and sets the status.
INLINE void judge(global ColumnState *state, double residual2, int iterations_done) {
    state->residual2 = residual2;
    state->iterations += iterations_done;
    if (residual2 <= state->target2)
        state->status = COLUMN_CONVERGED;
    else if (state->status == COLUMN_ACTIVE && !is_usable(state->beta))
        state->status = COLUMN_BROKEN;
}
