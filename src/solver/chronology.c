#include "solver/chronology.h"

#include "field/linear.h"

void chronology_remember(Chronology *past, const Field *y) {
    if (past->depth == 0)
        return;
    if (past->count == past->depth)
        field_destroy(&past->solutions[--past->count]);
    for (int i = past->count++; i > 0; i--)
        past->solutions[i] = past->solutions[i - 1];
    past->solutions[0] = field_like(y);
    field_copy(&past->solutions[0], y);
}

void chronology_forget(Chronology *past) {
    while (past->count > 0)
        field_destroy(&past->solutions[--past->count]);
}

// Gram-Schmidt makes the images w = M^+ v orthogonal; then y = sum v Re(v^+ b) / |w|^2.
bool chronology_guess(const Chronology *past, const Operator *m, Field *y, const Field *b) {
    if (past->count == 0)
        return false;
    Field v[MAX_CHRONOLOGY], w[MAX_CHRONOLOGY];
    double norms[MAX_CHRONOLOGY], weights[MAX_CHRONOLOGY];
    field_zero(y);
    for (int i = 0; i < past->count; i++) {
        v[i] = field_like(y);
        w[i] = field_like(y);
        field_copy(&v[i], &past->solutions[i]);
        operator_apply(m, &w[i], &v[i], ADJOINT);
        for (int j = 0; j < i; j++) {
            const double overlap = weights[j] * field_real_dot(&w[j], &w[i]);
            field_axpy(&v[i], -overlap, &v[j]);
            field_axpy(&w[i], -overlap, &w[j]);
        }
        norms[i] = field_total_norm2(&w[i]);
        weights[i] = norms[i] > 1e-20 * norms[0] ? 1 / norms[i] : 0; // else only rounding is left
        field_axpy(y, weights[i] * field_real_dot(&v[i], b), &v[i]);
    }
    for (int i = 0; i < past->count; i++) {
        field_destroy(&v[i]);
        field_destroy(&w[i]);
    }
    return true;
}
