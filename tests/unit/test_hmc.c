#include <math.h>

#include "fixture.h"
#include "hmc/trajectory.h"

static Action create_action(Fixture *fixture) {
    QuarkSettings quark = {"light", .kappa = 0.11, .flavours = 2};
    const ActionSettings settings = {
        {.beta = 3.9, .c1 = -1.0 / 12},
        &quark,
        1,
        {BOUNDARY[0], BOUNDARY[1], BOUNDARY[2], BOUNDARY[3]},
        {.tolerance = 1e-12, .force_tolerance = 1e-12, .max_iterations = 5000}};
    fixture_smooth_links(fixture);
    return action_create(fixture->gauge, &settings);
}

// The quarks outside, and the gauge term inside.
static Integrator nested(SchemeName outer, int steps, SchemeName inner, double length) {
    return (Integrator){
        length, {{outer, steps}, {inner, 2}}, .level_count = 2, .level_of_term = {1, 0}};
}

static void trajectories_are_reversible(void **state) {
    Fixture *fixture = *state;
    Action action = create_action(fixture);
    Field start = algebra_field(fixture->gauge), momenta = field_like(&start),
          back = field_like(&start);
    field_gaussian(&start, test_stream(0), 1);
    double value = 0;
    assert_ok(fixture, action.terms[1]->methods->refresh(action.terms[1], test_stream(1), &value,
                                                         &fixture->error));
    for (int outer = 0; SCHEME_NAMES[outer]; outer++) {
        const Integrator integrator = nested((SchemeName)outer, 3, (SchemeName)!outer, 1);
        field_copy(&momenta, &start);
        assert_ok(fixture, integrate(&integrator, &action, &momenta, &fixture->error));
        assert_at_most(0.1, mismatch(gathered(&fixture->gauge->links), host_copy(&fixture->links)));
        assert_at_most(gauge_distance_from_group(fixture->gauge), 1e-12);
        field_combine(&back, all_columns(-1), &momenta, all_columns(0));
        assert_ok(fixture, integrate(&integrator, &action, &back, &fixture->error));
        assert_at_most(mismatch(gathered(&fixture->gauge->links), host_copy(&fixture->links)),
                       1e-10);
        field_add(&back, 1, &start);
        assert_at_most(sqrt(field_total_norm2(&back) / field_total_norm2(&start)), 1e-10);
    }
    field_destroy(&start);
    field_destroy(&momenta);
    field_destroy(&back);
    action_destroy(&action);
}

static Trajectory run_from_start(Fixture *fixture, const Action *action, Integrator integrator,
                                 int number) {
    fixture_smooth_links(fixture);
    Trajectory trajectory;
    const RandomStream stream = {.seed = 5, .trajectory = (Word)number};
    assert_ok(fixture,
              trajectory_run(action, &integrator, stream, false, &trajectory, &fixture->error));
    return trajectory;
}

static double rms_dH(Fixture *fixture, const Action *action, Integrator integrator) {
    double sum = 0;
    for (int number = 1; number <= 2; number++)
        sum += pow(run_from_start(fixture, action, integrator, number).dH, 2) / 2;
    return sqrt(sum);
}

static void dH_falls_with_the_order_of_each_scheme(void **state) {
    Fixture *fixture = *state;
    Action action = create_action(fixture);
    double fine[2];
    for (SchemeName scheme = SCHEME_LEAPFROG; scheme <= SCHEME_OMF2; scheme++) {
        const double coarse = rms_dH(fixture, &action, nested(scheme, 3, scheme, 0.3));
        fine[scheme] = rms_dH(fixture, &action, nested(scheme, 6, scheme, 0.3));
        assert_close(coarse / fine[scheme], 4, 0.2);
    }
    assert_at_most(fine[SCHEME_OMF2], fine[SCHEME_LEAPFROG] / 8);
    action_destroy(&action);
}

static void adjacent_kicks_share_a_force(void **state) {
    Fixture *fixture = *state;
    Action action = create_action(fixture);
    run_from_start(fixture, &action, nested(SCHEME_OMF2, 3, SCHEME_LEAPFROG, 0.1), 1);
    assert_int_equal(action.terms[1]->usage.forces, 2 * 3 + 1);
    assert_int_equal(action.terms[0]->usage.forces, 2 * 3 * 2 + 1);
    action_destroy(&action);
}

static void a_rejection_restores_links_and_operator(void **state) {
    Fixture *fixture = *state;
    Action action = create_action(fixture);
    const Trajectory trajectory =
        run_from_start(fixture, &action, nested(SCHEME_LEAPFROG, 1, SCHEME_LEAPFROG, 3), 1);
    assert_false(trajectory.accepted);
    assert_at_most(mismatch(gathered(&fixture->gauge->links), host_copy(&fixture->links)), 0);
    Term *term = action.terms[1];
    double after_rejection = 0, fresh = 0;
    assert_ok(fixture, term->methods->action(term, &after_rejection, &fixture->error));
    fixture_smooth_links(fixture);
    assert_ok(fixture, term->methods->action(term, &fresh, &fixture->error));
    assert_close(after_rejection, fresh, 0);
    action_destroy(&action);
}

Suite HMC_TESTS = {
    TEST(trajectories_are_reversible),
    TEST(dH_falls_with_the_order_of_each_scheme),
    TEST(adjacent_kicks_share_a_force),
    TEST(a_rejection_restores_links_and_operator),
    {0},
};
