#include "fixture.h"

#include <math.h>

#include "gauge/heatbath.h"

int reset_rig(void **state) {
    rig_random_links(*state);
    return 0;
}

double set_abelian_links(Rig *rig) {
    HostField links = host_like(&rig->links);
    const double b = 2 * M_PI / links.size[0];
    for (int i = 0; i < 4 * links.volume; i++) {
        const Point p = host_point(&links, i / 4);
        Matrix u = matrix_unit(rig->gauge->colours);
        for (int c = 0; i % 4 == 2 && c < u.n; c++)
            u.e[c][c] = cexp(I * b * p.x[0] * (c + 1 < u.n ? 1 : 1 - u.n));
        host_set_link(&links, p, i % 4, u);
    }
    rig_set_links(rig, links);
    return b;
}

// The sum over a site's loops of coefficient links Re tr / N.
static double loops_by_length(Gauge *gauge, const GaugeSettings *settings) {
    const Loops loops = gauge_loops(gauge);
    if (!settings->paths.count)
        return 6 * 4 * (1 - 8 * settings->c1) * loops.plaquette +
               12 * 6 * settings->c1 * loops.rectangle;
    double sum = 0;
    for (int i = 0; i < settings->paths.count; i++) {
        const PathSettings *entry = &settings->paths.entries[i];
        Path images[MAX_IMAGES];
        sum += entry->step_count *
               (entry->coefficient * path_images(path_at(settings->paths, i), 4, images) -
                gauge_loop_sums(gauge, (PathList){entry, 1}, 1).action /
                    (double)gauge->domain->lattice.volume);
    }
    return sum;
}

// That follows from integrating by parts over the group. A loop of n links is an eigenfunction of
// the Laplacian, with the eigenvalue -n (N^2 - 1) / 2N.
double schwinger_dyson_ratio(Rig *rig, GaugeSettings settings, int sweeps) {
    const double colours = rig->gauge->colours, casimir = (colours - 1 / colours) / 2;
    Heatbath *heatbath = heatbath_create(rig->gauge, &settings);
    Field force = algebra_field(rig->gauge);
    double squares = 0, laplacian = 0;
    for (int sweep = -10; sweep < sweeps; sweep++) {
        heatbath_sweep(heatbath, (RandomStream){.trajectory = (Word)sweep}, 0);
        if (sweep < 0)
            continue;
        gauge_force(rig->gauge, &settings, &force);
        squares += field_total_norm2(&force) / rig->links.volume;
        laplacian += settings.beta * casimir * loops_by_length(rig->gauge, &settings);
    }
    field_destroy(&force);
    heatbath_destroy(heatbath);
    return squares / laplacian;
}

void check_terms(Rig *rig, QuarkSettings quark, HmcSolver solver, int expected_terms) {
    Action action = rig_action(rig, &quark, 1, solver);
    assert_int_equal(action.term_count, expected_terms);
    const double components = quark_components(rig, &quark) / 2.0 * rig->links.volume;
    for (int i = 0; i < action.term_count; i++) {
        assert_at_most(force_deviation(rig, &action, i), 1e-8);
        if (!action.terms[i]->methods->refresh)
            continue;
        assert_at_most(refresh_deviation(rig, &action, i), 1e-10);
        double value = 0;
        assert_ok(rig, action_of_term(&action, i, NULL, &value, &rig->error));
        assert_at_most(fabs(value - components), 4 * sqrt(components));
    }
    action_destroy(&action);
}

void check_at_most(double value, double limit, const char *what, const char *file, int line) {
    if (value <= limit)
        return;
    print_error("%s is %.3e, and may be at most %.3e\n", what, value, limit);
    _fail(file, line);
}
