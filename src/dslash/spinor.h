// Quark fields on the whole lattice, as two fields of one parity each.
#pragma once

#include "field/linear.h"
#include "gauge/gauge.h"

// Components are numbered colours * spin + colour. A doublet's second flavour has the spins 4 to 7.
typedef struct {
    Field parity[2];
} Spinor;

static inline int spinor_flavours(const Field *psi, int colours) {
    return psi->layout.components == 8 * colours ? 2 : 1;
}

// One parity, and both, in 64 bit.
Field spinor_field(const Gauge *gauge, Subset parity, int columns);
Spinor spinor_create(const Gauge *gauge, int columns);
Spinor spinor_like(const Spinor *model);

// Collective.
Spinor spinor_create_copy(const Spinor *psi);

// Accepts a zeroed Spinor.
void spinor_destroy(Spinor *psi);

static inline void spinor_swap(Spinor *a, Spinor *b) {
    const Spinor first = *a;
    *a = *b;
    *b = first;
}

// Collective. |psi|^2 of each column.
PerColumn spinor_norm2(const Spinor *psi);

// Collective. The same at each global time. The caller frees them.
PerColumn *spinor_slice_norms(const Spinor *psi);
