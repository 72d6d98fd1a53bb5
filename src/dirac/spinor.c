#include "dirac/spinor.h"

Field spinor_field(const Gauge *gauge, Subset parity, int columns) {
    return field_create(gauge->domain, parity, (Layout){64, columns, 4 * gauge->colours});
}

Spinor spinor_create(const Gauge *gauge, int columns) {
    return (Spinor){{spinor_field(gauge, EVEN, columns), spinor_field(gauge, ODD, columns)}};
}

void spinor_destroy(Spinor *psi) {
    field_destroy(&psi->parity[EVEN]);
    field_destroy(&psi->parity[ODD]);
}

PerColumn spinor_norm2(const Spinor *psi) {
    PerColumn norms = field_norm2(&psi->parity[EVEN]);
    const PerColumn odd = field_norm2(&psi->parity[ODD]);
    for (int column = 0; column < MAX_COLUMNS; column++)
        norms.of[column] += odd.of[column];
    return norms;
}
