// tests/test_staggered.py holds the improved links against numpy.
#include <math.h>

#include "base/memory.h"
#include "fixture.h"

static QuarkSettings staggered(LinkScheme scheme) {
    return (QuarkSettings){"s", .action = QUARK_STAGGERED, .mass = 0.2, .links = {scheme}};
}

static void the_staggered_operator_matches_the_reference(void **state) {
    const QuarkSettings quark = staggered(LINKS_PLAIN);
    assert_at_most(dirac_deviation(*state, &quark, 64, 1), 1e-13);
    assert_at_most(dirac_deviation(*state, &quark, 32, 1), 1e-5);
    assert_at_most(dirac_deviation(*state, &quark, 16, 3), 2e-4);
}

static HostField applied(Rig *rig, LinkScheme scheme, const HostField *psi, int bits) {
    const QuarkSettings quark = staggered(scheme);
    const Dirac dirac = dirac_create(rig->hopping, &quark);
    return applied_dirac(&dirac, psi, bits, PLAIN);
}

// D exp(ipx) = [mass + i sum_mu eta_mu (c1 sin p_mu + c3 sin 3 p_mu)] exp(ipx)
static void unit_links_have_the_known_coefficients(void **state) {
    static const double C1[] = {1, 1, 9.0 / 8, 9.0 / 8}, C3[] = {0, 0, -1.0 / 24, -1.0 / 24};
    Rig *rig = *state;
    gauge_set_unit(rig->gauge);
    for (LinkScheme scheme = LINKS_PLAIN; scheme <= LINKS_HISQ; scheme++) {
        HostField wave = host_create(rig->links.size, 1, rig->gauge->colours),
                  expected = host_like(&wave);
        for (int i = 0; i < host_count(&wave); i++) {
            const Point point = host_point(&wave, i / wave.components);
            double complex factor = staggered(scheme).mass;
            wave.data[i] = 1 + I * (i % wave.components);
            for (int mu = 0, eta = 1; mu < 4; eta *= point.x[mu++] % 2 ? -1 : 1) {
                const double p = M_PI * (2 * (mu % 2) + BOUNDARY[mu]) / wave.size[mu];
                wave.data[i] *= cexp(I * p * point.x[mu]);
                factor += I * eta * (C1[scheme] * sin(p) + C3[scheme] * sin(3 * p));
            }
            expected.data[i] = factor * wave.data[i];
        }
        assert_at_most(mismatch(applied(rig, scheme, &wave, 64), expected), 1e-13);
        host_destroy(&wave);
    }
}

// This also needs the improved links to follow the gauge field. An even shift keeps eta.
static void all_links_have_gauge_and_translation_symmetry(void **state) {
    Rig *rig = *state;
    Symmetry symmetry = symmetry_create(rig, (int[]){0, 2, 0, 0});
    HostField psi = random_host_field(rig, 1, rig->gauge->colours, 0),
              turned = transformed_spinor(&symmetry, &psi);
    for (LinkScheme scheme = LINKS_PLAIN; scheme <= LINKS_HISQ; scheme++) {
        rig_smooth_links(rig);
        HostField before = applied(rig, scheme, &psi, 64);
        rig_set_links(rig, transformed_links(&symmetry, &rig->links));
        assert_at_most(
            mismatch(applied(rig, scheme, &turned, 64), transformed_spinor(&symmetry, &before)),
            1e-12);
        host_destroy(&before);
    }
    host_destroy(&psi);
    host_destroy(&turned);
    host_destroy(&symmetry.rotation);
}

static void improved_links_are_antihermitian_and_keep_in_low_precision(void **state) {
    Rig *rig = *state;
    const QuarkSettings quark = staggered(LINKS_HISQ);
    assert_at_most(adjoint_deviation(rig, &quark), 1e-13);
    HostField psi = random_host_field(rig, 1, rig->gauge->colours, 0);
    for (int bits = 16; bits <= 32; bits *= 2)
        assert_at_most(
            mismatch(applied(rig, LINKS_HISQ, &psi, bits), applied(rig, LINKS_HISQ, &psi, 64)),
            bits == 16 ? 2e-4 : 1e-6);
    host_destroy(&psi);
}

static void staggered_forces_are_derivatives(void **state) {
    Rig *rig = *state;
    const double components = 0.5 * rig->gauge->colours * rig->links.volume;
    QuarkSettings quarks[] = {staggered(LINKS_PLAIN), staggered(LINKS_PLAIN),
                              staggered(LINKS_PLAIN)};
    quarks[0].flavours = 5;
    quarks[1].flavours = 2;
    quarks[2].flavours = 3;
    Action action = rig_action(rig, quarks, COUNT_OF(quarks), (HmcSolver){0});
    assert_int_equal(action.term_count, 5);
    for (int i = 1; i < action.term_count; i++) {
        assert_at_most(force_deviation(rig, &action, i), 1e-8);
        assert_at_most(refresh_deviation(rig, &action, i), 1e-10);
        double value = 0;
        assert_ok(rig, action_of_term(&action, i, NULL, &value, &rig->error));
        assert_at_most(fabs(value - components), 4 * sqrt(components));
    }
    action_destroy(&action);
}

// For a heavy quark and one noise eta, dS is -flavours / 4 times eta^+ dM eta / mass^2.
static void the_force_of_a_heavy_quark_grows_with_its_flavours(void **state) {
    Rig *rig = *state;
    HostField expected = {0};
    for (int flavours = 4; flavours > 0; flavours--) {
        QuarkSettings quark = staggered(LINKS_PLAIN);
        quark.mass = 200;
        quark.flavours = flavours;
        Action action = rig_action(rig, &quark, 1, (HmcSolver){0});
        Field force = algebra_field(rig->gauge);
        const RandomStream stream = test_stream(3);
        assert_ok(rig, action_of_term(&action, 1, &stream, &(double){0}, &rig->error));
        assert_ok(rig, action.terms[1]->methods->force(action.terms[1], (ForceTarget){&force},
                                                       &rig->error));
        field_scale(&force, 4.0 / flavours);
        if (flavours == 4)
            expected = gathered(&force);
        else
            assert_at_most(mismatch(gathered(&force), host_copy(&expected)), 1e-3);
        field_destroy(&force);
        action_destroy(&action);
    }
    host_destroy(&expected);
}

Suite STAGGERED_TESTS = {
    TEST(the_staggered_operator_matches_the_reference),
    TEST(unit_links_have_the_known_coefficients),
    TEST(all_links_have_gauge_and_translation_symmetry),
    TEST(improved_links_are_antihermitian_and_keep_in_low_precision),
    TEST(staggered_forces_are_derivatives),
    TEST(the_force_of_a_heavy_quark_grows_with_its_flavours),
    {0},
};
