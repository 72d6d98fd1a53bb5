#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "selftest/reference.h"

Matrix matrix_unit(void) {
    return (Matrix){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
}

Matrix matrix_product(Matrix a, Matrix b) {
    Matrix c = {0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 3; k++)
                c.e[i][j] += a.e[i][k] * b.e[k][j];
    return c;
}

Matrix matrix_dagger(Matrix a) {
    Matrix c;
    for (int k = 0; k < 9; k++)
        c.e[k / 3][k % 3] = conj(a.e[k % 3][k / 3]);
    return c;
}

Matrix matrix_sum(Matrix a, double complex factor, Matrix b) {
    for (int k = 0; k < 9; k++)
        a.e[k / 3][k % 3] += factor * b.e[k / 3][k % 3];
    return a;
}

Matrix matrix_exponential(Matrix a) {
    Matrix sum = matrix_unit();
    for (int n = 40; n > 0; n--)
        sum = matrix_sum(matrix_unit(), 1.0 / n, matrix_product(a, sum));
    return sum;
}

double complex matrix_trace(Matrix a) {
    return a.e[0][0] + a.e[1][1] + a.e[2][2];
}

Matrix algebra_matrix(const double *coefficients) {
    const double third = 1 / sqrt(3);
    const Matrix gell_mann[8] = {
        {{{0, 1, 0}, {1, 0, 0}, {0, 0, 0}}},  {{{0, -I, 0}, {I, 0, 0}, {0, 0, 0}}},
        {{{0, 0, 1}, {0, 0, 0}, {1, 0, 0}}},  {{{0, 0, -I}, {0, 0, 0}, {I, 0, 0}}},
        {{{0, 0, 0}, {0, 0, 1}, {0, 1, 0}}},  {{{0, 0, 0}, {0, 0, -I}, {0, I, 0}}},
        {{{1, 0, 0}, {0, -1, 0}, {0, 0, 0}}}, {{{third, 0, 0}, {0, third, 0}, {0, 0, -2 * third}}},
    };
    Matrix sum = {0};
    for (int a = 0; a < 8; a++)
        sum = matrix_sum(sum, I * coefficients[a] / 2, gell_mann[a]);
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

Matrix *host_link(const HostField *links, Point p, int mu) {
    return (Matrix *)host_at(links, p, mu);
}

Matrix path_product(const HostField *links, Point p, const int *steps) {
    Matrix product = matrix_unit();
    for (; *steps; steps++) {
        const int mu = abs(*steps) - 1;
        const Point next = moved(p, mu, *steps > 0 ? 1 : -1);
        product = matrix_product(product, *steps > 0 ? *host_link(links, p, mu)
                                                     : matrix_dagger(*host_link(links, next, mu)));
        p = next;
    }
    return product;
}

double reference_loop(const HostField *links, int length) {
    long double sum = 0;
    for (int site = 0; site < links->volume; site++) {
        for (int m = 1; m <= 4; m++) {
            for (int n = 1; n <= 4; n++) {
                const int loops[2][7] = {{m, n, -m, -n}, {m, m, n, -m, -m, -n}};
                if (m != n)
                    sum += creal(matrix_trace(
                        path_product(links, host_point(links, site), loops[length - 1])));
            }
        }
    }
    return (double)(sum / (36 * links->volume));
}

// The weighted sum of all loops that begin with the link (p, m - 1).
static Matrix loops_through(const HostField *links, Point p, int m, double c1) {
    Matrix sum = {0};
    for (int n = -4; n <= 4; n++) {
        const int loops[4][7] = {
            {m, n, -m, -n}, {m, m, n, -m, -m, -n}, {m, n, -m, -m, -n, m}, {m, n, n, -m, -n, -n}};
        for (int i = 0; n != 0 && abs(n) != m && i < 4; i++)
            sum = matrix_sum(sum, i ? c1 : 1 - 8 * c1, path_product(links, p, loops[i]));
    }
    return sum;
}

HostField reference_gauge_force(const HostField *links, double beta, double c1) {
    HostField force = host_create(links->size, 4, 4);
    for (int link = 0; link < 4 * links->volume; link++) {
        const Point p = host_point(links, link / 4);
        const Matrix loops = loops_through(links, p, link % 4 + 1, c1);
        for (int a = 0; a < 8; a++) {
            double unit[8] = {0};
            unit[a] = 1;
            ((double *)host_at(&force, p, link % 4))[a] =
                beta / 3 * creal(matrix_trace(matrix_product(algebra_matrix(unit), loops)));
        }
    }
    return force;
}
