#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "selftest/reference.h"

Matrix matrix_unit(int n) {
    Matrix unit = {n};
    for (int i = 0; i < n; i++)
        unit.e[i][i] = 1;
    return unit;
}

Matrix matrix_product(Matrix a, Matrix b) {
    Matrix c = {a.n};
    for (int i = 0; i < a.n; i++)
        for (int j = 0; j < a.n; j++)
            for (int k = 0; k < a.n; k++)
                c.e[i][j] += a.e[i][k] * b.e[k][j];
    return c;
}

Matrix matrix_dagger(Matrix a) {
    Matrix c = {a.n};
    for (int i = 0; i < a.n; i++)
        for (int j = 0; j < a.n; j++)
            c.e[i][j] = conj(a.e[j][i]);
    return c;
}

Matrix matrix_sum(Matrix a, double complex factor, Matrix b) {
    a.n = b.n;
    for (int i = 0; i < a.n; i++)
        for (int j = 0; j < a.n; j++)
            a.e[i][j] += factor * b.e[i][j];
    return a;
}

Matrix matrix_exponential(Matrix a) {
    Matrix sum = matrix_unit(a.n);
    for (int order = 40; order > 0; order--)
        sum = matrix_sum(matrix_unit(a.n), 1.0 / order, matrix_product(a, sum));
    return sum;
}

double complex matrix_trace(Matrix a) {
    double complex sum = 0;
    for (int i = 0; i < a.n; i++)
        sum += a.e[i][i];
    return sum;
}

// i / 2 times Gell-Mann's matrices.
Matrix generator(int n, int a) {
    Matrix t = {n};
    for (int j = 1; j < n; j++) {
        for (int i = 0; i < j; i++, a -= 2) {
            t.e[i][j] = a == 0 ? I / 2 : a == 1 ? 0.5 : 0;
            t.e[j][i] = -conj(t.e[i][j]);
        }
    }
    const int ones = a + 1;
    for (int i = 0; ones > 0 && ones < n && i <= ones; i++)
        t.e[i][i] = I * (i < ones ? 1 : -ones) / sqrt(2.0 * ones * (ones + 1));
    return t;
}

Matrix algebra_matrix(int n, const double *coefficients) {
    Matrix sum = {n};
    for (int a = 0; a < n * n - 1; a++)
        sum = matrix_sum(sum, coefficients[a], generator(n, a));
    return sum;
}

HostField host_create(const int size[4], int columns, int components) {
    HostField field = {{size[0], size[1], size[2], size[3]},
                       size[0] * size[1] * size[2] * size[3],
                       columns,
                       components};
    field.data = allocate((size_t)host_count(&field), sizeof *field.data);
    return field;
}

HostField host_like(const HostField *model) {
    return host_create(model->size, model->columns, model->components);
}

void host_destroy(HostField *field) {
    free(field->data);
}

int host_count(const HostField *field) {
    return field->volume * field->columns * field->components;
}

Point host_point(const HostField *field, int site) {
    Point p;
    for (int mu = 0; mu < 4; mu++) {
        p.x[mu] = site % field->size[mu];
        site /= field->size[mu];
    }
    return p;
}

Point moved(Point p, int mu, int distance) {
    p.x[mu] += distance;
    return p;
}

double complex *host_at(const HostField *field, Point p, int column) {
    size_t site = 0;
    for (int mu = 3; mu >= 0; mu--)
        site = site * field->size[mu] + (p.x[mu] + 8 * field->size[mu]) % field->size[mu];
    return field->data + (site * field->columns + column) * field->components;
}

int host_colours(const HostField *links) {
    return (int)lround(sqrt(links->components));
}

Matrix host_link(const HostField *links, Point p, int mu) {
    Matrix u = {host_colours(links)};
    const double complex *entry = host_at(links, p, mu);
    for (int i = 0; i < u.n; i++)
        for (int j = 0; j < u.n; j++)
            u.e[i][j] = *entry++;
    return u;
}

void host_set_link(HostField *links, Point p, int mu, Matrix u) {
    for (int k = 0; k < links->components; k++)
        host_at(links, p, mu)[k] = u.e[k / u.n][k % u.n];
}

bool host_is_open(const HostField *links) {
    const Matrix u = host_link(links, (Point){{0, 0, 0, -1}}, 3);
    return matrix_trace(matrix_product(u, matrix_dagger(u))) == 0;
}

bool is_on_boundary(const HostField *links, Point p) {
    return host_is_open(links) && (p.x[3] + 1 + links->size[3]) % links->size[3] <= 1;
}

HostField host_algebra(const HostField *links) {
    return host_create(links->size, 4, links->components / 2);
}

Matrix path_product(const HostField *links, Point p, const int *steps) {
    Matrix product = matrix_unit(host_colours(links));
    for (; *steps; steps++) {
        const int mu = abs(*steps) - 1;
        const Point next = moved(p, mu, *steps > 0 ? 1 : -1);
        product = matrix_product(product, *steps > 0 ? host_link(links, p, mu)
                                                     : matrix_dagger(host_link(links, next, mu)));
        p = next;
    }
    return product;
}

// Of a loop from p in the plane of the steps m and n, if it exists.
static double loop_weight(const HostField *links, Point p, int m, int n, double cg) {
    return abs(m) < 4 && abs(n) < 4 && is_on_boundary(links, p) ? cg / 2 : 1;
}

double reference_loop(const HostField *links, int length) {
    long double sum = 0, count = 0;
    for (int i = 0; i < 16 * links->volume; i++) {
        const int m = 1 + i % 4, n = 1 + i / 4 % 4;
        const Point p = host_point(links, i / 16);
        const int loops[2][7] = {{m, n, -m, -n}, {m, m, n, -m, -m, -n}};
        const int top = p.x[3] + (m == 4 ? length : n == 4);
        if (m == n || links->size[m - 1] == 1 || links->size[n - 1] == 1 ||
            (host_is_open(links) && top >= links->size[3]))
            continue;
        const double weight = loop_weight(links, p, m, n, 1);
        sum += weight * creal(matrix_trace(path_product(links, p, loops[length - 1])));
        count += weight;
    }
    return (double)(sum / (host_colours(links) * count));
}

// The weighted sum of all loops that begin with the link (p, m - 1).
static Matrix loops_through(const HostField *links, Point p, int m, const GaugeSettings *settings) {
    const double c1 = settings->c1;
    Matrix sum = {0};
    for (int n = -4; n <= 4; n++) {
        const int loops[4][7] = {
            {m, n, -m, -n}, {m, m, n, -m, -m, -n}, {m, n, -m, -m, -n, m}, {m, n, n, -m, -n, -n}};
        for (int i = 0; n != 0 && abs(n) != m && i < 4; i++)
            sum = matrix_sum(sum, (i ? c1 : 1 - 8 * c1) * loop_weight(links, p, m, n, settings->cG),
                             path_product(links, p, loops[i]));
    }
    return sum;
}

HostField reference_gauge_force(const HostField *links, const GaugeSettings *settings) {
    const double beta = settings->beta;
    HostField force = host_algebra(links);
    for (int link = 0; link < 4 * links->volume; link++) {
        const Point p = host_point(links, link / 4);
        const Matrix loops = loops_through(links, p, link % 4 + 1, settings);
        for (int a = 0; a < loops.n * loops.n - 1; a++)
            ((double *)host_at(&force, p, link % 4))[a] =
                beta / loops.n * creal(matrix_trace(matrix_product(generator(loops.n, a), loops)));
    }
    return force;
}

static Matrix stout_link(const HostField *links, Point p, int mu, double rho) {
    Matrix loops = {0};
    for (int nu = -4; nu <= 4; nu++)
        if (nu && abs(nu) != mu + 1)
            loops = matrix_sum(loops, rho / 2,
                               path_product(links, p, (int[]){nu, mu + 1, -nu, -mu - 1, 0}));
    Matrix x = matrix_sum(loops, -1, matrix_dagger(loops));
    x = matrix_sum(x, -matrix_trace(x) / x.n, matrix_unit(x.n));
    return matrix_product(matrix_exponential(x), host_link(links, p, mu));
}

HostField reference_stout(const HostField *links, const Stout *stout) {
    HostField now = host_like(links);
    memcpy(now.data, links->data, host_count(links) * sizeof *now.data);
    for (int step = 0; step < stout->steps; step++) {
        HostField next = host_like(links);
        for (int i = 0; i < 4 * links->volume; i++) {
            const Point p = host_point(links, i / 4);
            host_set_link(&next, p, i % 4, stout_link(&now, p, i % 4, stout->rho));
        }
        host_destroy(&now);
        now = next;
    }
    return now;
}
