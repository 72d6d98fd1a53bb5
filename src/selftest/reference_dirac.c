#include <math.h>

#include "selftest/reference.h"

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
                      host_link(dirac->links, p, mu));
}

// out += factor (1 + sign gamma_mu) u in
static void add_hop(double complex *out, double factor, int mu, int sign, Matrix u,
                    const double complex *in) {
    const int n = u.n;
    for (int row = 0; row < 4 * n; row++)
        for (int k = 0; k < 4 * n; k++)
            out[row] += factor * ((row / n == k / n) + sign * GAMMA[mu][row / n][k / n]) *
                        u.e[row % n][k % n] * in[k];
}

static Matrix field_strength(const HostField *links, Point p, int mu, int nu) {
    const int m = mu + 1, n = nu + 1;
    const int leaves[4][5] = {{m, n, -m, -n}, {n, -m, -n, m}, {-m, -n, m, n}, {-n, m, n, -m}};
    Matrix q = {0};
    for (int i = 0; i < 4; i++)
        q = matrix_sum(q, 0.125, path_product(links, p, leaves[i]));
    return matrix_sum(q, -1, matrix_dagger(q));
}

// out = (1 + 2 i kappa mu gamma5 - kappa csw sum_{m<n} gamma_m gamma_n F_mn) in
static void apply_site_term(double complex *out, const ReferenceDirac *dirac, Point p,
                            const double complex *in) {
    const QuarkSettings *quark = &dirac->quark;
    const int colours = host_colours(dirac->links), rows = 4 * colours;
    for (int k = 0; k < rows; k++)
        out[k] = (1 + 2 * I * quark->kappa * quark->mu * GAMMA5[k / colours]) * in[k];
    for (int plane = 0; quark->csw != 0 && plane < 16; plane++) {
        const int m = plane / 4, n = plane % 4;
        const Matrix f = m < n ? field_strength(dirac->links, p, m, n) : (Matrix){0};
        for (int i = 0; m < n && i < rows * rows * 4; i++) {
            const int row = i / 4 / rows, k = i / 4 % rows, s = i % 4;
            out[row] -= quark->kappa * quark->csw * GAMMA[m][row / colours][s] *
                        GAMMA[n][s][k / colours] * f.e[row % colours][k % colours] * in[k];
        }
    }
}

// With plain links.
static HostField staggered_dirac(const ReferenceDirac *dirac, const HostField *psi) {
    HostField result = host_like(psi);
    const int n = psi->components;
    for (int i = 0; i < host_count(psi); i++) {
        const int row = i % n, column = i / n % psi->columns;
        const Point p = host_point(psi, i / n / psi->columns);
        result.data[i] = dirac->quark.mass * psi->data[i];
        for (int mu = 0, eta = 1; mu < 4; eta *= p.x[mu++] % 2 ? -1 : 1) {
            const Point above = moved(p, mu, 1), below = moved(p, mu, -1);
            const Matrix up = phased_link(dirac, p, mu),
                         down = matrix_dagger(phased_link(dirac, below, mu));
            for (int k = 0; k < n; k++)
                result.data[i] += eta *
                                  (up.e[row][k] * host_at(psi, above, column)[k] -
                                   down.e[row][k] * host_at(psi, below, column)[k]) /
                                  2;
        }
    }
    return result;
}

static HostField wilson_dirac(const ReferenceDirac *dirac, const HostField *psi) {
    HostField result = host_like(psi);
    const double kappa = dirac->quark.kappa;
    for (int i = 0; i < psi->volume * psi->columns; i++) {
        const int column = i % psi->columns;
        const Point p = host_point(psi, i / psi->columns);
        double complex *out = host_at(&result, p, column);
        apply_site_term(out, dirac, p, host_at(psi, p, column));
        for (int mu = 0; mu < 4; mu++) {
            const Point above = moved(p, mu, 1), below = moved(p, mu, -1);
            add_hop(out, -kappa, mu, -1, phased_link(dirac, p, mu), host_at(psi, above, column));
            add_hop(out, -kappa, mu, 1, matrix_dagger(phased_link(dirac, below, mu)),
                    host_at(psi, below, column));
        }
    }
    return result;
}

HostField reference_dirac(const ReferenceDirac *dirac, const HostField *psi) {
    static HostField (*const OPERATORS[])(const ReferenceDirac *, const HostField *) = {
        [QUARK_WILSON] = wilson_dirac, [QUARK_STAGGERED] = staggered_dirac};
    return OPERATORS[dirac->quark.action](dirac, psi);
}

// The part of Re(y^+ H x) that has the link (p, mu), with u in its place.
static double link_bilinear(const HostField *y, const HostField *x, Point p, int mu, Matrix u) {
    double sum = 0;
    const Point above = moved(p, mu, 1);
    for (int column = 0; column < x->columns; column++) {
        double complex here[4 * MAX_COLOURS] = {0}, there[4 * MAX_COLOURS] = {0};
        add_hop(here, 1, mu, -1, u, host_at(x, above, column));
        add_hop(there, 1, mu, 1, matrix_dagger(u), host_at(x, p, column));
        for (int k = 0; k < x->components; k++)
            sum += creal(conj(host_at(y, p, column)[k]) * here[k] +
                         conj(host_at(y, above, column)[k]) * there[k]);
    }
    return sum;
}

HostField reference_hopping_force(const ReferenceDirac *dirac, const HostField *y,
                                  const HostField *x) {
    HostField force = host_algebra(dirac->links);
    const int reals = 2 * force.components;
    for (int i = 0; i < x->volume * 4 * reals; i++) {
        const Point p = host_point(x, i / reals / 4);
        const int mu = i / reals % 4;
        const Matrix u = phased_link(dirac, p, mu),
                     change = matrix_product(generator(u.n, i % reals), u);
        ((double *)force.data)[i] = -link_bilinear(y, x, p, mu, change);
    }
    return force;
}
