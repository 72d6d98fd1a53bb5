// Dense matrices, so only for a tiny lattice.
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "fixture.h"

static double complex log_determinant_of_reference(const ReferenceDirac *dirac) {
    HostField unit = host_create(dirac->links->size, 1, 12);
    const int n = host_count(&unit);
    double complex *matrix = allocate((size_t)n * n, sizeof *matrix);
    for (int i = 0; i < n; i++) {
        unit.data[i] = 1;
        HostField image = reference_dirac(dirac, &unit);
        memcpy(matrix + (size_t)i * n, image.data, n * sizeof *matrix);
        host_destroy(&image);
        unit.data[i] = 0;
    }
    const double complex result = dense_log_determinant(matrix, n);
    free(matrix);
    host_destroy(&unit);
    return result;
}

static double complex log_determinant_on_odd_sites(const Fixture *fixture, const Operator *m) {
    HostField unit = host_create(fixture->links.size, 1, 12);
    const int all = host_count(&unit);
    double complex *matrix = allocate((size_t)all * all / 4, sizeof *matrix), *next = matrix;
    Field in = spinor_field(fixture->gauge, ODD, 1), out = field_like(&in);
    for (int i = 0; i < all; i++) {
        if (site_parity(host_point(&unit, i / 12).x) == EVEN)
            continue;
        unit.data[i] = 1;
        scatter(&in, &unit);
        unit.data[i] = 0;
        operator_apply(m, &out, &in, PLAIN);
        HostField image = gathered(&out);
        for (int j = 0; j < all; j++)
            if (site_parity(host_point(&unit, j / 12).x) == ODD)
                *next++ = image.data[j];
        host_destroy(&image);
    }
    const double complex result = dense_log_determinant(matrix, all / 2);
    free(matrix);
    field_destroy(&in);
    field_destroy(&out);
    host_destroy(&unit);
    return result;
}

static void the_schur_complement_keeps_the_determinant(void **state) {
    Fixture *fixture = *state;
    const QuarkSettings quark = {.kappa = 0.2};
    const Dirac dirac = dirac_of(fixture->hopping, &quark);
    const Operator m = dirac_schur(&dirac);
    const ReferenceDirac reference = {&fixture->links, BOUNDARY, quark};
    assert_close(cexp(log_determinant_on_odd_sites(fixture, &m)),
                 cexp(log_determinant_of_reference(&reference)), 1e-10);
}

Suite DETERMINANT_TESTS = {TEST(the_schur_complement_keeps_the_determinant), {0}};
