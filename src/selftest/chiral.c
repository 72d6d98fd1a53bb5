// The invariants of domain-wall and overlap quarks.
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "fermion/overlap.h"
#include "fermion/solve.h"
#include "selftest/invariants.h"

static Spinor noise(Rig *rig) {
    HostField host = random_spinor(rig, 1, 0);
    const Spinor psi = scattered_spinor(rig->gauge, &host);
    host_destroy(&host);
    return psi;
}

// With x = S b, it is mass |x|^2 + |midpoint|^2 for a domain-wall quark (Furman and Shamir,
// hep-lat/9405004). For an overlap quark, D + D^+ = (D^+ D + 2 height mass) / (height + mass / 2).
static double ward_identity_mismatch(const QuarkSettings *quark, QuarkSystem system) {
    const double norm2 = spinor_norm2(system.x).of[0];
    double expected = quark->mass * norm2;
    for (int t = 0; t < system.x->parity[ODD].domain->lattice.size[3]; t++)
        expected += system.midpoint[t];
    if (quark_has_sign_function(quark))
        expected = (spinor_norm2(system.b).of[0] + 2 * quark->height * expected) /
                   (2 * quark->height + quark->mass);
    double complex overlap = 0;
    vectors_overlaps(system.b, 1, system.x, &overlap);
    return fabs(creal(overlap) / expected - 1);
}

double ward_identity_deviation(Rig *rig, const QuarkSettings *quark) {
    const SolverSettings solver = {.tolerance = 1e-11, .max_iterations = 5000};
    rig_smooth_links(rig);
    SignFunction sign = {0};
    Dirac dirac = dirac_create(rig->hopping, quark);
    dirac.sign = &sign;
    Spinor b = noise(rig), x = spinor_like(&b);
    const QuarkSystem system = {&x, &b, &solver,
                                allocate((size_t)rig->domain->lattice.size[3], sizeof(double))};
    const bool ok = (!quark_has_sign_function(quark) ||
                     sign_create(&sign, rig->hopping, quark, solver.precision, &rig->error)) &&
                    quark_solve(&dirac, system, &(SolveReport){0}, &rig->error);
    const double deviation = ok ? ward_identity_mismatch(quark, system) : INFINITY;
    free(system.midpoint);
    spinor_destroy(&x);
    spinor_destroy(&b);
    dirac_destroy(&dirac);
    sign_destroy(&sign);
    return deviation;
}

// gamma5 D v + D gamma5 (v - D v / height)
static double ginsparg_wilson_norm(const Dirac *dirac, Spinor *v) {
    const double height = dirac->quark.height, accuracy = dirac->sign->error / 100;
    Spinor image = spinor_like(v), work = spinor_like(v);
    overlap_apply(dirac, &image, v, PLAIN, accuracy);
    vectors_combine(v, 1, &image, 1, &(double complex){-1 / height});
    chiral_multiply(&work, (ChiralNumber){1, -1}, v, NULL);
    overlap_apply(dirac, v, &work, PLAIN, accuracy);
    chiral_multiply(&work, (ChiralNumber){1, -1}, &image, v);
    const double norm = vector_norm(&work);
    spinor_destroy(&image);
    spinor_destroy(&work);
    return norm;
}

double ginsparg_wilson_deviation(Rig *rig, const QuarkSettings *quark) {
    rig_smooth_links(rig);
    SignFunction sign;
    double deviation = INFINITY;
    if (sign_create(&sign, rig->hopping, quark, PRECISION_MIXED, &rig->error)) {
        Dirac dirac = dirac_create(rig->hopping, quark);
        dirac.sign = &sign;
        Spinor v = noise(rig);
        const double bound = 2 * sign.error * quark->height * vector_norm(&v);
        deviation = ginsparg_wilson_norm(&dirac, &v) / bound;
        spinor_destroy(&v);
        dirac_destroy(&dirac);
    }
    sign_destroy(&sign);
    return deviation;
}
