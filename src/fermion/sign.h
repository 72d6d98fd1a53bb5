// The sign function of an overlap quark's kernel Q = gamma5 D_W. It is exact on the lowest modes of
// Q, and Zolotarev's approximation on the rest (van den Eshof et al., hep-lat/0202025). All calls
// that take fields are collective.
#pragma once

#include "fermion/dirac.h"

struct SignFunction {
    Dirac kernel; // 2 kappa D_W
    Eigenpairs modes;
    Spectrum range;   // of the kernel's Q^2 beyond those modes
    double tolerance; // the quark's
    bool is_double;   // it never takes 32 bit
    int poles;
    double error; // a bound on the norm of its difference from sign(Q), within that tolerance
};

// Whether two quarks have the same one, if their links and phases are.
bool quarks_share_sign(const QuarkSettings *a, const QuarkSettings *b);

// Collective. It serves as long as the links and the hopping's phases are the present ones. It is
// to be destroyed even after a failure, which has STATUS_NUMERICAL or STATUS_PAUSED.
bool sign_create(SignFunction *sign, Hopping *hopping, const QuarkSettings *quark,
                 SolverPrecision precision, Error *error);

// Accepts a zeroed one.
void sign_destroy(SignFunction *sign);

// Logs its modes, poles and error.
void sign_log(const SignFunction *sign, const char *quark, double seconds, Log *log);

// out = sign(Q) in, for distinct 64-bit vectors. It may err by a further `accuracy` times |in|,
// which lets it take fewer poles, fewer iterations and 32 bit.
void sign_apply(const SignFunction *sign, Spinor *out, const Spinor *in, double accuracy);
