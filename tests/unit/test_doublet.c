// The non-degenerate twisted doublet.
#include <math.h>

#include "base/memory.h"
#include "fixture.h"

#define DOUBLET "q", .action = QUARK_DOUBLET, .kappa = 0.1, .mu = 0.7, .epsilon = -0.4

static const QuarkSettings QUARKS[] = {
    {DOUBLET}, {DOUBLET, .csw = 1.4}, {DOUBLET, .csw = 1.4, .clover = CLOVER_EXPONENTIAL}};

static void the_operator_matches_the_reference(void **state) {
    for (int i = 0; i < COUNT_OF(QUARKS); i++) {
        assert_at_most(dirac_deviation(*state, &QUARKS[i], 64, 1), 1e-13);
        assert_at_most(dirac_deviation(*state, &QUARKS[i], 32, 1), 1e-5);
        assert_at_most(dirac_deviation(*state, &QUARKS[i], 16, 1), 1e-3);
        assert_at_most(adjoint_deviation(*state, &QUARKS[i]), 1e-12);
    }
}

static void solves_reach_the_true_residual(void **state) {
    Rig *rig = *state;
    rig_smooth_links(rig);
    HostField source = random_host_field(rig, 1, quark_components(rig, QUARKS), 0);
    const SolverSettings solver = {.tolerance = 1e-12, .max_iterations = 5000};
    for (int i = 0; i < COUNT_OF(QUARKS); i++) {
        SolveReport report = {0};
        assert_at_most(reference_residuals(rig, &QUARKS[i], &source, &solver, &report).of[0],
                       1e-12);
        assert_int_equal(report.fallbacks, 0);
    }
    host_destroy(&source);
}

static void forces_are_derivatives(void **state) {
    QuarkSettings split = QUARKS[0];
    split.pole_splits = (double[]){4};
    split.pole_split_count = 1;
    check_terms(*state, split, (HmcSolver){0}, 3);
    check_terms(*state, QUARKS[1], (HmcSolver){0}, 3);
    check_terms(*state, QUARKS[2], (HmcSolver){0}, 3);
}

Suite DOUBLET_TESTS = {
    TEST(the_operator_matches_the_reference),
    TEST(solves_reach_the_true_residual),
    TEST(forces_are_derivatives),
    {0},
};
