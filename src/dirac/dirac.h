// The Dirac operator D = A - kappa H, where the site term A holds the twisted mass and the clover
// term, and its Schur complement on the odd sites, M = A_oo - kappa^2 H_oe A_ee^-1 H_eo.
// det D = det A_ee det M. For a staggered quark A is the mass and kappa is -1/2, so that M is
// positive. All calls that take fields are collective.
#pragma once

#include "dirac/clover.h"
#include "dirac/hopping.h"
#include "dirac/quark.h"
#include "solver/solver.h"

typedef struct Dirac Dirac;

// M x = b, or M^+ x = b, for 64-bit fields.
typedef struct {
    Field *x;
    const Field *b;
    const SolverSettings *settings;
    Adjoint adjoint;
    Start start;
} SchurSystem;

// A solver that knows more of M than its Operator. It is collective, and fails as `solve` does.
typedef struct {
    void *context;
    bool (*solve)(void *context, const Dirac *dirac, SchurSystem system, SolveReport *report,
                  Error *error);
} SchurSolver;

// Copies share the clover term of the original, which alone is destroyed.
struct Dirac {
    Hopping *hopping; // shared by all quarks with the same boundary phases
    Clover *clover;   // NULL without a clover term
    double kappa;
    double twist[2],
        scalar[2]; // the coefficients of i gamma5 and, without a clover term, of 1 in A
    bool is_staggered;
    LinkRecipe links;   // if so
    SchurSolver solver; // if set, it takes the place of the Krylov methods
};

Dirac dirac_create(Hopping *hopping, const QuarkSettings *quark);
void dirac_destroy(Dirac *dirac);

// As src/dirac/hopping.h takes it.
static inline const LinkRecipe *staggered_links(const Dirac *dirac) {
    return dirac->is_staggered ? &dirac->links : NULL;
}

// 64-bit quark fields for this operator.
Field dirac_field(const Dirac *dirac, Subset parity, int columns);
Spinor dirac_spinor(const Dirac *dirac, int columns);

// A copy whose Schur complement is M + i shift gamma5. Without a twisted mass, that adds shift^2 to
// M M^+. For a staggered quark it is M + shift.
Dirac dirac_shifted(const Dirac *dirac, double shift);

// Brings all that M needs in this precision up to date, as its next use otherwise would.
void dirac_prepare(const Dirac *dirac, int bits);

// out = D in, or D^+ in.
void dirac_apply(const Dirac *dirac, Spinor *out, const Spinor *in, Adjoint adjoint);

// M, for fields on odd sites. It refers to `dirac`, which must outlive it.
Operator dirac_schur(const Dirac *dirac);

// The even part that makes D psi, or D^+ psi, equal to `source` (NULL for 0) on the even sites.
void dirac_complete_even(const Dirac *dirac, Field *even, const Field *odd, Adjoint adjoint,
                         const Field *source);

// The source of M x_o = source for D x = b: b_o + kappa H A^-1 b_e. It overwrites an even field.
void dirac_schur_source(const Dirac *dirac, Field *source, const Spinor *b, Field *scratch);
