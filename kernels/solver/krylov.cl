// What the kernels of all Krylov methods share. Vector kernels have a work-item for each site and
// column; the kernels that turn their sums into coefficients have one work-group for each column.
#pragma once

#include "common/sum.cl"
#include "common/tile_sums.cl"
#include "field/site.cl"
#include "solver/state.h"

// The correction to the solution gathers many small steps, for which 16 bit are too few.
#define CORRECTION_BITS (BITS == 64 ? 64 : 32)

typedef global ColumnState *restrict States;
typedef global double *restrict Partials;

INLINE int own_site(void) {
    return (int)get_global_id(0) * LANES;
}

INLINE bool is_running(States states) {
    return states[own_column()].status <= COLUMN_ACTIVE;
}

INLINE void store_sums(const real *sums, int count, Partials partials, int site) {
    store_tile_sums(sums, count, partials, site, own_column());
}

INLINE Coefficient coefficient_of(double re, double im) {
    const Coefficient z = {re, im};
    return z;
}

INLINE Coefficient coefficient_times(Coefficient a, Coefficient b) {
    return coefficient_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

INLINE Coefficient coefficient_over(Coefficient a, Coefficient b) {
    const double size = b.re * b.re + b.im * b.im;
    return coefficient_times(a, coefficient_of(b.re / size, -b.im / size));
}

// Finite, also in the working precision, and not zero.
INLINE bool is_usable(Coefficient a) {
    return isfinite((scalar)a.re) && isfinite((scalar)a.im) && (a.re != 0 || a.im != 0);
}

INLINE Complex working(Coefficient a) {
    return complex_of((scalar)a.re, (scalar)a.im);
}

// Begins an iteration of a running column.
INLINE void set_alpha(global ColumnState *state, Coefficient alpha) {
    state->steps = state->status <= COLUMN_ACTIVE && is_usable(alpha);
    if (state->status > COLUMN_ACTIVE)
        return;
    state->alpha = alpha;
    state->status = state->steps ? COLUMN_ACTIVE : COLUMN_BROKEN;
}

// Ends it, and decides whether the column goes on.
INLINE void set_beta(global ColumnState *state, Coefficient beta, double residual2) {
    state->beta = coefficient_of(0, 0);
    if (is_usable(beta))
        state->beta = beta;
    state->residual2 = residual2 < 0 ? 0 : residual2;
    state->peak2 = fmax(state->peak2, residual2);
    state->iterations++;
    if (residual2 <= state->target2)
        state->status = COLUMN_CONVERGED;
    else if (!is_usable(beta))
        state->status = COLUMN_BROKEN;
    else if (residual2 < state->fall2 * state->peak2 || state->iterations >= state->max_iterations)
        state->status = COLUMN_WAITING;
}
