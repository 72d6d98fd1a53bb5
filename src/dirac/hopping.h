// Wilson's hopping matrix H, which connects the two parities:
//   H psi(x) = sum_mu (1 - gamma_mu) U_mu(x) psi(x + mu) + (1 + gamma_mu) U_mu(x - mu)^+ psi(x -
//   mu).
#pragma once

#include "dirac/spinor.h"
#include "solver/operator.h"

// Completes the table entry of a key `boundary`, whose member is a double[4].
#define BOUNDARY_RULES                                                                 \
    .length = 4, .min = -1e3, .max = 1e3, .physics = true, .fallback = "[0, 0, 0, 1]", \
    .help = "quarks pick up exp(i pi boundary) across each boundary"

typedef struct Hopping Hopping;

// H follows the gauge field as that changes. Quarks obey psi(x + L_mu) = exp(i pi boundary[mu])
// psi(x).
Hopping *hopping_create(Gauge *gauge, const double boundary[4]);

// Accepts NULL.
void hopping_destroy(Hopping *hopping);

Gauge *hopping_gauge(const Hopping *hopping);

// Collective. out = factor H in + diagonal, or the same with H^+, in the precision of the fields.
// `in` has the other parity than `out`; `diagonal` may be NULL, and may not be `out`.
void hopping_apply(Hopping *hopping, Field *out, double factor, const Field *in, Adjoint adjoint,
                   const Field *diagonal);

// Collective. Overwrites an algebra field with the force of the action factor Re(y^+ H x), summed
// over columns, at fixed x and y.
void hopping_force(Hopping *hopping, Field *force, double factor, const Spinor *y, const Spinor *x);
