// The clover term C, and the inverse of the site term A on the even sites. With
// T = -weight sum_{m<n} gamma_m gamma_n F_mn, C is c + T, or c exp T (Francis et al.,
// arXiv:1911.04533). Next to an open boundary c is 1 + excess, and elsewhere 1; on the boundary
// itself C is 1. A = C + i twist gamma5 tau3 + mixing tau1, as in a SiteMatrix. They follow the
// gauge field as that changes. All but creation and destruction is collective.
#pragma once

#include "dslash/dslash.h"

typedef struct Clover Clover;

// The series of exp T is summed to rounding for weights up to this.
#define MAX_EXPONENTIAL_WEIGHT 1.0

typedef struct {
    double weight, twist, mixing, excess;
    bool is_exponential, is_doublet;
} CloverForm;

// It is made of the links of `smeared`, or if that is NULL of the thin ones.
Clover *clover_create(Gauge *gauge, const Dslash *smeared, CloverForm form);

// Accepts NULL.
void clover_destroy(Clover *clover);

// C and A^-1, as the blocks of a SiteMatrix. For a doublet's A^-1, that needs -twist and -mixing
// too.
const Field *clover_blocks(Clover *clover, int bits, Subset parity);
const Field *clover_even_inverse(Clover *clover, int bits);

// The product of det A over the even sites.
typedef struct {
    double log_size;
    bool is_negative; // of no meaning for one flavour with a twist
} EvenDeterminant;

EvenDeterminant clover_even_determinant(Clover *clover);

// These add to the weights of gauge_add_strength_force: for the action factor Re(y^+ C x) at fixed
// x and y, and for factor times the log-determinant.
void clover_add_bilinear_weights(Clover *clover, Field *weights, double factor, const Spinor *y,
                                 const Spinor *x);
void clover_add_determinant_weights(Clover *clover, Field *weights, double factor);
