#include <math.h>

#include "fixture.h"
#include "gauge/heatbath.h"

// Two links of one loop in one class would break this.
static void overrelaxation_moves_the_links_and_keeps_the_action(void **state) {
    Rig *rig = *state;
    for (int rectangles = 0; rectangles < 2; rectangles++) {
        rig_smooth_links(rig);
        assert_at_most(
            overrelaxation_deviation(rig, &(GaugeSettings){.beta = 2.6, .c1 = -0.331 * rectangles}),
            1e-13);
        assert_at_most(0.1, mismatch(gathered(&rig->gauge->links), host_copy(&rig->links)));
        assert_at_most(gauge_distance_from_group(rig->gauge), 1e-13);
    }
}

// Integrating by parts over the group gives <F_a F_a> = <Laplacian of S>, and a loop of n links is
// an eigenfunction of the Laplacian with the eigenvalue -4 n / 3.
static double schwinger_dyson_ratio(Rig *rig, GaugeSettings settings, int sweeps) {
    Heatbath *heatbath = heatbath_create(rig->gauge, &settings);
    Field force = algebra_field(rig->gauge);
    double squares = 0, laplacian = 0;
    for (int sweep = -10; sweep < sweeps; sweep++) {
        heatbath_sweep(heatbath, (RandomStream){.trajectory = (Word)sweep}, 0);
        if (sweep < 0)
            continue;
        gauge_force(rig->gauge, &settings, &force);
        const Loops loops = gauge_loops(rig->gauge);
        squares += field_total_norm2(&force) / rig->links.volume;
        laplacian += settings.beta * (32 * (1 - 8 * settings.c1) * loops.plaquette +
                                      96 * settings.c1 * loops.rectangle);
    }
    field_destroy(&force);
    heatbath_destroy(heatbath);
    return squares / laplacian;
}

static void the_heatbath_has_the_right_temperature(void **state) {
    assert_close(schwinger_dyson_ratio(*state, (GaugeSettings){.beta = 6}, 40), 1, 0.01);
    assert_close(schwinger_dyson_ratio(*state, (GaugeSettings){.beta = 2}, 80), 1,
                 0.015); // Creutz's method
    assert_close(schwinger_dyson_ratio(*state, (GaugeSettings){.beta = 2.6, .c1 = -0.331}, 20), 1,
                 0.01);
}

static void at_beta_0_one_sweep_is_finite_and_disorders(void **state) {
    Rig *rig = *state;
    gauge_set_unit(rig->gauge);
    Heatbath *heatbath = heatbath_create(rig->gauge, &(GaugeSettings){.beta = 0});
    heatbath_sweep(heatbath, test_stream(0), 1);
    assert_at_most(fabs(gauge_loops(rig->gauge).plaquette), 0.02);
    heatbath_destroy(heatbath);
}

Suite HEATBATH_TESTS = {
    TEST(overrelaxation_moves_the_links_and_keeps_the_action),
    TEST(the_heatbath_has_the_right_temperature),
    TEST(at_beta_0_one_sweep_is_finite_and_disorders),
    {0},
};
