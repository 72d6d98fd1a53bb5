// Gauge actions that are written as paths.
#include <math.h>

#include "base/memory.h"
#include "fixture.h"
#include "gauge/heatbath.h"

#define PLAQUETTE(factor) PATH(factor, 1, 2, -1, -2)
#define RECTANGLE(factor) PATH(factor, 1, 1, 2, -1, -1, -2)
#define CHAIR(factor) PATH(factor, 1, 2, -1, 3, -2, -3)
#define PARALLELOGRAM(factor) PATH(factor, 1, 2, 3, -1, -2, -3)
#define TWICE_AROUND(factor) PATH(factor, 1, 2, -1, -2, 1, 2, -1, -2)

// The first is not in its usual form.
static const PathSettings SYMANZIK[] = {PATH(5.0 / 3, -4, 2, 4, -2), RECTANGLE(-1.0 / 12)};
static const PathSettings SIX_LINKS[] = {PLAQUETTE(1.5), RECTANGLE(-0.1), CHAIR(0.04),
                                         PARALLELOGRAM(-0.07)};
static const PathSettings EXOTIC[] = {TWICE_AROUND(0.3), PATH(0.2, 1, 2, 3, 4, -1, -2, -3, -4)};

#define ACTION_OF(list, coupling) \
    ((GaugeSettings){.beta = (coupling), .paths = {list, COUNT_OF(list)}})

static void loops_have_their_known_numbers_of_images(void **state) {
    (void)state;
    const int known[] = {6, 12, 48, 16};
    Path images[MAX_IMAGES];
    for (int i = 0; i < COUNT_OF(known); i++)
        assert_int_equal(path_images(path_at(ACTION_OF(SIX_LINKS, 1).paths, i), 4, images),
                         known[i]);
    assert_int_equal(path_images(path_at(ACTION_OF(EXOTIC, 1).paths, 0), 4, images), 6);
    const Reach reach = paths_reach(ACTION_OF(SIX_LINKS, 1).paths);
    assert_true(reach.depth == 2 && reach.axes == 3);
}

static void symanzik_as_paths_is_the_built_in_action(void **state) {
    Rig *rig = *state;
    const GaugeSettings built_in = {.beta = 3.9, .c1 = -1.0 / 12},
                        as_paths = ACTION_OF(SYMANZIK, 3.9);
    assert_close(gauge_action(rig->gauge, &as_paths), gauge_action(rig->gauge, &built_in), 1e-12);
    assert_at_most(
        mismatch(applied_gauge_force(rig, &as_paths), applied_gauge_force(rig, &built_in)), 1e-12);
}

static void check_force(Rig *rig, GaugeSettings settings) {
    rig_smooth_links(rig);
    Action action = action_create(rig->gauge, &(ActionSettings){settings});
    assert_at_most(force_deviation(rig, &action, 0), 1e-8);
    action_destroy(&action);
}

static void forces_of_paths_are_derivatives(void **state) {
    check_force(*state, ACTION_OF(SIX_LINKS, 3));
    check_force(*state, ACTION_OF(EXOTIC, 3));
}

static void six_link_loops_have_gauge_and_translation_symmetry(void **state) {
    Rig *rig = *state;
    const GaugeSettings settings = ACTION_OF(SIX_LINKS, 3);
    const double action = gauge_action(rig->gauge, &settings);
    HostField force = applied_gauge_force(rig, &settings);
    Symmetry symmetry = symmetry_create(rig, (int[]){1, 2, 3, 5});
    rig_set_links(rig, transformed_links(&symmetry, &rig->links));
    assert_close(gauge_action(rig->gauge, &settings), action, 1e-13);
    assert_at_most(
        mismatch(applied_gauge_force(rig, &settings), transformed_algebra(&symmetry, &force)),
        1e-12);
    host_destroy(&force);
    host_destroy(&symmetry.rotation);
}

// Two links of one loop in one class would change the action.
static void the_heatbath_keeps_the_links_of_a_loop_apart(void **state) {
    Rig *rig = *state;
    const GaugeSettings settings = ACTION_OF(SIX_LINKS, 3);
    rig_smooth_links(rig);
    assert_at_most(overrelaxation_deviation(rig, &settings), 1e-13);
    assert_at_most(0.1, mismatch(gathered(&rig->gauge->links), host_copy(&rig->links)));
    assert_true(loops_repeat_a_link(&ACTION_OF(EXOTIC, 1), NULL));
    assert_true(loops_repeat_a_link(&settings, (int[]){4, 2, 4, 4}));
    assert_false(loops_repeat_a_link(&settings, (int[]){4, 6, 10, 4}));
}

static void the_heatbath_of_paths_has_the_right_temperature(void **state) {
    Rig *rig = *state;
    const double beta = 0.4 * pow(rig->gauge->colours, 2);
    assert_close(schwinger_dyson_ratio(rig, ACTION_OF(SIX_LINKS, beta), 10), 1, 0.025);
}

Suite PATH_TESTS = {
    TEST(loops_have_their_known_numbers_of_images),
    TEST(symanzik_as_paths_is_the_built_in_action),
    TEST(forces_of_paths_are_derivatives),
    TEST(six_link_loops_have_gauge_and_translation_symmetry),
    TEST(the_heatbath_keeps_the_links_of_a_loop_apart),
    TEST(the_heatbath_of_paths_has_the_right_temperature),
    {0},
};
