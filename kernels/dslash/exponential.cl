// The exponential of a Hermitian block T, and its derivative. By Cayley and Hamilton, Taylor's
// series needs only the coefficients of the powers below BLOCK (Francis et al., arXiv:1911.04533).
#pragma once

#include "dslash/blocks.cl"

typedef struct {
    real of[BLOCK];
} Polynomial;

// tr(a b)
INLINE real block_trace(Hermitian a, Hermitian b) {
    real sum = 0;
    UNROLL
    for (int k = 0; k < BLOCK_COMPONENTS; k++)
        sum += (k < BLOCK / 2 ? 1 : 2) * times(conjugate(a.z[k]), b.z[k]).re;
    return sum;
}

// T^BLOCK in terms of the lower powers, by Newton's identities. T is traceless.
INLINE Polynomial highest_power(Hermitian t) {
    real traces[BLOCK + 1] = {0, 0, block_trace(t, t)};
    Hermitian power = t;
    UNROLL_ON_GPU
    for (int k = 2; k <= BLOCK / 2; k++) {
        const Hermitian next = commuting_product(t, power, 0);
        traces[2 * k - 1] = block_trace(next, power);
        traces[2 * k] = block_trace(next, next);
        power = next;
    }
    Polynomial p;
    UNROLL
    for (int k = 1; k <= BLOCK; k++) {
        real sum = traces[k];
        UNROLL
        for (int i = 1; i < BLOCK; i++)
            if (i < k)
                sum -= p.of[BLOCK - i] * traces[k - i];
        p.of[BLOCK - k] = sum * ((real)1 / k);
    }
    return p;
}

// T q + shift
INLINE Polynomial times_t(Polynomial q, Polynomial highest, real shift) {
    Polynomial next;
    UNROLL
    for (int k = 0; k < BLOCK; k++)
        next.of[k] = fma(q.of[BLOCK - 1], highest.of[k], k ? q.of[(k + BLOCK - 1) % BLOCK] : shift);
    return next;
}

// exp T = sum_k value_k T^k, and its derivative is sum_kl slope[l]_k T^k dT T^l.
typedef struct {
    Polynomial value, slope[BLOCK];
} Series;

// By Horner's rule, with all coefficients times order!.
INLINE Series exponential_series(Hermitian t, int order) {
    const Polynomial highest = highest_power(t);
    Series s = {{{1}}};
    real coefficient = 1;
#pragma unroll 1
    for (int n = order; n > 0; n--) {
        UNROLL
        for (int l = 0; l < BLOCK; l++)
            s.slope[l] = times_t(s.slope[l], highest, s.value.of[l]);
        coefficient *= n;
        s.value = times_t(s.value, highest, coefficient);
    }
    const real inverse = 1 / coefficient;
    UNROLL
    for (int k = 0; k < BLOCK; k++) {
        s.value.of[k] *= inverse;
        UNROLL
        for (int l = 0; l < BLOCK; l++)
            s.slope[l].of[k] *= inverse;
    }
    return s;
}

INLINE Hermitian block_exponential(Hermitian t, int order) {
    const Polynomial q = exponential_series(t, order).value;
    Hermitian sum = block_scaled(q.of[BLOCK - 1], t, q.of[BLOCK - 2]);
    UNROLL_ON_GPU
    for (int k = BLOCK - 3; k >= 0; k--)
        sum = commuting_product(t, sum, q.of[k]);
    return sum;
}
