#include "fermion/sign.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "dslash/chiral_matrix.h"
#include "fermion/inverse_root.h"
#include "fermion/low_modes.h"

// The modes' residuals are this share of the tolerance, as far as 64 bit allow.
static const double MODE_SHARE = 2e-4, LEAST_RESIDUAL = 1e-14;

// For forecasts. The number of poles grows only with its logarithm.
static const double TYPICAL_GAP = 0.02;

bool quarks_share_sign(const QuarkSettings *a, const QuarkSettings *b) {
    return a->height == b->height && a->modes == b->modes &&
           a->sign_tolerance == b->sign_tolerance && quarks_share_links(a, b);
}

// Half of an error is for the rational function. It cannot fail, by the check in find_error.
static RationalApprox fit_for(const SignFunction *sign, double accuracy) {
    RationalApprox fit;
    rational_fit_inverse_root(&fit, sign->range.lowest, sign->range.highest,
                              fmax(accuracy, sign->tolerance) / 2);
    return fit;
}

// To first order in the residuals of n modes, which are orthogonal to them, their signs err by
// 2 sqrt(n) residual / gap, and what they leave to the rational function by half as much.
static bool find_error(SignFunction *sign, Error *error) {
    const Eigenpairs *modes = &sign->modes;
    const RationalApprox fit = fit_for(sign, 0);
    const double gap = sqrt(sign->range.lowest);
    sign->poles = fit.degree;
    sign->error = fit.error + 3 * sqrt(modes->count) * modes->residual / gap;
    return sign->error <= sign->tolerance ||
           FAIL(error, STATUS_NUMERICAL,
                "its error may be %.1e, since the kernel's eigenvalues beyond %d modes begin at "
                "%.1e; raise modes or sign_tolerance",
                sign->error, modes->count, gap / (2 * sign->kernel.quark.kappa));
}

bool sign_create(SignFunction *sign, Hopping *hopping, const QuarkSettings *quark,
                 SolverPrecision precision, Error *error) {
    const QuarkSettings kernel = {quark->name, .kappa = kappa_of_mass(-quark->height), .cF = 1,
                                  .links = quark->links};
    const EigenSettings search = {quark->modes,
                                  fmax(MODE_SHARE * quark->sign_tolerance, LEAST_RESIDUAL),
                                  precision, .max_iterations = 10000000};
    *sign = (SignFunction){dirac_create(hopping, &kernel), .tolerance = quark->sign_tolerance,
                           .is_double = precision == PRECISION_DOUBLE};
    if (!low_modes_find_shifted(&sign->modes, &sign->kernel, 0, &search, error))
        return FAIL_WITHIN(error, "the modes of the sign function");
    const double gap = device_is_rehearsing(hopping_gauge(hopping)->domain->device)
                           ? TYPICAL_GAP
                           : fabs(sign->modes.values[quark->modes - 1]);
    sign->range = (Spectrum){gap * gap, pow(1 + 8 * kernel.kappa, 2)};
    return find_error(sign, error) || FAIL_WITHIN(error, "the sign function");
}

void sign_destroy(SignFunction *sign) {
    eigenpairs_destroy(&sign->modes);
    dirac_destroy(&sign->kernel);
    *sign = (SignFunction){0};
}

void sign_log(const SignFunction *sign, const char *quark, double seconds, Log *log) {
    const double unit = 2 * sign->kernel.quark.kappa;
    log_line(log,
             "  sign function for quark %s: %d modes from %.3g to %.3g, %d poles, error below "
             "%.1e, %.3f s",
             quark, sign->modes.count, fabs(sign->modes.values[0]) / unit,
             sqrt(sign->range.lowest) / unit, sign->poles, sign->error, seconds);
}

// Rounding errs by about the epsilon of a float times the condition number of Q.
static int bits_for(const SignFunction *sign, double accuracy) {
    const double rounding = FLT_EPSILON * sqrt(sign->range.highest / sign->range.lowest);
    return sign->is_double || accuracy < rounding ? 64 : 32;
}

// out = Q R(Q^2) v for a unit vector, which it overwrites.
static void apply_rational(const SignFunction *sign, Spinor *out, Spinor *v, double accuracy) {
    const InverseRoot root = {&sign->kernel, sign->range, fit_for(sign, accuracy), accuracy / 2};
    const Field *odd = &v->parity[ODD];
    Spinor *work = vectors_create((VectorSpace){odd->domain, odd->layout.components},
                                  bits_for(sign, accuracy), 2);
    vector_copy(&work[0], v);
    inverse_root_apply(&root, &work[1], &work[0]);
    dirac_apply(&sign->kernel, &work[0], &work[1], PLAIN);
    vector_copy(v, &work[0]);
    chiral_multiply(out, (ChiralNumber){1, -1}, v, NULL);
    vectors_destroy(work, 2);
}

void sign_apply(const SignFunction *sign, Spinor *out, const Spinor *in, double accuracy) {
    const Eigenpairs *modes = &sign->modes;
    double complex *parts = allocate((size_t)modes->count, sizeof *parts);
    Spinor rest = spinor_create_copy(in);
    const double norm = vectors_orthonormalise(modes->vectors, modes->count, &rest, parts);
    apply_rational(sign, out, &rest, accuracy);
    for (int i = 0; i < modes->count; i++)
        parts[i] *= copysign(1, modes->values[i]);
    vectors_combine(out, norm, modes->vectors, modes->count, parts);
    spinor_destroy(&rest);
    free(parts);
}
