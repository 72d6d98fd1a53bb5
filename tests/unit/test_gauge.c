#include <math.h>

#include "fixture.h"
#include "gauge/action.h"

static const GaugeSettings WILSON = {.beta = 5.6}, IWASAKI = {.beta = 2.6, .c1 = -0.331};

static HostField force_of(Fixture *fixture, const GaugeSettings *settings) {
    Field force = algebra_field(fixture->gauge);
    gauge_force(fixture->gauge, settings, &force);
    const HostField host = gathered(&force);
    field_destroy(&force);
    return host;
}

static void loops_match_the_reference(void **state) {
    Fixture *fixture = *state;
    const Loops loops = gauge_loops(fixture->gauge);
    assert_at_most(fabs(loops.plaquette - reference_loop(&fixture->links, 1)), 1e-15);
    assert_at_most(fabs(loops.rectangle - reference_loop(&fixture->links, 2)), 1e-15);
}

static void forces_match_the_reference(void **state) {
    Fixture *fixture = *state;
    const GaugeSettings *const actions[] = {&WILSON, &IWASAKI};
    for (int i = 0; i < 2; i++)
        assert_at_most(
            mismatch(force_of(fixture, actions[i]),
                     reference_gauge_force(&fixture->links, actions[i]->beta, actions[i]->c1)),
            1e-13);
}

static void action_and_force_have_gauge_and_translation_symmetry(void **state) {
    Fixture *fixture = *state;
    const double action = gauge_action(fixture->gauge, &IWASAKI);
    HostField force = force_of(fixture, &IWASAKI);
    Symmetry symmetry = symmetry_create(fixture, (int[]){1, 2, 3, 5});
    fixture_set_links(fixture, transformed_links(&symmetry, &fixture->links));
    assert_close(gauge_action(fixture->gauge, &IWASAKI), action, 1e-13);
    assert_at_most(mismatch(force_of(fixture, &IWASAKI), transformed_algebra(&symmetry, &force)),
                   1e-12);
    host_destroy(&force);
    host_destroy(&symmetry.rotation);
}

// U_z = exp(i b x diag(1, 1, -2)) has the angle b in each x-z plaquette, and no other field.
static void a_constant_abelian_field_has_its_known_action(void **state) {
    Fixture *fixture = *state;
    HostField links = host_like(&fixture->links);
    const double b = 2 * M_PI / links.size[0];
    for (int i = 0; i < 4 * links.volume; i++) {
        const Point p = host_point(&links, i / 4);
        const double complex phase = i % 4 == 2 ? cexp(I * b * p.x[0]) : 1;
        *host_link(&links, p, i % 4) = (Matrix){{{phase}, {0, phase}, {0, 0, conj(phase * phase)}}};
    }
    fixture_set_links(fixture, links);
    const double plaquette = (2 * cos(b) + cos(2 * b)) / 3,
                 rectangle = (2 * cos(2 * b) + cos(4 * b)) / 3;
    const Loops loops = gauge_loops(fixture->gauge);
    assert_close(loops.plaquette, (5 + plaquette) / 6, 1e-13);
    assert_close(loops.rectangle, (5 + rectangle) / 6, 1e-13);
    const double per_site =
        (1 - 8 * IWASAKI.c1) * (1 - plaquette) + 2 * IWASAKI.c1 * (1 - rectangle);
    assert_close(gauge_action(fixture->gauge, &IWASAKI), IWASAKI.beta * links.volume * per_site,
                 1e-12);
}

static void drifts_multiply_by_the_exponential(void **state) {
    Fixture *fixture = *state;
    HostField momenta = random_host_field(fixture, 4, 4, 0);
    Field field = algebra_field(fixture->gauge);
    scatter(&field, &momenta);
    const double steps[] = {1e-9, -0.3, 2.5};
    for (int k = 0; k < 3; k++) {
        gauge_drift(fixture->gauge, &field, steps[k]);
        for (int i = 0; i < 4 * momenta.volume; i++) {
            const Point p = host_point(&momenta, i / 4);
            const Matrix x = matrix_sum((Matrix){0}, steps[k],
                                        algebra_matrix((double *)host_at(&momenta, p, i % 4)));
            Matrix *u = host_link(&fixture->links, p, i % 4);
            *u = matrix_product(matrix_exponential(x), *u);
        }
        assert_at_most(mismatch(gathered(&fixture->gauge->links), host_copy(&fixture->links)),
                       1e-14);
    }
    field_destroy(&field);
    host_destroy(&momenta);
}

static void one_bad_link_is_seen_and_projected(void **state) {
    Fixture *fixture = *state;
    assert_at_most(gauge_distance_from_group(fixture->gauge), 1e-14);
    HostField links = host_copy(&fixture->links);
    Matrix *last = host_link(&links, (Point){{-1, -1, -1, -1}}, 3);
    *last = matrix_sum((Matrix){0}, cexp(1e-3 * I), *last); // unitary, with a wrong determinant
    fixture_set_links(fixture, links);
    assert_close(gauge_distance_from_group(fixture->gauge), 3e-3, 1e-6);
    gauge_project(fixture->gauge);
    assert_at_most(gauge_distance_from_group(fixture->gauge), 1e-14);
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
