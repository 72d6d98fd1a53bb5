// All that is particular to a kind of quark. Each kind has one file, which fills in this table.
// Other code goes through the table, and never asks which kind it has. Contractions differ
// only by the number of spins.
#pragma once

#include "dslash/clover.h"
#include "fermion/factors.h"
#include "fermion/force.h"
#include "fermion/solve.h"

// A key whose value enters the Dirac operator.
typedef struct {
    const char *name;
    bool has_either_sign; // a sea quark stands for flavours of both signs
} Coupling;

// Of a quark's settings. The key is NULL if all is well.
typedef struct {
    const char *key, *cause;
} Fault;

static inline bool shifts_rise(const double *shifts, int count) {
    for (int i = 1; i < count; i++)
        if (shifts[i] <= shifts[i - 1])
            return false;
    return true;
}

// The coefficient of i gamma5 in D on each parity, and the one that a twisted mass of 1 would have.
typedef struct {
    double of[2], unit;
} Twist;

// With D = (A_ee B_eo; B_oe A_oo). Those that take fields are collective.
struct QuarkKind {
    const char *title; // completes the message that a key "is only for"
    int spins;
    const HopKind *hop;
    bool is_positive; // its Schur complement M is Hermitian and positive
    bool needs_cg;    // BiCGStab does badly on M, even without a twisted mass
    bool can_fuse;    // its methods honour a FusedReduction; else they get only zeroed ones

    // Its own keys, each list ending in a zeroed entry. A quark that has those of another kind is
    // refused.
    const Coupling *couplings;
    const char *const *other_keys;
    // Fills in defaults, and checks the values.
    Fault (*resolve)(QuarkSettings *quark);
    // Why the quark lacks a feature, as words that follow its name; NULL if it has the feature.
    const char *(*lacks)(const QuarkSettings *quark, Feature feature);
    // Lists the factors of a sea quark's determinant. Runs continue across releases, so their order
    // never changes.
    void (*factorise)(const QuarkSettings *quark, Factors *factors);

    // Completes an operator that has its kind, quark and hopping matrix. It may be NULL.
    void (*create)(Dirac *dirac);
    // These two are only for a kind with a `cache`. The second brings it up to date, if it depends
    // on the links.
    void (*destroy)(Dirac *dirac);
    void (*prepare)(const Dirac *dirac, int bits);
    // The rows of D, or of D^+, on one parity: out = A here + B there.
    void (*apply_rows)(const Dirac *dirac, Field *out, const Field *here, const Field *there,
                       Adjoint adjoint, FusedReduction fused);
    // even = A_ee^-1 (source - B_eo odd), or the same for D^+. The source may be NULL for 0.
    void (*reconstruct)(const Dirac *dirac, Field *even, const Field *odd, const Field *source,
                        Adjoint adjoint, FusedReduction fused);
    // source = b_o - B_oe A_ee^-1 b_e. It may overwrite the even field `scratch`.
    void (*schur_source)(const Dirac *dirac, Field *source, const Spinor *b, Field *scratch);

    // For a kind whose propagator is not the inverse of that D: quark_solve for one column. An
    // overlap quark has this in place of the three above.
    bool (*solve)(const Dirac *dirac, QuarkSystem system, SolveReport *report, Error *error);

    // For sea quarks: adds the force of the action factor Re(y^+ D x), at fixed x and y.
    void (*add_force)(DiracForce *sum, double factor, const Spinor *y, const Spinor *x);
    // det A_ee, and for a FACTOR_EVEN_SITES the force of the action factor log |det A_ee|.
    EvenDeterminant (*even_determinant)(const Dirac *dirac);
    void (*add_determinant_force)(DiracForce *sum, double factor);

    // NULL for a kind that has no twisted mass.
    Twist (*twist)(const Dirac *dirac);

    // For the multigrid, which also needs the twist; NULL for a kind that it cannot solve. The
    // first applies a multiple of the part of B that comes from one signed direction.
    void (*apply_direction)(const Dirac *dirac, Field *out, const Field *in, HopDirection term,
                            Adjoint adjoint);
    bool (*is_lighter)(const QuarkSettings *a, const QuarkSettings *b);
    // The s for which D_a = s D_b + 1 - s, apart from their twists, and to first order in the
    // exponent of an exponential clover term; 0 if there is none.
    double (*hop_ratio)(const QuarkSettings *a, const QuarkSettings *b);
};

extern const QuarkKind WILSON_QUARK, STAGGERED_QUARK, DOUBLET_QUARK, DOMAIN_WALL_QUARK,
    OVERLAP_QUARK;
