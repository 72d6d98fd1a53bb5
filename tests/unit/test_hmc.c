#include <math.h>

#include "fixture.h"

static Action create_action(Rig *rig) {
    return rig_action(rig, &(QuarkSettings){"light", .kappa = 0.11, .flavours = 2}, 1,
                      (HmcSolver){0});
}

// The quarks outside, and the gauge term inside.
static Integrator nested(SchemeName outer, int steps, SchemeName inner, double length) {
    return (Integrator){
        length, {{outer, steps}, {inner, 2}}, .level_count = 2, .level_of_term = {1, 0}};
}

static void trajectories_are_reversible(void **state) {
    Rig *rig = *state;
    Action action = create_action(rig);
    Field start = algebra_field(rig->gauge), momenta = field_like(&start),
          back = field_like(&start);
    algebra_gaussian(rig->gauge, &start, test_stream(0));
    double value = 0;
    assert_ok(rig, action.terms[1]->methods->refresh(action.terms[1], test_stream(1), &value,
                                                     &rig->error));
    for (int outer = 0; SCHEME_NAMES[outer]; outer++) {
        const Integrator integrator =
            nested((SchemeName)outer, 2, (SchemeName)((outer + 1) % 4), 0.6);
        field_copy(&momenta, &start);
        assert_ok(rig, integrate(&integrator, &action, &momenta, &rig->error));
        assert_at_most(0.1, mismatch(gathered(&rig->gauge->links), host_copy(&rig->links)));
        assert_at_most(gauge_distance_from_group(rig->gauge), 1e-12);
        field_axpby(&back, all_columns(-1), &momenta, all_columns(0));
        assert_ok(rig, integrate(&integrator, &action, &back, &rig->error));
        assert_at_most(mismatch(gathered(&rig->gauge->links), host_copy(&rig->links)), 1e-10);
        field_axpy(&back, 1, &start);
        assert_at_most(sqrt(field_total_norm2(&back) / field_total_norm2(&start)), 1e-10);
    }
    field_destroy(&start);
    field_destroy(&momenta);
    field_destroy(&back);
    action_destroy(&action);
}

static Trajectory run_from_start(Rig *rig, const Action *action, Integrator integrator,
                                 int number) {
    rig_smooth_links(rig);
    Trajectory trajectory;
    const RandomStream stream = {.seed = 5, .trajectory = (Word)number};
    assert_ok(rig, trajectory_run(action, &integrator, (TrajectoryTask){stream}, &trajectory,
                                  &rig->error));
    return trajectory;
}

static double rms_dH(Rig *rig, const Action *action, Integrator integrator) {
    double sum = 0;
    for (int number = 1; number <= 2; number++)
        sum += pow(run_from_start(rig, action, integrator, number).dH, 2) / 2;
    return sqrt(sum);
}

static void dH_falls_with_the_order_of_each_scheme(void **state) {
    Rig *rig = *state;
    Action action = create_action(rig);
    static const int FALLS[] = {4, 4, 16, 16};
    double fine[4];
    for (SchemeName scheme = SCHEME_LEAPFROG; scheme <= SCHEME_FORCE_GRADIENT; scheme++) {
        const double coarse = rms_dH(rig, &action, nested(scheme, 2, scheme, 0.2));
        fine[scheme] = rms_dH(rig, &action, nested(scheme, 4, scheme, 0.2));
        assert_close(coarse / fine[scheme], FALLS[scheme], 0.2);
    }
    assert_at_most(fine[SCHEME_OMF2], fine[SCHEME_LEAPFROG] / 8);
    action_destroy(&action);
}

static void adjacent_kicks_share_a_force(void **state) {
    Rig *rig = *state;
    Action action = create_action(rig);
    run_from_start(rig, &action, nested(SCHEME_OMF2, 3, SCHEME_LEAPFROG, 0.1), 1);
    assert_int_equal(action.terms[1]->usage.forces, 2 * 3 + 1);
    assert_int_equal(action.terms[0]->usage.forces, 2 * 3 * 2 + 1);
    action_destroy(&action);
}

static void a_rejection_restores_links_and_operator(void **state) {
    Rig *rig = *state;
    Action action = create_action(rig);
    const Trajectory trajectory =
        run_from_start(rig, &action, nested(SCHEME_LEAPFROG, 1, SCHEME_LEAPFROG, 3), 1);
    assert_false(trajectory.accepted);
    assert_at_most(mismatch(gathered(&rig->gauge->links), host_copy(&rig->links)), 0);
    Term *term = action.terms[1];
    double after_rejection = 0, fresh = 0;
    assert_ok(rig, term->methods->action(term, &after_rejection, &rig->error));
    rig_smooth_links(rig);
    assert_ok(rig, term->methods->action(term, &fresh, &rig->error));
    assert_close(after_rejection, fresh, 0);
    action_destroy(&action);
}

static Violations violations_of(Rig *rig, const Action *action, Integrator integrator) {
    Violations violations = {INFINITY};
    const TrajectoryTask task = {test_stream(3), .violations = &violations};
    rig_smooth_links(rig);
    assert_ok(rig, trajectory_run(action, &integrator, task, &(Trajectory){0}, &rig->error));
    return violations;
}

static void finer_inner_steps_lower_only_the_inner_share_of_dH(void **state) {
    Rig *rig = *state;
    Action action = create_action(rig);
    Integrator integrator = nested(SCHEME_LEAPFROG, 3, SCHEME_LEAPFROG, 0.15);
    const Violations coarse = violations_of(rig, &action, integrator);
    integrator.levels[1].steps *= 2;
    const Violations fine = violations_of(rig, &action, integrator);
    assert_close(coarse.terms[0].deviation / fine.terms[0].deviation, 4, 0.2);
    assert_close(coarse.terms[1].deviation, fine.terms[1].deviation, 0.05);
    assert_close(coarse.terms[1].step_cost, fine.terms[1].step_cost, 0.05);
    action_destroy(&action);
}

static void each_generator_has_the_kinetic_energy_one_half(void **state) {
    Rig *rig = *state;
    const int colours = rig->gauge->colours;
    const double generators = 4.0 * rig->links.volume * (colours * colours - 1);
    Field momenta = algebra_field(rig->gauge);
    algebra_gaussian(rig->gauge, &momenta, test_stream(0));
    assert_at_most(fabs(field_total_norm2(&momenta) - generators), 4 * sqrt(2 * generators));
    gauge_set_unit(rig->gauge);
    const double step = 1e-6;
    gauge_drift(rig->gauge, &momenta, step);
    Gauge *unit = gauge_create(rig->domain, colours);
    gauge_set_unit(unit);
    field_axpy(&unit->links, -1, &rig->gauge->links); // step P, and tr P P^+ = p_a^2 / 2
    assert_close(field_total_norm2(&unit->links), step * step * field_total_norm2(&momenta) / 2,
                 1e-9);
    gauge_destroy(unit);
    field_destroy(&momenta);
}

Suite HMC_TESTS = {
    TEST(each_generator_has_the_kinetic_energy_one_half),
    TEST(trajectories_are_reversible),
    TEST(dH_falls_with_the_order_of_each_scheme),
    TEST(adjacent_kicks_share_a_force),
    TEST(a_rejection_restores_links_and_operator),
    TEST(finer_inner_steps_lower_only_the_inner_share_of_dH),
    {0},
};
