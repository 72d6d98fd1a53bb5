// The SU(2) subgroups of SU(N).
#pragma once

#include "common/colour.cl"

// The matrix ((a, b), (-b*, a*)).
typedef struct {
    Complex a, b;
} Quaternion;

INLINE Quaternion quaternion_times(Quaternion p, Quaternion q) {
    const Quaternion r = {add_product(times(p.a, q.a), scale(-1, p.b), conjugate(q.b)),
                          add_product(times(p.a, q.b), p.b, conjugate(q.a))};
    return r;
}

// r m, where r acts on the rows i and j.
INLINE Matrix rotate_rows(Quaternion r, int i, int j, Matrix m) {
    UNROLL
    for (int k = 0; k < COLOURS; k++) {
        const Complex upper = AT(m, i, k), lower = AT(m, j, k);
        AT(m, i, k) = add_product(times(r.a, upper), r.b, lower);
        AT(m, j, k) = add_product(times(conjugate(r.a), lower), scale(-1, conjugate(r.b)), upper);
    }
    return m;
}

// Gives the element r of the subgroup that maximises Re tr(r w), and returns alpha, with which any
// other element q r has Re tr(q r w) = alpha Re a(q) + constant.
INLINE double best_rotation(Quaternion *r, Matrix w, int i, int j) {
    const Complex a = add(conjugate(AT(w, i, i)), AT(w, j, j));
    const Complex b = add_scaled(conjugate(AT(w, j, i)), -1, AT(w, i, j));
    const double alpha = sqrt(norm2(a) + norm2(b)), inverse = 1 / alpha;
    r->a = alpha > 0 ? scale(inverse, a) : complex_of(1, 0);
    r->b = alpha > 0 ? scale(inverse, b) : complex_of(0, 0);
    return alpha;
}
