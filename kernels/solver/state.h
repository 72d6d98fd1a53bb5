// What a Krylov method knows about one column. It lives on the device, and the host looks at it
// only every few iterations.
#pragma once

enum {
    COLUMN_FRESH,     // about to begin a new Krylov space
    COLUMN_ACTIVE,    // iterating
    COLUMN_CONVERGED, // the iterated residual met the target; the vectors no longer change
    COLUMN_BROKEN,    // a coefficient was zero or not finite; the same
};

typedef struct {
    double re, im;
} Scalar;

typedef struct {
    Scalar rho, previous_rho, alpha, beta, omega;
    double residual2, target2;
    int status, iterations;
} ColumnState;

// The same for one shifted system of a multi-shift CG.
typedef struct {
    double shift, zeta, previous_zeta, alpha, beta;
    double base_alpha; // CG's own in the iteration before
    int steps, active;
} ShiftState;
