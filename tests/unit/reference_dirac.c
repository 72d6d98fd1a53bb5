#include <math.h>

#include "reference.h"

const double complex GAMMA[4][4][4] = {
    {{0, 0, 0, -I}, {0, 0, -I, 0}, {0, I, 0, 0}, {I, 0, 0, 0}},
    {{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}},
    {{0, 0, -I, 0}, {0, 0, 0, I}, {I, 0, 0, 0}, {0, -I, 0, 0}},
    {{0, 0, -1, 0}, {0, 0, 0, -1}, {-1, 0, 0, 0}, {0, -1, 0, 0}},
};
const double complex GAMMA5[4] = {1, 1, -1, -1}; // its diagonal

// The link from p to its neighbour above, with the boundary phase.
static Matrix phased_link(const ReferenceDirac *dirac, Point p, int mu) {
    const int extent = dirac->links->size[mu];
    const bool crosses = (p.x[mu] + extent) % extent == extent - 1;
    return matrix_sum((Matrix){0}, crosses ? cexp(I * M_PI * dirac->boundary[mu]) : 1,
                      *host_link(dirac->links, p, mu));
}

// out += factor (1 + sign gamma_mu) u in
static void add_hop(double complex *out, double factor, int mu, int sign, Matrix u,
                    const double complex *in) {
    for (int row = 0; row < 12; row++)
        for (int k = 0; k < 12; k++)
            out[row] += factor * ((row / 3 == k / 3) + sign * GAMMA[mu][row / 3][k / 3]) *
                        u.e[row % 3][k % 3] * in[k];
}

HostField reference_dirac(const ReferenceDirac *dirac, const HostField *psi) {
    HostField result = host_like(psi);
    const double kappa = dirac->quark.kappa;
    for (int i = 0; i < psi->volume * psi->columns; i++) {
        const int column = i % psi->columns;
        const Point p = host_point(psi, i / psi->columns);
        double complex *out = host_at(&result, p, column);
        for (int k = 0; k < 12; k++)
            out[k] = host_at(psi, p, column)[k];
        for (int mu = 0; mu < 4; mu++) {
            const Point above = moved(p, mu, 1), below = moved(p, mu, -1);
            add_hop(out, -kappa, mu, -1, phased_link(dirac, p, mu), host_at(psi, above, column));
            add_hop(out, -kappa, mu, 1, matrix_dagger(phased_link(dirac, below, mu)),
                    host_at(psi, below, column));
        }
    }
    return result;
}

// The part of Re(y^+ H x) that has the link (p, mu), with u in its place.
static double link_bilinear(const HostField *y, const HostField *x, Point p, int mu, Matrix u) {
    double sum = 0;
    const Point above = moved(p, mu, 1);
    for (int column = 0; column < x->columns; column++) {
        double complex here[12] = {0}, there[12] = {0};
        add_hop(here, 1, mu, -1, u, host_at(x, above, column));
        add_hop(there, 1, mu, 1, matrix_dagger(u), host_at(x, p, column));
        for (int k = 0; k < 12; k++)
            sum += creal(conj(host_at(y, p, column)[k]) * here[k] +
                         conj(host_at(y, above, column)[k]) * there[k]);
    }
    return sum;
}

HostField reference_hopping_force(const ReferenceDirac *dirac, const HostField *y,
                                  const HostField *x) {
    HostField force = host_create(x->size, 4, 4);
    for (int i = 0; i < x->volume * 32; i++) {
        const Point p = host_point(x, i / 32);
        const int mu = i / 8 % 4;
        double unit[8] = {0};
        unit[i % 8] = 1;
        const Matrix change = matrix_product(algebra_matrix(unit), phased_link(dirac, p, mu));
        ((double *)force.data)[i] = -link_bilinear(y, x, p, mu, change);
    }
    return force;
}

static void swap_rows(double complex *a, double complex *b, int n) {
    for (int k = 0; k < n; k++) {
        const double complex kept = a[k];
        a[k] = b[k];
        b[k] = kept;
    }
}

double complex dense_log_determinant(double complex *matrix, int n) {
    double complex sum = 0;
    for (int i = 0; i < n; i++) {
        double complex *row = matrix + (size_t)i * n, *end = matrix + (size_t)n * n;
        for (double complex *other = row + n; other < end; other += n) {
            if (cabs(other[i]) > cabs(row[i])) {
                swap_rows(row, other, n);
                sum += I * M_PI;
            }
            const double complex factor = other[i] / row[i];
            for (int k = i; k < n; k++)
                other[k] -= factor * row[k];
        }
        sum += clog(row[i]);
    }
    return sum;
}
