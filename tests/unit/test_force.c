// Each term of the action by itself.
#include <math.h>

#include "fixture.h"

static void check_terms(Rig *rig, QuarkSettings quark, HmcSolver solver, int expected_terms) {
    Action action = rig_action(rig, &quark, 1, solver);
    assert_int_equal(action.term_count, expected_terms);
    const double components = 2.0 * rig->gauge->colours * rig->links.volume;
    for (int i = 0; i < action.term_count; i++) {
        assert_at_most(force_deviation(rig, &action, i), 1e-8);
        if (!action.terms[i]->methods->refresh)
            continue;
        assert_at_most(refresh_deviation(rig, &action, i), 1e-10);
        double value = 0;
        assert_ok(rig, action_of_term(&action, i, NULL, &value, &rig->error));
        assert_at_most(fabs(value - components), 4 * sqrt(components));
    }
    action_destroy(&action);
}

static void wilson_forces_are_derivatives(void **state) {
    for (SolverMethod method = METHOD_CG; method <= METHOD_BICGSTAB; method++)
        check_terms(*state, (QuarkSettings){"q", .kappa = 0.12, .flavours = 2},
                    (HmcSolver){.action = {method}}, 2);
}

static void twisted_forces_are_derivatives(void **state) {
    const QuarkSettings quark = {"q",           .kappa = 0.12,      .mu = -0.2,
                                 .flavours = 2, (double[]){0.8, 2}, 2};
    check_terms(*state, quark, (HmcSolver){0}, 4);
}

static void clover_and_rational_forces_are_derivatives(void **state) {
    const QuarkSettings quark = {"q", .kappa = 0.1, .csw = 1.3, .flavours = 3, (double[]){1.5}, 1};
    check_terms(*state, quark, (HmcSolver){0}, 5);
}

static void twisted_clover_forces_are_derivatives(void **state) {
    const QuarkSettings quark = {"q", .kappa = 0.1, .mu = 0.4, .csw = 1.3, .flavours = 4};
    check_terms(*state, quark, (HmcSolver){0}, 4);
}

Suite FORCE_TESTS = {
    TEST(wilson_forces_are_derivatives),
    TEST(twisted_forces_are_derivatives),
    TEST(clover_and_rational_forces_are_derivatives),
    TEST(twisted_clover_forces_are_derivatives),
    {0},
};
