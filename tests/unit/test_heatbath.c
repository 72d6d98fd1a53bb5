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

static void the_heatbath_has_the_right_temperature(void **state) {
    Rig *rig = *state;
    const int colours = rig->gauge->colours, more = colours == 2 ? 4 : 1;
    const double unit = colours * colours / 9.0;
    assert_close(schwinger_dyson_ratio(rig, (GaugeSettings){.beta = 6 * unit}, 40 * more), 1, 0.01);
    assert_close(schwinger_dyson_ratio(rig, (GaugeSettings){.beta = 2 * unit}, 80 * more), 1,
                 0.015); // Creutz's method
    assert_close(
        schwinger_dyson_ratio(rig, (GaugeSettings){.beta = 2.6 * unit, .c1 = -0.331}, 20 * more), 1,
        0.01);
}

static void at_beta_0_one_sweep_is_finite_and_disorders(void **state) {
    Rig *rig = *state;
    gauge_set_unit(rig->gauge);
    Heatbath *heatbath = heatbath_create(rig->gauge, &(GaugeSettings){.beta = 0});
    heatbath_sweep(heatbath, test_stream(0), 1);
    assert_at_most(fabs(gauge_loops(rig->gauge).plaquette), 0.06 / rig->gauge->colours);
    heatbath_destroy(heatbath);
}

Suite HEATBATH_TESTS = {
    TEST(overrelaxation_moves_the_links_and_keeps_the_action),
    TEST(the_heatbath_has_the_right_temperature),
    TEST(at_beta_0_one_sweep_is_finite_and_disorders),
    {0},
};
