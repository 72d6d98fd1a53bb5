#include "dslash/chiral_matrix.h"

#include <assert.h>

#include "field/sweep.h"

ChiralMatrix chiral_matrix_create(Device *device, int rows, int columns,
                                  const ChiralNumber *entries) {
    const size_t bytes = sizeof *entries * (size_t)(rows * columns);
    const ChiralMatrix m = {rows, columns, buffer_acquire(device, bytes)};
    buffer_write(m.entries, 0, bytes, entries);
    return m;
}

void chiral_matrix_destroy(ChiralMatrix *m) {
    buffer_release(m->entries);
    m->entries = NULL;
}

void chiral_matrix_apply(const ChiralMatrix *m, Field *out, const Field *in, const Field *added,
                         Adjoint adjoint) {
    const Field result = field_unfolded_output(out);
    assert(result.layout.columns == m->rows && field_unfolded(in).layout.columns == m->columns);
    Kernel kernel = layout_kernel(result.layout, "dslash/chiral_matrix.cl", "apply_chiral_matrix");
    kernel_define(&kernel, "IN_COLUMNS", m->columns);
    const int strides[] = {adjoint == PLAIN ? m->columns : 1, adjoint == PLAIN ? 1 : m->columns};
    SWEEP(sweep_over(&result), kernel, ARG_FIELD(out), ARG_FIELD(in), ARG_IF_ANY(added),
          ARG_BUFFER(m->entries), ARG_VALUE(strides), ARG_INT(result.sites));
}

void chiral_multiply(Spinor *out, ChiralNumber factor, const Spinor *in, const Spinor *added) {
    ChiralMatrix m = chiral_matrix_create(in->parity[ODD].domain->device, 1, 1, &factor);
    for (Subset parity = EVEN; parity <= ODD; parity++)
        chiral_matrix_apply(&m, &out->parity[parity], &in->parity[parity],
                            added ? &added->parity[parity] : NULL, PLAIN);
    chiral_matrix_destroy(&m);
}
