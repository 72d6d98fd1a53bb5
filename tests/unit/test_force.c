// Each term of the action by itself.
#include <math.h>

#include "fixture.h"
#include "hmc/action.h"

static Action create_action(Fixture *fixture, SolverMethod method) {
    QuarkSettings quarks[] = {{"wilson", .kappa = 0.12, .flavours = 2}};
    const ActionSettings settings = {
        {.beta = 3.9, .c1 = -1.0 / 12},
        quarks,
        1,
        {BOUNDARY[0], BOUNDARY[1], BOUNDARY[2], BOUNDARY[3]},
        {method, .tolerance = 1e-14, .force_tolerance = 1e-12, .max_iterations = 5000}};
    fixture_smooth_links(fixture);
    return action_create(fixture->gauge, &settings);
}

static double refreshed(Fixture *fixture, Term *term) {
    double value = 0;
    assert_ok(fixture, term->methods->refresh(term, test_stream(7), &value, &fixture->error));
    return value;
}

static double action_at(Fixture *fixture, Term *term, const Field *direction, double distance) {
    gauge_drift(fixture->gauge, direction, distance);
    double value = 0;
    assert_ok(fixture, term->methods->action(term, &value, &fixture->error));
    gauge_drift(fixture->gauge, direction, -distance);
    return value;
}

static void check_force(Fixture *fixture, Term *term) {
    Field force = algebra_field(fixture->gauge), direction = field_like(&force);
    field_gaussian(&direction, test_stream(8), 1);
    refreshed(fixture, term);
    assert_ok(fixture, term->methods->force(term, &force, &fixture->error));
    // A random direction alone may be nearly orthogonal to the force, and leave no digits to
    // compare.
    field_add(&direction, 0.2 * sqrt(field_total_norm2(&direction) / field_total_norm2(&force)),
              &force);
    double complex dots[4];
    field_dot(&direction, &force, dots);
    const double h = 1e-3;
    const double near =
        action_at(fixture, term, &direction, h) - action_at(fixture, term, &direction, -h);
    const double far =
        action_at(fixture, term, &direction, 2 * h) - action_at(fixture, term, &direction, -2 * h);
    assert_close(-creal(dots[0] + dots[1] + dots[2] + dots[3]), (8 * near - far) / (12 * h), 1e-8);
    field_destroy(&force);
    field_destroy(&direction);
}

static void each_force_is_the_derivative_of_its_action(void **state) {
    for (SolverMethod method = METHOD_CG; method <= METHOD_BICGSTAB; method++) {
        Action action = create_action(*state, method);
        for (int i = 0; i < action.term_count; i++)
            check_force(*state, action.terms[i]);
        action_destroy(&action);
    }
}

static void a_refresh_gives_the_action_of_its_noise(void **state) {
    Fixture *fixture = *state;
    Action action = create_action(fixture, METHOD_AUTO);
    const double components = 6.0 * fixture->links.volume;
    for (int i = 1; i < action.term_count; i++) {
        Term *term = action.terms[i];
        const double of_noise = refreshed(fixture, term);
        double solved = 0;
        assert_ok(fixture, term->methods->action(term, &solved, &fixture->error));
        assert_close(solved, of_noise, 1e-10);
        assert_at_most(fabs(of_noise - components), 4 * sqrt(components));
    }
    action_destroy(&action);
}

Suite FORCE_TESTS = {
    TEST(each_force_is_the_derivative_of_its_action),
    TEST(a_refresh_gives_the_action_of_its_noise),
    {0},
};
