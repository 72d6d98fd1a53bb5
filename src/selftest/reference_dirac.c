#include <math.h>
#include <string.h>

#include "selftest/reference.h"

const double complex GAMMA[4][4][4] = {
    {{0, 0, 0, -I}, {0, 0, -I, 0}, {0, I, 0, 0}, {I, 0, 0, 0}},
    {{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}},
    {{0, 0, -I, 0}, {0, 0, 0, I}, {I, 0, 0, 0}, {0, -I, 0, 0}},
    {{0, 0, -1, 0}, {0, 0, 0, -1}, {-1, 0, 0, 0}, {0, -1, 0, 0}},
};
const double complex GAMMA5[4] = {1, 1, -1, -1}; // its diagonal

// The link from p to its neighbour above, with the boundary phase. It is 0 if it touches an
// open boundary.
static Matrix phased_link(const ReferenceDirac *dirac, Point p, int mu) {
    const int extent = dirac->links->size[mu];
    const bool crosses = (p.x[mu] + extent) % extent == extent - 1;
    const bool is_used =
        !is_on_boundary(dirac->links, p) && !is_on_boundary(dirac->links, moved(p, mu, 1));
    return matrix_sum((Matrix){0}, is_used * (crosses ? cexp(I * M_PI * dirac->boundary[mu]) : 1),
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

enum { MAX_ROWS = 4 * MAX_COLOURS, SERIES_TERMS = 40 };

// T = -kappa csw sum_{m<n} gamma_m gamma_n F_mn, added to zeros.
static void find_pauli_term(double complex t[MAX_ROWS][MAX_ROWS], const ReferenceDirac *dirac,
                            Point p) {
    const int colours = host_colours(dirac->links), rows = 4 * colours;
    for (int plane = 0; dirac->quark.csw != 0 && plane < 16; plane++) {
        const int m = plane / 4, n = plane % 4;
        const Matrix f = m < n ? field_strength(dirac->clover_links, p, m, n) : (Matrix){0};
        for (int i = 0; m < n && i < rows * rows * 4; i++) {
            const int row = i / 4 / rows, k = i / 4 % rows, s = i % 4;
            t[row][k] -= dirac->quark.kappa * dirac->quark.csw * GAMMA[m][row / colours][s] *
                         GAMMA[n][s][k / colours] * f.e[row % colours][k % colours];
        }
    }
}

// out = (c + T) in, or c exp(T) in, for one flavour.
static void apply_clover(double complex *out, const ReferenceDirac *dirac, Point p,
                         const double complex *in) {
    const QuarkSettings *quark = &dirac->quark;
    const int rows = 4 * host_colours(dirac->links);
    const bool is_exponential = quark->clover == CLOVER_EXPONENTIAL,
               is_inside = !is_on_boundary(dirac->links, p);
    const bool is_next = is_on_boundary(dirac->links, moved(p, 3, 1)) ||
                         is_on_boundary(dirac->links, moved(p, 3, -1));
    const double c = is_inside && is_next ? 1 + 2 * quark->kappa * (quark->cF - 1) : 1;
    double complex t[MAX_ROWS][MAX_ROWS] = {0}, rest[MAX_ROWS];
    if (is_inside)
        find_pauli_term(t, dirac, p);
    for (int k = 0; k < rows; k++)
        out[k] = (is_exponential ? c : 1) * in[k];
    for (int n = is_exponential ? SERIES_TERMS : 1; n > 0; n--) {
        memcpy(rest, out, rows * sizeof *out);
        for (int row = 0; row < rows; row++) {
            out[row] = c * in[row];
            for (int k = 0; k < rows; k++)
                out[row] += t[row][k] * rest[k] / n;
        }
    }
}

// Without improved links.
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

// The rows of one flavour at one site, where the components of that flavour begin at `first`.
static void apply_wilson(double complex *out, const ReferenceDirac *dirac, const HostField *psi,
                         Point p, int column, int first) {
    const QuarkSettings *quark = &dirac->quark;
    const int colours = host_colours(dirac->links), rows = 4 * colours;
    const double complex *in = host_at(psi, p, column);
    apply_clover(out, dirac, p, in + first);
    for (int k = 0; k < rows; k++)
        out[k] += 2 * quark->kappa *
                  (I * quark->mu * GAMMA5[k / colours] * (first ? -1 : 1) * in[first + k] -
                   quark->epsilon * in[(first + rows + k) % psi->components]);
    for (int mu = 0; mu < 4; mu++) {
        const Point above = moved(p, mu, 1), below = moved(p, mu, -1);
        add_hop(out, -quark->kappa, mu, -1, phased_link(dirac, p, mu),
                host_at(psi, above, column) + first);
        add_hop(out, -quark->kappa, mu, 1, matrix_dagger(phased_link(dirac, below, mu)),
                host_at(psi, below, column) + first);
    }
}

static HostField wilson_dirac(const ReferenceDirac *dirac, const HostField *psi) {
    HostField result = host_like(psi);
    for (int i = 0; i < psi->volume * psi->columns; i++) {
        const int column = i % psi->columns;
        const Point p = host_point(psi, i / psi->columns);
        for (int first = 0; first < psi->components; first += 4 * host_colours(dirac->links))
            apply_wilson(host_at(&result, p, column) + first, dirac, psi, p, column, first);
    }
    return result;
}

HostField reference_dirac(const ReferenceDirac *dirac, const HostField *psi) {
    static HostField (*const OPERATORS[])(const ReferenceDirac *,
                                          const HostField *) = {[QUARK_WILSON] = wilson_dirac,
                                                                [QUARK_STAGGERED] = staggered_dirac,
                                                                [QUARK_DOUBLET] = wilson_dirac};
    const Stout *stout = &dirac->quark.links.stout;
    HostField smeared = reference_stout(dirac->links, stout);
    const ReferenceDirac own = {&smeared, dirac->boundary, dirac->quark,
                                stout->clover ? &smeared : dirac->links};
    const HostField result = OPERATORS[dirac->quark.action](&own, psi);
    host_destroy(&smeared);
    return result;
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
