// The site term: twisted mass and clover.
#include <math.h>

#include "base/memory.h"
#include "fixture.h"
#include "gauge/strength.h"

static const QuarkSettings QUARKS[] = {{.kappa = 0.11, .mu = 0.3},
                                       {.kappa = 0.1, .csw = 1.4},
                                       {.kappa = 0.1, .mu = -0.3, .csw = 1.4},
                                       {.kappa = 0.1, .csw = 2.5, .clover = CLOVER_EXPONENTIAL}};

static void the_operators_match_the_reference(void **state) {
    for (int i = 0; i < COUNT_OF(QUARKS); i++) {
        assert_at_most(dirac_deviation(*state, &QUARKS[i], 64, 1), 1e-13);
        assert_at_most(dirac_deviation(*state, &QUARKS[i], 32, 1), 1e-5);
        assert_at_most(adjoint_deviation(*state, &QUARKS[i]), 1e-12);
    }
}

static void the_site_term_times_its_inverse_is_one(void **state) {
    Rig *rig = *state;
    Field psi = spinor_field(rig->gauge, EVEN, 1), image = field_like(&psi),
          back = field_like(&psi);
    field_gaussian(&psi, test_stream(0), 1);
    for (int i = 1; i < COUNT_OF(QUARKS); i++) {
        const double twist = 2 * QUARKS[i].kappa * QUARKS[i].mu;
        Clover *clover = clover_create(rig->gauge, NULL,
                                       (CloverForm){QUARKS[i].kappa * QUARKS[i].csw, twist,
                                                    .is_exponential = QUARKS[i].clover});
        site_matrix_apply((SiteMatrix){0, twist, clover_blocks(clover, 64, EVEN)},
                          rig->gauge->colours, &image, &psi);
        site_matrix_apply((SiteMatrix){.blocks = clover_even_inverse(clover, 64)},
                          rig->gauge->colours, &back, &image);
        assert_at_most(mismatch(gathered(&back), gathered(&psi)), 1e-12);
        clover_destroy(clover);
    }
    field_destroy(&psi);
    field_destroy(&image);
    field_destroy(&back);
}

static void the_exponential_has_the_determinant_one(void **state) {
    Rig *rig = *state;
    const QuarkSettings strongest = {.kappa = 0.1, .csw = 10, .clover = CLOVER_EXPONENTIAL};
    assert_at_most(dirac_deviation(rig, &strongest, 64, 1), 1e-13);
    Clover *clover = clover_create(rig->gauge, NULL, (CloverForm){0.3, .is_exponential = true});
    assert_at_most(fabs(clover_even_determinant(clover).log_size), 1e-14 * rig->links.volume);
    clover_destroy(clover);
}

static void a_constant_abelian_field_has_its_known_strength(void **state) {
    Rig *rig = *state;
    const double b = set_abelian_links(rig);
    Field strength = plane_field(rig->gauge);
    gauge_field_strength(rig->gauge, &strength);
    HostField expected = host_create(rig->links.size, 6, rig->links.components),
              found = gathered(&strength);
    Matrix f = {rig->gauge->colours}; // F_zx = -F_xz
    for (int c = 0; c < f.n; c++)
        f.e[c][c] = -I * sin(b * (c + 1 < f.n ? 1 : 1 - f.n));
    for (int site = 0; site < expected.volume; site++)
        host_set_link(&expected, host_point(&expected, site), 1, f);
    for (int i = 0; i < host_count(&found); i++)
        assert_at_most(cabs(found.data[i] - expected.data[i]), 1e-14);
    host_destroy(&found);
    host_destroy(&expected);
    field_destroy(&strength);
}

static void solves_reach_the_true_residual(void **state) {
    Rig *rig = *state;
    rig_smooth_links(rig);
    HostField source = random_spinor(rig, 1, 0);
    const SolverSettings solver = {.tolerance = 1e-12, .max_iterations = 5000};
    for (int i = 0; i < COUNT_OF(QUARKS); i++) {
        SolveReport report = {0};
        assert_at_most(reference_residuals(rig, &QUARKS[i], &source, &solver, &report).of[0],
                       1e-12);
        assert_int_equal(report.fallbacks, 0);
    }
    host_destroy(&source);
}

Suite CLOVER_TESTS = {
    TEST(the_operators_match_the_reference),
    TEST(the_site_term_times_its_inverse_is_one),
    TEST(a_constant_abelian_field_has_its_known_strength),
    TEST(the_exponential_has_the_determinant_one),
    TEST(solves_reach_the_true_residual),
    {0},
};
