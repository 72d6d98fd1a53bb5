#pragma once

#include "common/complex.cl"

// Row s of the Pauli matrix k has one entry: i^pauli_power in the column pauli_partner.
INLINE int pauli_partner(int k, int s) {
    return k == 2 ? s : 1 - s;
}

INLINE int pauli_power(int k, int s) {
    return k == 0 ? 0 : k == 1 ? 3 - 2 * s : 2 * s;
}
