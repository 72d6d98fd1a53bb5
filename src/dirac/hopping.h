// The hopping matrix H, which connects the two parities. Wilson's is
//   H psi(x) = sum_mu [ (1 - gamma_mu) U_mu(x) psi(x + mu)
//                     + (1 + gamma_mu) U_mu(x - mu)^+ psi(x - mu) ],
// and the staggered one, whose links may be improved and have a like term over three steps, is
//   H psi(x) = sum_mu eta_mu(x) [ U_mu(x) psi(x + mu) - U_mu(x - mu)^+ psi(x - mu) ].
// Wherever `staggered` is NULL, it is Wilson's.
#pragma once

#include "dirac/boundary.h"
#include "dirac/link_recipe.h"
#include "dirac/site_matrix.h"
#include "dirac/site_place.h"
#include "dirac/spinor.h"
#include "solver/operator.h"

typedef struct Hopping Hopping;

// H follows the gauge field as that changes.
Hopping *hopping_create(Gauge *gauge, const double boundary[4]);
void hopping_set_boundary(Hopping *hopping, const double boundary[4]);

// Accepts NULL.
void hopping_destroy(Hopping *hopping);

Gauge *hopping_gauge(const Hopping *hopping);
const Phases *hopping_phases(const Hopping *hopping);

// factor H in + diagonal, with a site matrix that multiplies either the diagonal or the whole.
typedef struct {
    double factor;
    const Field *in;
    const Field *diagonal; // on the other parity; may be NULL, unless the site matrix is on it
    SitePlace place;
    SiteMatrix site;
    Finish finish;               // it takes the diagonal as the operator's input
    const LinkRecipe *staggered; // then the site matrix is only a number
} Hop;

// Collective. Brings the links for this precision up to date, as the next hop otherwise would.
void hopping_prepare(Hopping *hopping, const LinkRecipe *staggered, int bits);

// Collective. Evaluates a hop in one pass, in the precision of the fields, with the adjoints of H
// and the site matrix if asked. `out` is none of the hop's fields.
void hopping_apply(Hopping *hopping, Field *out, Hop hop, Adjoint adjoint);

// A multiple of one of the eight terms of Wilson's H, in the order +x, -x, +y, and so on.
typedef struct {
    int way;
    double factor;
    const Buffer *sites; // those on which it is wanted; entries of -1 are skipped
    int count;
} Way;

// Collective. For 32-bit fields. It leaves the other sites of `out` as they are.
void hopping_apply_way(Hopping *hopping, Field *out, const Field *in, Way way, Adjoint adjoint);

// Collective. Adds the force of the action factor Re(y^+ H x), summed over columns, at fixed x and
// y, to an algebra field. Staggered links must be plain.
void hopping_add_force(Hopping *hopping, const LinkRecipe *staggered, Field *force, double factor,
                       const Spinor *y, const Spinor *x);
