// Quark fields on the whole lattice, as two fields of one parity each.
#pragma once

#include "field/linear.h"
#include "gauge/gauge.h"

// Components are numbered colours * spin + colour.
typedef struct {
    Field parity[2];
} Spinor;

// One parity, and both, in 64 bit.
Field spinor_field(const Gauge *gauge, Subset parity, int columns);
Spinor spinor_create(const Gauge *gauge, int columns);
void spinor_destroy(Spinor *psi);

// Collective. |psi|^2 of each column.
PerColumn spinor_norm2(const Spinor *psi);
