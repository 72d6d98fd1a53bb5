// Projections that, unlike Gram-Schmidt, are gauge covariant.
#pragma once

#include "common/group.cl"

// w (w^+ w)^(-1/2). The iteration, Newton and Schulz's, needs singular values below sqrt 3. A small
// one grows by half in each step, so 80 steps reach down to 1e-13. Below that, rounding would
// decide the result, and it is NaN.
INLINE Matrix unitarised(Matrix w) {
    w = matrix_scale(sqrt(2.9 / matrix_norm2(w)), w);
    real distance2 = 1;
    for (int i = 0; i < 80 && distance2 > 1e-18; i++) {
        const Matrix excess = matrix_add_product(matrix_diagonal(complex_of(-1, 0)), dagger(w), w);
        distance2 = matrix_norm2(excess);
        w = matrix_add_product(w, w, matrix_scale(-0.5, excess));
    }
    return distance2 > 1e-18 ? matrix_scale(NAN, w) : w;
}

// Its derivative along `change`, from the derivative of each step of the iteration.
INLINE Matrix change_of_unitarised(Matrix w, Matrix change) {
    const real factor = sqrt(2.9 / matrix_norm2(w));
    w = matrix_scale(factor, w);
    change = matrix_scale(factor, change);
    real distance2 = 1;
#pragma unroll 1
    for (int i = 0; i < 80 && distance2 > 1e-20; i++) {
        const Matrix overlap = matrix_scale(-0.5, product(dagger(w), change));
        const Matrix moved =
            matrix_add_product(change, w, matrix_add_scaled(overlap, 1, dagger(overlap)));
        const Matrix excess = matrix_add_product(matrix_diagonal(complex_of(-1, 0)), dagger(w), w);
        distance2 = matrix_norm2(excess);
        change = matrix_add_product(moved, change, matrix_scale(-0.5, excess));
        w = matrix_add_product(w, w, matrix_scale(-0.5, excess));
    }
    return change;
}

// The projection, less the phase of its determinant.
INLINE Matrix unitarised_to_group(Matrix w) {
    w = unitarised(w);
    const Complex d = determinant(w);
    const real angle = -atan2(d.im, d.re) / COLOURS;
    return product(matrix_diagonal(complex_of(cos(angle), sin(angle))), w);
}
