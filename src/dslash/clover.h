// The clover term C = 1 - weight sum_{m<n} gamma_m gamma_n F_mn, and the inverse of
// A = C + i twist gamma5 on the even sites. They follow the gauge field as that changes.
// All but creation and destruction is collective.
#pragma once

#include "dslash/spinor.h"

typedef struct Clover Clover;

Clover *clover_create(Gauge *gauge, double weight, double twist);

// Accepts NULL.
void clover_destroy(Clover *clover);

double clover_weight(const Clover *clover);

// C and A^-1, as the blocks of a SiteMatrix.
const Field *clover_blocks(Clover *clover, int bits, Subset parity);
const Field *clover_even_inverse(Clover *clover, int bits);

// The product of det A over the even sites.
typedef struct {
    double log_size;
    bool is_negative; // of meaning only without a twist
} EvenDeterminant;

EvenDeterminant clover_even_determinant(Clover *clover);

// These add to the weights of gauge_add_strength_force: for the action factor Re(y^+ C x) at fixed
// x and y, and for factor times the log-determinant.
void clover_add_bilinear_weights(Clover *clover, Field *weights, double factor, const Spinor *y,
                                 const Spinor *x);
void clover_add_determinant_weights(Clover *clover, Field *weights, double factor);
