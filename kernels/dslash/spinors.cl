// Spinor fields of one parity.
#pragma once

#include "common/access.cl"
#include "common/spin.cl"

#define SPINOR_LAYOUT LAYOUT(BITS, COLUMNS, SPINOR_COMPONENTS)
#define HALF_SPINOR_LAYOUT LAYOUT(BITS, COLUMNS, SPINOR_COMPONENTS / 2)

// `adjoint` is 1 for the hopping matrix H and -1 for H^+. A hop that fetches from the neighbour in
// the direction `step` (1 or -1) carries the projector 1 + projector_sign gamma_mu.
INLINE real projector_sign(int step, int adjoint) {
    return (scalar)(-step * adjoint);
}

INLINE Spinor load_spinor(global const void *field, int site, int column) {
    Spinor psi;
    load_site((Complex *)&psi, SPINOR_LAYOUT, field, site, column);
    return psi;
}
