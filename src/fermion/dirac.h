// The Dirac operator of any kind of quark. In blocks of even and odd sites it is
//   D = (A_ee B_eo; B_oe A_oo),
// and even-odd preconditioning leaves the Schur complement M = A_oo - B_oe A_ee^-1 B_eo, with
// det D = det A_ee det M. All calls that take fields are collective.
#pragma once

#include "dslash/dslash.h"
#include "eigen/eigenpairs.h"
#include "fermion/quark.h"
#include "solver/solver.h"

typedef struct Dirac Dirac;
typedef struct SignFunction SignFunction; // see src/fermion/sign.h

// A solver that knows more of M than its Operator. It is collective, and fails as `solve` does.
typedef struct {
    void *context;
    bool (*solve)(void *context, const Dirac *dirac, LinearSystem system, SolveReport *report,
                  Error *error);
    // May be NULL, for multi-shift CG. It gets the operator behind each of the system's.
    bool (*solve_shifted)(void *context, const Dirac *diracs, ShiftedSystem system,
                          SolveReport *report, Error *error);
} SchurSolver;

// Copies share the cache of the original, which alone is destroyed.
struct Dirac {
    const QuarkKind *kind;
    QuarkSettings quark;
    Dslash dslash;
    void *cache;              // what its kind derives from the links; may be NULL
    double least_tolerance;   // below this, rounding would stall a full solve's pass through M
    double shift;             // see dirac_shifted
    bool is_rescaled;         // see dirac_rescaled
    SchurSolver solver;       // if set, it takes the place of the Krylov methods
    const SignFunction *sign; // an overlap quark's, which whoever solves must set
};

Dirac dirac_create(Hopping *hopping, const QuarkSettings *quark);

// Accepts a zeroed Dirac.
void dirac_destroy(Dirac *dirac);

static inline Gauge *dirac_gauge(const Dirac *dirac) {
    return hopping_gauge(dirac->dslash.hopping);
}

// 64-bit quark fields for this operator.
Field dirac_field(const Dirac *dirac, Subset parity, int columns);
Spinor dirac_spinor(const Dirac *dirac, int columns);

// A copy whose Schur complement is M + shift if that is positive. Else it is M + i shift gamma5,
// which without a twisted mass adds shift^2 to M M^+. For a doublet, i shift gamma5 tau1 always
// does.
Dirac dirac_shifted(const Dirac *dirac, double shift);

// For a positive M: a copy with the same determinant whose A_ee is 1, so that its Schur
// complement is A_ee times the original's.
Dirac dirac_rescaled(const Dirac *dirac);

// Brings all that M needs in this precision up to date, as its next use otherwise would.
void dirac_prepare(const Dirac *dirac, int bits);

// out = D in, or D^+ in.
void dirac_apply(const Dirac *dirac, Spinor *out, const Spinor *in, Adjoint adjoint);

// The same as a step of a recurrence, in one pass. Only for a kind that can fuse.
void dirac_recur(const Dirac *dirac, Spinor *out, const Spinor *in, Adjoint adjoint,
                 Recurrence step);

// M, for fields on odd sites. It refers to `dirac`, which must outlive it.
Operator dirac_schur(const Dirac *dirac);

// The even part that makes D psi, or D^+ psi, equal to `source` (NULL for 0) on the even sites.
void dirac_complete_even(const Dirac *dirac, Field *even, const Field *odd, Adjoint adjoint,
                         const Field *source);

// The source of M x_o = source for D x = b: b_o - B_oe A_ee^-1 b_e. It overwrites an even field.
void dirac_schur_source(const Dirac *dirac, Field *source, const Spinor *b, Field *scratch);
