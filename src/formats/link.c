#include "formats/link.h"

#include <math.h>
#include <string.h>

#include "common/storage.h"

// sum_k a_k conj(b_k)
static double complex row_product(int length, const double complex *a, const double complex *b) {
    double complex sum = 0;
    for (int k = 0; k < length; k++)
        sum += a[k] * conj(b[k]);
    return sum;
}

static double squared(double complex z) {
    return creal(z) * creal(z) + cimag(z) * cimag(z);
}

void link_product(int n, double complex *out, const double complex *a, const double complex *b) {
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            double complex sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            out[i * n + j] = sum;
        }
    }
}

double complex link_trace(int n, const double complex *u) {
    double complex sum = 0;
    for (int i = 0; i < n; i++)
        sum += u[i * n + i];
    return sum;
}

double link_overlap(int n, const double complex *a, const double complex *b) {
    return creal(row_product(n * n, a, b));
}

// By Gaussian elimination, with the largest entry of each column as its pivot.
double complex link_determinant(int n, const double complex *u) {
    double complex rows[MAX_COLOURS][MAX_COLOURS], result = 1;
    for (int i = 0; i < n; i++)
        memcpy(rows[i], u + (size_t)i * n, n * sizeof *u);
    for (int p = 0; p < n; p++) {
        int best = p;
        for (int i = p + 1; i < n; i++)
            best = squared(rows[i][p]) > squared(rows[best][p]) ? i : best;
        for (int k = p; best != p && k < n; k++) {
            const double complex upper = rows[p][k];
            rows[p][k] = rows[best][k];
            rows[best][k] = -upper;
        }
        if (rows[p][p] == 0)
            return 0;
        result *= rows[p][p];
        const double complex inverse = conj(rows[p][p]) / squared(rows[p][p]);
        for (int i = p + 1; i < n; i++)
            for (int k = p + 1; k < n; k++)
                rows[i][k] -= inverse * rows[i][p] * rows[p][k];
    }
    return result;
}

double link_distance_from_group(int n, const double complex *u) {
    double excess = 0;
    for (size_t i = 0; i < (size_t)n; i++)
        for (size_t j = 0; j < (size_t)n; j++)
            excess += squared(row_product(n, u + i * n, u + j * n) - (i == j));
    const double of_determinant = squared(link_determinant(n, u) - 1);
    return isfinite(excess + of_determinant) ? sqrt(fmax(excess, of_determinant)) : INFINITY;
}

static void scale_row(int n, double complex *row, double complex factor) {
    for (int k = 0; k < n; k++)
        row[k] *= factor;
}

void link_project(int n, double complex *u) {
    double complex *last = u + (size_t)n * (n - 1);
    for (double complex *row = u; row <= last; row += n) {
        for (const double complex *above = u; above < row; above += n) {
            const double complex overlap = row_product(n, row, above);
            for (int k = 0; k < n; k++)
                row[k] -= overlap * above[k];
        }
        scale_row(n, row, 1 / sqrt(creal(row_product(n, row, row))));
    }
    const double complex d = link_determinant(n, u);
    scale_row(n, last, conj(d) / cabs(d));
}
