// Private to src/fermion: what Wilson quarks and the twisted doublet share. Their operator is
// D = A - kappa H, with the site term A = C + 2 kappa (i mu gamma5 tau3 - epsilon tau1), where C is
// the clover term or 1. A shift adds i shift gamma5 tau1 on the odd sites. For one flavour, epsilon
// is 0 and both tau are 1. The cache is the clover term, or NULL.
#pragma once

#include "fermion/kind.h"

// Derives kappa from the mass, and checks the keys that both have.
Fault wilson_resolve(QuarkSettings *quark);

// The factor det(M M^+)^(1/2), whose lowest eigenvalue is at least `floor` in forecasts.
Factor wilson_single_factor(const QuarkSettings *quark, double floor);

// Adds the last factors: det A_ee to a power, unless that is constant, and the further groups of
// poles.
void wilson_add_last_factors(const QuarkSettings *quark, int power, Factors *factors);

// The methods of a QuarkKind that have these names.
void wilson_create(Dirac *dirac);
void wilson_destroy(Dirac *dirac);
void wilson_prepare(const Dirac *dirac, int bits);
void wilson_apply_rows(const Dirac *dirac, Field *out, const Field *here, const Field *there,
                       Adjoint adjoint, FusedReduction fused);
void wilson_reconstruct(const Dirac *dirac, Field *even, const Field *odd, const Field *source,
                        Adjoint adjoint, FusedReduction fused);
void wilson_schur_source(const Dirac *dirac, Field *source, const Spinor *b, Field *scratch);
void wilson_add_force(DiracForce *sum, double factor, const Spinor *y, const Spinor *x);
EvenDeterminant wilson_even_determinant(const Dirac *dirac);
void wilson_add_determinant_force(DiracForce *sum, double factor);
Twist wilson_twist(const Dirac *dirac);

#define WILSON_METHODS                                                                             \
    .can_fuse = true, .hop = &WILSON_HOP, .create = wilson_create, .destroy = wilson_destroy,      \
    .prepare = wilson_prepare, .apply_rows = wilson_apply_rows, .reconstruct = wilson_reconstruct, \
    .schur_source = wilson_schur_source, .add_force = wilson_add_force,                            \
    .even_determinant = wilson_even_determinant,                                                   \
    .add_determinant_force = wilson_add_determinant_force, .twist = wilson_twist
