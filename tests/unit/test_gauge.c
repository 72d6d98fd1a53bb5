#include <math.h>

#include "fixture.h"
#include "gauge/action.h"

static const GaugeSettings WILSON = {.beta = 5.6}, IWASAKI = {.beta = 2.6, .c1 = -0.331};

static void loops_match_the_reference(void **state) {
    assert_at_most(loops_deviation(*state), 1e-15);
}

static void forces_match_the_reference(void **state) {
    assert_at_most(gauge_force_deviation(*state, &WILSON), 1e-13);
    assert_at_most(gauge_force_deviation(*state, &IWASAKI), 1e-13);
}

static void action_and_force_have_gauge_and_translation_symmetry(void **state) {
    Rig *rig = *state;
    const double action = gauge_action(rig->gauge, &IWASAKI);
    HostField force = applied_gauge_force(rig, &IWASAKI);
    Symmetry symmetry = symmetry_create(rig, (int[]){1, 2, 3, 5});
    rig_set_links(rig, transformed_links(&symmetry, &rig->links));
    assert_close(gauge_action(rig->gauge, &IWASAKI), action, 1e-13);
    assert_at_most(
        mismatch(applied_gauge_force(rig, &IWASAKI), transformed_algebra(&symmetry, &force)),
        1e-12);
    host_destroy(&force);
    host_destroy(&symmetry.rotation);
}

static void a_constant_abelian_field_has_its_known_action(void **state) {
    Rig *rig = *state;
    const double b = set_abelian_links(rig);
    const int rest = rig->gauge->colours - 1;
    const double plaquette = (rest * cos(b) + cos(rest * b)) / (rest + 1),
                 rectangle = (rest * cos(2 * b) + cos(2 * rest * b)) / (rest + 1);
    const Loops loops = gauge_loops(rig->gauge);
    assert_close(loops.plaquette, (5 + plaquette) / 6, 1e-13);
    assert_close(loops.rectangle, (5 + rectangle) / 6, 1e-13);
    const double per_site =
        (1 - 8 * IWASAKI.c1) * (1 - plaquette) + 2 * IWASAKI.c1 * (1 - rectangle);
    assert_close(gauge_action(rig->gauge, &IWASAKI), IWASAKI.beta * rig->links.volume * per_site,
                 1e-12);
}

static void drifts_multiply_by_the_exponential(void **state) {
    Rig *rig = *state;
    HostField momenta = random_host_field(rig, 4, rig->links.components / 2, 0);
    Field field = algebra_field(rig->gauge);
    scatter(&field, &momenta);
    const double steps[] = {1e-9, -0.3, 2.5};
    for (int k = 0; k < 3; k++) {
        gauge_drift(rig->gauge, &field, steps[k]);
        for (int i = 0; i < 4 * momenta.volume; i++) {
            const Point p = host_point(&momenta, i / 4);
            const Matrix x = matrix_sum(
                (Matrix){0}, steps[k],
                algebra_matrix(rig->gauge->colours, (double *)host_at(&momenta, p, i % 4)));
            host_set_link(&rig->links, p, i % 4,
                          matrix_product(matrix_exponential(x), host_link(&rig->links, p, i % 4)));
        }
        assert_at_most(mismatch(gathered(&rig->gauge->links), host_copy(&rig->links)), 1e-14);
    }
    field_destroy(&field);
    host_destroy(&momenta);
}

static void one_bad_link_is_seen_and_projected(void **state) {
    Rig *rig = *state;
    assert_at_most(gauge_distance_from_group(rig->gauge), 1e-14);
    HostField links = host_copy(&rig->links);
    const Point last = {{-1, -1, -1, -1}}; // it stays unitary, with a wrong determinant
    host_set_link(&links, last, 3,
                  matrix_sum((Matrix){0}, cexp(1e-3 * I), host_link(&links, last, 3)));
    rig_set_links(rig, links);
    assert_close(gauge_distance_from_group(rig->gauge), 2 * sin(rig->gauge->colours * 1e-3 / 2),
                 1e-9);
    gauge_project(rig->gauge);
    assert_at_most(gauge_distance_from_group(rig->gauge), 1e-14);
}

Suite GAUGE_TESTS = {
    TEST(loops_match_the_reference),
    TEST(forces_match_the_reference),
    TEST(action_and_force_have_gauge_and_translation_symmetry),
    TEST(a_constant_abelian_field_has_its_known_action),
    TEST(drifts_multiply_by_the_exponential),
    TEST(one_bad_link_is_seen_and_projected),
    {0},
};
