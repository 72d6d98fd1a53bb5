#include "formats/link.h"

#include <math.h>

enum { N = LINK_COLOURS };

// sum_k a_k conj(b_k)
static double complex row_product(const double complex *a, const double complex *b) {
    return a[0] * conj(b[0]) + a[1] * conj(b[1]) + a[2] * conj(b[2]);
}

static double squared(double complex z) {
    return creal(z) * creal(z) + cimag(z) * cimag(z);
}

Link link_product(const Link *a, const Link *b) {
    Link product;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            product.at[i][j] =
                a->at[i][0] * b->at[0][j] + a->at[i][1] * b->at[1][j] + a->at[i][2] * b->at[2][j];
    return product;
}

double complex link_trace(const Link *u) {
    return u->at[0][0] + u->at[1][1] + u->at[2][2];
}

double link_overlap(const Link *a, const Link *b) {
    double sum = 0;
    for (int i = 0; i < N; i++)
        sum += creal(row_product(a->at[i], b->at[i]));
    return sum;
}

void link_complete(Link *u) {
    for (int k = 0; k < N; k++) {
        const int i = (k + 1) % N, j = (k + 2) % N;
        u->at[2][k] = conj(u->at[0][i] * u->at[1][j] - u->at[0][j] * u->at[1][i]);
    }
}

double link_distance_from_group(const Link *u) {
    double excess = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            excess += squared(row_product(u->at[i], u->at[j]) - (i == j));
    Link completed = *u;
    link_complete(&completed);
    const double of_determinant = squared(row_product(u->at[2], completed.at[2]) - 1);
    return isfinite(excess + of_determinant) ? sqrt(fmax(excess, of_determinant)) : INFINITY;
}

static void normalise(double complex *row) {
    const double length = sqrt(creal(row_product(row, row)));
    for (int k = 0; k < N; k++)
        row[k] /= length;
}

void link_project(Link *u) {
    normalise(u->at[0]);
    const double complex overlap = row_product(u->at[1], u->at[0]);
    for (int k = 0; k < N; k++)
        u->at[1][k] -= overlap * u->at[0][k];
    normalise(u->at[1]);
    link_complete(u);
}
