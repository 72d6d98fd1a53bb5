#include <math.h>

#include "fixture.h"

static const QuarkSettings WILSON = {.kappa = 0.13};

static const QuarkSettings TWISTED_CLOVER = {.kappa = 0.1, .mu = -0.3, .csw = 1.4};

static void the_operator_matches_the_reference(void **state) {
    assert_at_most(dirac_deviation(*state, &WILSON, 64, 1), 1e-13);
    assert_at_most(dirac_deviation(*state, &WILSON, 32, 3), 1e-5);
    assert_at_most(dirac_deviation(*state, &WILSON, 16, 12), 1e-4);
    assert_at_most(dirac_deviation(*state, &TWISTED_CLOVER, 64, 1), 1e-13);
    assert_at_most(dirac_deviation(*state, &TWISTED_CLOVER, 16, 1), 1e-4);
}

static double complex host_dot(const HostField *x, HostField y) {
    double complex sum = 0;
    for (int i = 0; i < host_count(x); i++)
        sum += conj(x->data[i]) * y.data[i];
    host_destroy(&y);
    return sum;
}

static void the_adjoint_is_the_gamma5_conjugate(void **state) {
    Rig *rig = *state;
    const Dirac dirac = dirac_create(rig->hopping, &WILSON);
    HostField x = random_spinor(rig, 1, 0), y = random_spinor(rig, 1, 1);
    assert_close(host_dot(&y, applied_dirac(&dirac, &x, 64, PLAIN)),
                 conj(host_dot(&x, applied_dirac(&dirac, &y, 64, ADJOINT))), 1e-12);
    assert_at_most(adjoint_deviation(rig, &WILSON), 1e-13);
    host_destroy(&x);
    host_destroy(&y);
}

// D exp(ipx) chi = [1 - 2 kappa sum_mu (cos p_mu - i gamma_mu sin p_mu)] exp(ipx) chi
static void free_plane_waves_obey_the_boundary_phases(void **state) {
    Rig *rig = *state;
    gauge_set_unit(rig->gauge);
    const int colours = rig->gauge->colours, rows = 4 * colours;
    HostField wave = host_create(rig->links.size, 1, rows), expected = host_like(&wave);
    double momentum[4];
    for (int mu = 0; mu < 4; mu++)
        momentum[mu] = M_PI * (2 * (mu % 2) + BOUNDARY[mu]) / wave.size[mu];
    for (int i = 0; i < host_count(&wave); i++) {
        wave.data[i] = 1 + i % rows + I * (5 - i % rows);
        const Point p = host_point(&wave, i / rows);
        for (int mu = 0; mu < 4; mu++)
            wave.data[i] *= cexp(I * momentum[mu] * p.x[mu]);
    }
    for (int i = 0; i < host_count(&wave); i++) {
        const int spin = i / colours % 4;
        expected.data[i] = wave.data[i];
        for (int mu = 0; mu < 4; mu++)
            for (int s = 0; s < 4; s++)
                expected.data[i] -=
                    2 * WILSON.kappa * wave.data[i + colours * (s - spin)] *
                    ((s == spin) * cos(momentum[mu]) - I * GAMMA[mu][spin][s] * sin(momentum[mu]));
    }
    const Dirac dirac = dirac_create(rig->hopping, &WILSON);
    assert_at_most(mismatch(applied_dirac(&dirac, &wave, 64, PLAIN), expected), 1e-13);
    host_destroy(&wave);
}

static void the_operator_has_gauge_and_translation_symmetry(void **state) {
    Rig *rig = *state;
    Dirac dirac = dirac_create(rig->hopping, &TWISTED_CLOVER);
    Symmetry symmetry = symmetry_create(rig, (int[]){0, 1, 0, 0}); // the periodic direction
    HostField psi = random_spinor(rig, 1, 0), before = applied_dirac(&dirac, &psi, 64, PLAIN);
    rig_set_links(rig, transformed_links(&symmetry, &rig->links));
    HostField turned = transformed_spinor(&symmetry, &psi);
    assert_at_most(
        mismatch(applied_dirac(&dirac, &turned, 64, PLAIN), transformed_spinor(&symmetry, &before)),
        1e-12);
    host_destroy(&psi);
    host_destroy(&before);
    host_destroy(&turned);
    host_destroy(&symmetry.rotation);
    dirac_destroy(&dirac);
}

static void the_operator_follows_the_links(void **state) {
    Rig *rig = *state;
    Dirac dirac = dirac_create(rig->hopping, &TWISTED_CLOVER);
    HostField psi = random_spinor(rig, 1, 0);
    for (int bits = 16; bits <= 64; bits *= 4) {
        HostField stale = applied_dirac(&dirac, &psi, bits, PLAIN);
        host_destroy(&stale);
        gauge_set_random(rig->gauge, test_stream(bits));
        Rig twin = rig_create(rig->domain, rig->gauge->colours);
        gauge_set_copy(twin.gauge, &rig->gauge->links);
        Dirac fresh = dirac_create(twin.hopping, &TWISTED_CLOVER);
        assert_at_most(mismatch(applied_dirac(&dirac, &psi, bits, PLAIN),
                                applied_dirac(&fresh, &psi, bits, PLAIN)),
                       0);
        dirac_destroy(&fresh);
        rig_destroy(&twin);
    }
    host_destroy(&psi);
    dirac_destroy(&dirac);
}

static void the_hopping_force_matches_the_reference(void **state) {
    assert_at_most(hopping_force_deviation(*state), 1e-13);
}

Suite DIRAC_TESTS = {
    TEST(the_operator_matches_the_reference),
    TEST(the_adjoint_is_the_gamma5_conjugate),
    TEST(free_plane_waves_obey_the_boundary_phases),
    TEST(the_operator_has_gauge_and_translation_symmetry),
    TEST(the_operator_follows_the_links),
    TEST(the_hopping_force_matches_the_reference),
    {0},
};
