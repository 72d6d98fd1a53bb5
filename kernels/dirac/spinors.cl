// Spinor fields of one parity.
#pragma once

#include "common/access.cl"
#include "common/spin.cl"

#define SPINOR_LAYOUT LAYOUT(BITS, COLUMNS, 4 * COLOURS)

INLINE Spinor load_spinor(global const void *field, int site, int column) {
    Spinor psi;
    load_site((Complex *)&psi, SPINOR_LAYOUT, field, site, column);
    return psi;
}
