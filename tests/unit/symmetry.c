#include "fixture.h"

Symmetry symmetry_create(const Rig *rig, const int shift[4]) {
    const int n = rig->gauge->colours;
    HostField angles = random_host_field(rig, 1, n * n / 2, 2000);
    Symmetry symmetry = {host_create(angles.size, 1, n * n),
                         {shift[0], shift[1], shift[2], shift[3]}};
    for (int site = 0; site < angles.volume; site++) {
        const Point p = host_point(&angles, site);
        host_set_link(&symmetry.rotation, p, 0,
                      matrix_exponential(algebra_matrix(n, (double *)host_at(&angles, p, 0))));
    }
    host_destroy(&angles);
    return symmetry;
}

static Point origin_of(const Symmetry *symmetry, Point p) {
    for (int mu = 0; mu < 4; mu++)
        p.x[mu] += symmetry->shift[mu];
    return p;
}

// g(p) m g(q)^+
static Matrix rotated(const Symmetry *symmetry, Point p, Matrix m, Point q) {
    return matrix_product(matrix_product(host_link(&symmetry->rotation, p, 0), m),
                          matrix_dagger(host_link(&symmetry->rotation, q, 0)));
}

HostField transformed_links(const Symmetry *symmetry, const HostField *links) {
    HostField result = host_like(links);
    for (int i = 0; i < 4 * links->volume; i++) {
        const Point p = host_point(links, i / 4);
        host_set_link(&result, p, i % 4,
                      rotated(symmetry, p, host_link(links, origin_of(symmetry, p), i % 4),
                              moved(p, i % 4, 1)));
    }
    return result;
}

HostField transformed_spinor(const Symmetry *symmetry, const HostField *psi) {
    HostField result = host_like(psi);
    for (int site = 0; site < psi->volume; site++) {
        const Point p = host_point(psi, site);
        const Matrix g = host_link(&symmetry->rotation, p, 0);
        const double complex *in = host_at(psi, origin_of(symmetry, p), 0);
        for (int k = 0; k < psi->components * psi->columns; k++)
            for (int c = 0; c < g.n; c++)
                host_at(&result, p, 0)[k] += g.e[k % g.n][c] * in[k - k % g.n + c];
    }
    return result;
}

HostField transformed_algebra(const Symmetry *symmetry, const HostField *algebra) {
    HostField result = host_like(algebra);
    const int n = host_colours(&symmetry->rotation);
    for (int i = 0; i < 4 * algebra->volume; i++) {
        const Point p = host_point(algebra, i / 4);
        const Matrix before =
            algebra_matrix(n, (double *)host_at(algebra, origin_of(symmetry, p), i % 4));
        const Matrix after = rotated(symmetry, p, before, p);
        for (int a = 0; a < n * n - 1; a++)
            ((double *)host_at(&result, p, i % 4))[a] =
                -2 * creal(matrix_trace(matrix_product(generator(n, a), after)));
    }
    return result;
}
