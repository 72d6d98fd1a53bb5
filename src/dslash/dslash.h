// The hopping matrix H, or dslash, which connects the two parities. Wilson's is
//   H psi(x) = sum_mu [ (1 - gamma_mu) U_mu(x) psi(x + mu)
//                     + (1 + gamma_mu) U_mu(x - mu)^+ psi(x - mu) ],
// and the staggered one, whose links may be improved and have a like term over three steps, is
//   H psi(x) = sum_mu eta_mu(x) [ U_mu(x) psi(x + mu) - U_mu(x - mu)^+ psi(x - mu) ].
// No hop touches the boundaries of an open lattice.
#pragma once

#include "dslash/boundary.h"
#include "dslash/hop_scalars.h"
#include "dslash/site_matrix.h"
#include "dslash/spinor.h"
#include "links/recipe.h"
#include "solver/operator.h"

// What quarks hop on: the boundary phases, and the links as the kernels read them. Those follow the
// gauge field as it changes. Quarks with the same phases can share it.
typedef struct Hopping Hopping;

Hopping *hopping_create(Gauge *gauge, const double boundary[4]);
void hopping_set_boundary(Hopping *hopping, const double boundary[4]);

// Accepts NULL.
void hopping_destroy(Hopping *hopping);

Gauge *hopping_gauge(const Hopping *hopping);
const Phases *hopping_phases(const Hopping *hopping);

// The time that it has spent so far on making smeared links, and on their chain rule.
double hopping_link_seconds(const Hopping *hopping);

// The links of one pipeline, which all hops with that pipeline share.
typedef struct HopLinks HopLinks;

// Collective. As pipeline_pull_back.
void hop_links_pull_back(HopLinks *links, LinkDerivative *derivative);

// The first takes only links in the gauge group, and the second only a number as its site matrix.
typedef struct HopKind HopKind;
extern const HopKind WILSON_HOP, STAGGERED_HOP;

// One hopping matrix. All calls on it are collective.
typedef struct {
    const HopKind *kind;
    Hopping *hopping;
    HopLinks *links;
    double naik_epsilon;
} Dslash;

// It lives as long as the hopping. To spare memory, this frees any other smeared links of that,
// which are made again when they are next used. Not collective, nor is the next.
Dslash dslash_create(const HopKind *kind, Hopping *hopping, const LinkRecipe *recipe);
bool dslash_is_smeared(const Dslash *dslash);

// For links in the gauge group: those that it hops on, until the thin ones next change.
Gauge *dslash_links(const Dslash *dslash);

// factor H in + diagonal, with a site matrix that multiplies either the diagonal or the whole.
typedef struct {
    double factor;
    const Field *in;
    const Field *diagonal; // on the other parity; may be NULL, unless the site matrix is on it
    SitePlace place;
    SiteMatrix site;
    FusedReduction fused; // it takes the diagonal as the operator's input
} Hop;

// Brings the links for this precision up to date, as the next hop otherwise would.
void dslash_prepare(const Dslash *dslash, int bits);

// Evaluates a hop in one pass, in the precision of the fields, with the adjoints of H and the site
// matrix if asked. `out` is none of the hop's fields.
void dslash_apply(const Dslash *dslash, Field *out, Hop hop, Adjoint adjoint);

// A multiple of one of the eight terms of H.
typedef struct {
    int dir; // the signed direction, in the order +x, -x, +y, and so on
    double factor;
    const Buffer *sites; // those on which it is wanted; entries of -1 are skipped
    int count;
} HopDirection;

// For Wilson's H and 32-bit fields. It leaves the other sites of `out` as they are.
void dslash_apply_direction(const Dslash *dslash, Field *out, const Field *in, HopDirection term,
                            Adjoint adjoint);

// Adds the derivative by its links of the action factor Re(y^+ H x), summed over columns, at fixed
// x and y.
void dslash_add_derivative(const Dslash *dslash, LinkDerivative *derivative, double factor,
                           const Spinor *y, const Spinor *x);
