// Each term of the action by itself.
#include <math.h>

#include "fixture.h"

static void wilson_forces_are_derivatives(void **state) {
    for (SolverMethod method = METHOD_CG; method <= METHOD_BICGSTAB; method++)
        check_terms(*state, (QuarkSettings){"q", .kappa = 0.12, .flavours = 2},
                    (HmcSolver){.action = {method}}, 2);
}

static void twisted_forces_are_derivatives(void **state) {
    const QuarkSettings quark = {
        "q", .kappa = 0.12, .mu = -0.2, .flavours = 2, .hasenbusch = (double[]){0.8, 2}, 2};
    check_terms(*state, quark, (HmcSolver){0}, 4);
}

static void clover_and_rational_forces_are_derivatives(void **state) {
    const QuarkSettings quark = {
        "q", .kappa = 0.1, .csw = 1.3, .flavours = 3, .hasenbusch = (double[]){1.5}, 1};
    check_terms(*state, quark, (HmcSolver){0}, 5);
}

static void twisted_clover_forces_are_derivatives(void **state) {
    const QuarkSettings quark = {"q", .kappa = 0.1, .mu = 0.4, .csw = 1.3, .flavours = 4};
    check_terms(*state, quark, (HmcSolver){0}, 4);
}

// Without a twisted mass, the even sites need no term.
static void exponential_clover_forces_are_derivatives(void **state) {
    QuarkSettings quark = {"q", .kappa = 0.1, .csw = 2.5, .clover = CLOVER_EXPONENTIAL,
                           .flavours = 3};
    check_terms(*state, quark, (HmcSolver){0}, 3);
    quark.mu = 2;
    quark.flavours = 2;
    check_terms(*state, quark, (HmcSolver){0}, 3);
}

static void groups_of_poles_have_forces_and_heatbaths_of_their_own(void **state) {
    const QuarkSettings quark = {"q", .kappa = 0.12, .flavours = 1, .pole_splits = (double[]){2, 8},
                                 .pole_split_count = 2};
    check_terms(*state, quark, (HmcSolver){0}, 4);
}

// The rough forces leave their error to the first term, which must undo it.
static void split_poles_keep_the_action_exact(void **state) {
    Rig *rig = *state;
    QuarkSettings quark = {"q", .kappa = 0.12, .flavours = 1, .pole_splits = (double[]){2},
                           .pole_split_count = 1};
    Action action =
        rig_action(rig, &quark, 1, (HmcSolver){.rational_error = 1e-2, .weigh_poles = true});
    for (int term = 1; term <= 2; term++)
        assert_at_most(refresh_deviation(rig, &action, term), 1e-10);
    assert_at_most(1e-5, force_deviation(rig, &action, 1));
    assert_at_most(force_deviation(rig, &action, 2), 1e-8);
    action_destroy(&action);
}

static void an_action_is_far_more_exact_than_its_solve(void **state) {
    Rig *rig = *state;
    rig_smooth_links(rig);
    Dirac dirac = dirac_create(rig->hopping, &(QuarkSettings){.kappa = 0.12});
    const Operator m = dirac_schur(&dirac);
    Field b = dirac_field(&dirac, ODD, 1), x = field_like(&b), y = field_like(&b);
    field_gaussian(&b, test_stream(0), 1);
    const SolverSettings exact = {.tolerance = 1e-13, .max_iterations = 1000};
    assert_ok(rig, solve_system(&m, (LinearSystem){&x, &b, &exact, .y = &y}, &(SolveReport){0},
                                &rig->error));
    field_scale(&y, 1 + 1e-4);
    assert_close(1 - operator_inverse_form(&m, &b, &y) / field_total_norm2(&x), 1e-8, 1e-3);
    field_destroy(&b);
    field_destroy(&x);
    field_destroy(&y);
    dirac_destroy(&dirac);
}

Suite FORCE_TESTS = {
    TEST(wilson_forces_are_derivatives),
    TEST(twisted_forces_are_derivatives),
    TEST(clover_and_rational_forces_are_derivatives),
    TEST(twisted_clover_forces_are_derivatives),
    TEST(exponential_clover_forces_are_derivatives),
    TEST(groups_of_poles_have_forces_and_heatbaths_of_their_own),
    TEST(split_poles_keep_the_action_exact),
    TEST(an_action_is_far_more_exact_than_its_solve),
    {0},
};
