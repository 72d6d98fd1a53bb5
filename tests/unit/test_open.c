// For a lattice that is open in time.
#include <math.h>

#include "base/memory.h"
#include "fixture.h"
#include "gauge/heatbath.h"

static const PathSettings LOOPS[] = {PATH(1 + 8 * 0.331, 1, 2, -1, -2),
                                     PATH(-0.331, 1, 1, 2, -1, -1, -2)};
static const GaugeSettings ACTIONS[] = {
    {.beta = 2.6, .cG = 1.3},
    {.beta = 2.6, .c1 = -0.331, .cG = 0.7},
    {.beta = 2.6, .c1 = -0.331, .cG = 0.7, .paths = {LOOPS, COUNT_OF(LOOPS)}}};

static const QuarkSettings QUARKS[] = {
    {"q", .kappa = 0.11, .cF = 1.5, .flavours = 2, .regulator = 0.8},
    {"q", .kappa = 0.1, .mu = 0.3, .csw = 1.4, .cF = 0.6, .flavours = 2},
    {"q", .kappa = 0.1, .csw = 2, .cF = 1.5, .clover = CLOVER_EXPONENTIAL, .flavours = 3},
};

static void gauge_actions_match_the_reference(void **state) {
    Rig *rig = *state;
    assert_true(host_is_open(&rig->links));
    assert_at_most(loops_deviation(rig), 1e-14);
    assert_close(gauge_action(rig->gauge, &ACTIONS[2]), gauge_action(rig->gauge, &ACTIONS[1]),
                 1e-13);
    for (int i = 0; i < COUNT_OF(ACTIONS); i++) {
        rig_random_links(rig);
        assert_at_most(gauge_force_deviation(rig, &ACTIONS[i]), 1e-13);
        assert_at_most(overrelaxation_deviation(rig, &ACTIONS[i]), 1e-13);
    }
}

static void operators_match_the_reference(void **state) {
    assert_at_most(hopping_force_deviation(*state), 1e-13);
    for (int i = 0; i < COUNT_OF(QUARKS); i++) {
        assert_at_most(dirac_deviation(*state, &QUARKS[i], 64, 1), 1e-13);
        assert_at_most(dirac_deviation(*state, &QUARKS[i], 16, 1), 1e-3);
        assert_at_most(adjoint_deviation(*state, &QUARKS[i]), 1e-12);
    }
}

static void forces_are_derivatives(void **state) {
    for (int i = 0; i < COUNT_OF(QUARKS); i++)
        check_terms(*state, QUARKS[i], (HmcSolver){0}, 3);
}

static double rms_dH(Rig *rig, const Action *action, int steps) {
    const Integrator integrator = {0.2, {{SCHEME_OMF2, steps}}, 1};
    double sum = 0;
    for (int number = 1; number <= 2; number++) {
        rig_smooth_links(rig);
        Trajectory trajectory;
        const TrajectoryTask task = {{.seed = 5, .trajectory = (Word)number}, .thermalising = true};
        assert_ok(rig, trajectory_run(action, &integrator, task, &trajectory, &rig->error));
        assert_at_most(gauge_distance_from_group(rig->gauge), 1e-12);
        sum += pow(trajectory.dH, 2) / 2;
    }
    return sqrt(sum);
}

static void trajectories_are_reversible_and_of_second_order(void **state) {
    Rig *rig = *state;
    QuarkSettings quark = QUARKS[2];
    Action action = rig_action(rig, &quark, 1, (HmcSolver){0});
    assert_at_most(reversibility_deviation(rig, &action, &(Integrator){0.4, {{SCHEME_OMF2, 3}}, 1}),
                   1e-10);
    assert_close(rms_dH(rig, &action, 3) / rms_dH(rig, &action, 6), 4, 0.2);
    action_destroy(&action);
}

Suite OPEN_TESTS = {
    TEST(gauge_actions_match_the_reference),
    TEST(operators_match_the_reference),
    TEST(forces_are_derivatives),
    TEST(trajectories_are_reversible_and_of_second_order),
    {0},
};
