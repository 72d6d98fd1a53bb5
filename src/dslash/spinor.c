#include "dslash/spinor.h"

#include "base/memory.h"

Field spinor_field(const Gauge *gauge, Subset parity, int columns) {
    return field_create(gauge->domain, parity, (Layout){64, columns, 4 * gauge->colours});
}

Spinor spinor_create(const Gauge *gauge, int columns) {
    return (Spinor){{spinor_field(gauge, EVEN, columns), spinor_field(gauge, ODD, columns)}};
}

Spinor spinor_like(const Spinor *model) {
    return (Spinor){{field_like(&model->parity[EVEN]), field_like(&model->parity[ODD])}};
}

Spinor spinor_create_copy(const Spinor *psi) {
    Spinor copy = spinor_like(psi);
    for (Subset parity = EVEN; parity <= ODD; parity++)
        field_copy(&copy.parity[parity], &psi->parity[parity]);
    return copy;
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

PerColumn *spinor_slice_norms(const Spinor *psi) {
    PerColumn *slices = allocate((size_t)psi->parity[EVEN].domain->lattice.size[3], sizeof *slices);
    field_add_slice_norms(&psi->parity[EVEN], slices);
    field_add_slice_norms(&psi->parity[ODD], slices);
    return slices;
}
