#include <math.h>

#include "fixture.h"

static const QuarkSettings WILSON = {.kappa = 0.13};

static HostField applied(const Dirac *dirac, const HostField *psi, int bits, Adjoint adjoint) {
    Domain *domain = hopping_gauge(dirac->hopping)->domain;
    Spinor in, out;
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        in.parity[parity] = field_create(domain, parity, (Layout){bits, psi->columns, 12});
        out.parity[parity] = field_like(&in.parity[parity]);
        scatter(&in.parity[parity], psi);
    }
    dirac_apply(dirac, &out, &in, adjoint);
    const HostField result = gathered_spinor(&out);
    spinor_destroy(&in);
    spinor_destroy(&out);
    return result;
}

static void the_operator_matches_the_reference(void **state) {
    Fixture *fixture = *state;
    const Dirac dirac = dirac_of(fixture->hopping, &WILSON);
    const ReferenceDirac reference = {&fixture->links, BOUNDARY, WILSON};
    for (int columns = 1; columns <= 3; columns += 2) {
        HostField psi = random_host_field(fixture, columns, 12, 0);
        HostField expected = reference_dirac(&reference, &psi);
        assert_at_most(mismatch(applied(&dirac, &psi, 64, PLAIN), host_copy(&expected)), 1e-13);
        assert_at_most(mismatch(applied(&dirac, &psi, 32, PLAIN), expected), 1e-5);
        host_destroy(&psi);
    }
}

static void multiply_by_gamma5(HostField *psi) {
    for (int i = 0; i < host_count(psi); i++)
        psi->data[i] *= GAMMA5[i / 3 % 4];
}

static double complex host_dot(const HostField *x, HostField y) {
    double complex sum = 0;
    for (int i = 0; i < host_count(x); i++)
        sum += conj(x->data[i]) * y.data[i];
    host_destroy(&y);
    return sum;
}

static void the_adjoint_is_the_gamma5_conjugate(void **state) {
    Fixture *fixture = *state;
    const Dirac dirac = dirac_of(fixture->hopping, &WILSON);
    HostField x = random_host_field(fixture, 1, 12, 0), y = random_host_field(fixture, 1, 12, 1);
    assert_close(host_dot(&y, applied(&dirac, &x, 64, PLAIN)),
                 conj(host_dot(&x, applied(&dirac, &y, 64, ADJOINT))), 1e-12);
    const HostField adjoint = applied(&dirac, &x, 64, ADJOINT);
    multiply_by_gamma5(&x);
    HostField conjugate = applied(&dirac, &x, 64, PLAIN);
    multiply_by_gamma5(&conjugate);
    assert_at_most(mismatch(conjugate, adjoint), 1e-13);
    host_destroy(&x);
    host_destroy(&y);
}

// D exp(ipx) chi = [1 - 2 kappa sum_mu (cos p_mu - i gamma_mu sin p_mu)] exp(ipx) chi
static void free_plane_waves_obey_the_boundary_phases(void **state) {
    Fixture *fixture = *state;
    gauge_set_unit(fixture->gauge);
    HostField wave = host_create(fixture->links.size, 1, 12), expected = host_like(&wave);
    double momentum[4];
    for (int mu = 0; mu < 4; mu++)
        momentum[mu] = M_PI * (2 * (mu % 2) + BOUNDARY[mu]) / wave.size[mu];
    for (int i = 0; i < host_count(&wave); i++) {
        wave.data[i] = CMPLX(1 + i % 12, 5 - i % 12);
        for (int mu = 0; mu < 4; mu++)
            wave.data[i] *= cexp(I * momentum[mu] * host_point(&wave, i / 12).x[mu]);
    }
    for (int i = 0; i < host_count(&wave); i++) {
        const int spin = i / 3 % 4;
        expected.data[i] = wave.data[i];
        for (int mu = 0; mu < 4; mu++)
            for (int s = 0; s < 4; s++)
                expected.data[i] -=
                    2 * WILSON.kappa * wave.data[i + 3 * (s - spin)] *
                    ((s == spin) * cos(momentum[mu]) - I * GAMMA[mu][spin][s] * sin(momentum[mu]));
    }
    const Dirac dirac = dirac_of(fixture->hopping, &WILSON);
    assert_at_most(mismatch(applied(&dirac, &wave, 64, PLAIN), expected), 1e-13);
    host_destroy(&wave);
}

static void the_operator_has_gauge_and_translation_symmetry(void **state) {
    Fixture *fixture = *state;
    const Dirac dirac = dirac_of(fixture->hopping, &WILSON);
    Symmetry symmetry = symmetry_create(fixture, (int[]){0, 1, 0, 0}); // the periodic direction
    HostField psi = random_host_field(fixture, 1, 12, 0), before = applied(&dirac, &psi, 64, PLAIN);
    fixture_set_links(fixture, transformed_links(&symmetry, &fixture->links));
    HostField turned = transformed_spinor(&symmetry, &psi);
    assert_at_most(
        mismatch(applied(&dirac, &turned, 64, PLAIN), transformed_spinor(&symmetry, &before)),
        1e-12);
    host_destroy(&psi);
    host_destroy(&before);
    host_destroy(&turned);
    host_destroy(&symmetry.rotation);
}

static void the_operator_follows_the_links(void **state) {
    Fixture *fixture = *state;
    const Dirac dirac = dirac_of(fixture->hopping, &WILSON);
    HostField psi = random_host_field(fixture, 1, 12, 0);
    for (int bits = 32; bits <= 64; bits *= 2) {
        HostField stale = applied(&dirac, &psi, bits, PLAIN);
        host_destroy(&stale);
        gauge_set_random(fixture->gauge, test_stream(bits));
        Gauge *twin = gauge_create(fixture->domain, 3);
        gauge_set_copy(twin, &fixture->gauge->links);
        Hopping *hopping = hopping_create(twin, BOUNDARY);
        const Dirac fresh = dirac_of(hopping, &WILSON);
        assert_at_most(
            mismatch(applied(&dirac, &psi, bits, PLAIN), applied(&fresh, &psi, bits, PLAIN)), 0);
        hopping_destroy(hopping);
        gauge_destroy(twin);
    }
    host_destroy(&psi);
}

static void the_hopping_force_matches_the_reference(void **state) {
    Fixture *fixture = *state;
    HostField x = random_host_field(fixture, 1, 12, 0), y = random_host_field(fixture, 1, 12, 1);
    Spinor fx = scattered_spinor(fixture->gauge, &x), fy = scattered_spinor(fixture->gauge, &y);
    Field force = algebra_field(fixture->gauge);
    hopping_force(fixture->hopping, &force, 1, &fy, &fx);
    const ReferenceDirac reference = {&fixture->links, BOUNDARY};
    assert_at_most(mismatch(gathered(&force), reference_hopping_force(&reference, &y, &x)), 1e-13);
    field_destroy(&force);
    spinor_destroy(&fx);
    spinor_destroy(&fy);
    host_destroy(&x);
    host_destroy(&y);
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
