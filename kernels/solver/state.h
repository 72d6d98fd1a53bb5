// What a Krylov method knows about one column. It lives on the device, and the host looks at it
// only every few iterations.
#pragma once

// From COLUMN_WAITING on, kernels leave the column as it is.
enum {
    COLUMN_FRESH,     // about to begin a new Krylov space
    COLUMN_ACTIVE,    // iterating
    COLUMN_WAITING,   // for its true residual, or at the limit of iterations
    COLUMN_CONVERGED, // the iterated residual met the target
    COLUMN_BROKEN,    // a coefficient was zero or not finite
};

// What an operator's last kernel does with its result w = M v, and what it sums.
typedef enum {
    FUSED_NONE,
    FUSED_NORM,      // |w|^2
    FUSED_OVERLAP,   // other^+ w
    FUSED_MINIMISE,  // w^+ v, |w|^2, |v|^2, other^+ w, other^+ v
    FUSED_CONJUGATE, // |v|^2, |w|^2, |other|^2, Re other^+ w
    FUSED_DESCEND,   // out -= alpha w, in place of storing w; |out|^2 and Re out^+ (out - old out)
    FUSED_RELAX,     // below 64 bit: stores v + relaxation (other - w). A null `other` is 0
    FUSED_RECUR,     // stores Re(relaxation) w + Im(relaxation) other
} ReductionKind;

typedef struct {
    double re, im;
} Coefficient;

typedef struct {
    Coefficient rho, alpha, beta, omega;
    Coefficient renew, keep; // a new residual r' turns the direction p into renew r' + keep (p - r)
    double residual2, target2;
    double peak2; // of the residual, since it was last replaced
    double fall2; // from that peak, after which it is replaced again
    double least_fall2, most_fall2;
    int status, iterations, max_iterations;
    int steps;         // the present iteration has its alpha, and has yet to move the solution
    int least_squares; // the method's r is M^+ times the residual
} ColumnState;

// The same for one shifted system of a multi-shift CG.
typedef struct {
    double shift, leeway; // its target over CG's own
    double zeta, previous_zeta, alpha, beta;
    double base_alpha; // CG's own in the iteration before
    int steps, active;
    int base_steps; // CG's own, which go on when this system has converged
} ShiftState;

// Of one iteration of CG: its step, and how much of the direction before went into its own.
typedef struct {
    double alpha, beta;
} CgStep;

enum { MOST_RECORDED_STEPS = 1 << 14 };
