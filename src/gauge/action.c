#include "gauge/action.h"

#include <math.h>

#include "field/footprint.h"
#include "field/sums.h"
#include "field/sweep.h"

static const char *const ACTIONS[] = {"wilson", "symanzik", "iwasaki", "dbw2", NULL};
static const double ACTION_C1[] = {0, -1.0 / 12, -0.331, -1.4088};

const Key GAUGE_KEYS[] = {
    {KEY(GaugeSettings, action, KEY_CHOICE), .choices = ACTIONS, .optional = true,
     .help = "the action, \"wilson\" unless c1 is given"},
    {KEY(GaugeSettings, beta, KEY_REAL), .max = 1e6, .physics = true,
     .help = "the inverse coupling"},
    {KEY(GaugeSettings, c1, KEY_REAL), .min = -100, .max = 100, .optional = true, .physics = true,
     .help = "the weight of rectangles, in place of action"},
    {KEY(GaugeSettings, colours, KEY_INT), .fallback = "3", .physics = true,
     .help = "the N of SU(N); only 3 is supported"},
    {0},
};

bool gauge_settings_resolve(GaugeSettings *settings, const Input *input, Error *error) {
    if (settings->colours != 3)
        return REFUSE(input, "gauge.colours", error, "this version supports only 3 colours");
    if (isnan(settings->c1)) {
        settings->action = settings->action < 0 ? 0 : settings->action;
        settings->c1 = ACTION_C1[settings->action];
    }
    if (settings->action >= 0 && settings->c1 != ACTION_C1[settings->action])
        return REFUSE(input, "gauge.c1", error,
                      "contradicts action = \"%s\"; give only one of them",
                      ACTIONS[settings->action]);
    return true;
}

Loops gauge_loops(Gauge *gauge) {
    const GaugeGhosts *ghosts = gauge_ghosts(gauge, 2);
    const Kernel kernel = gauge_kernel(gauge, ghosts, "gauge/loops.cl", "loop_traces");
    const int sites = gauge->links.sites;
    Sums sums = sums_create(gauge->domain, sites, 4);
    LAUNCH(gauge->domain->device, kernel, summing_range(sites, 4), ARG_BUFFER(sums.partials),
           ARG_FIELD(&gauge->links), ARG_FIELD(&ghosts->links));
    Loops by_direction[4], traces = {0};
    sums_global(&sums, 2, (double *)by_direction);
    sums_destroy(&sums);
    for (int mu = 0; mu < 4; mu++) {
        traces.plaquette += by_direction[mu].plaquette;
        traces.rectangle += by_direction[mu].rectangle;
    }
    const double count = 12.0 * (double)gauge->domain->lattice.volume * gauge->colours;
    return (Loops){traces.plaquette / count, traces.rectangle / count};
}

double gauge_action(Gauge *gauge, const GaugeSettings *settings) {
    const Loops loops = gauge_loops(gauge);
    const double c1 = settings->c1, c0 = 1 - 8 * c1;
    return settings->beta * (double)gauge->domain->lattice.volume *
           (6 * c0 * (1 - loops.plaquette) + 12 * c1 * (1 - loops.rectangle));
}

static Staples staples_of(Gauge *gauge, const GaugeSettings *settings, const char *file,
                          const char *name, bool detours_are_stored) {
    const bool rectangles = settings->c1 != 0;
    const GaugeGhosts *ghosts = gauge_ghosts(gauge, rectangles && !detours_are_stored ? 2 : 1);
    const double weight = settings->beta / gauge->colours;
    Staples staples = {gauge_kernel(gauge, ghosts, file, name), &ghosts->links,
                       weight * (1 - 8 * settings->c1), weight * settings->c1};
    kernel_define(&staples.kernel, "RECTANGLES", rectangles);
    kernel_define(&staples.kernel, "STORED_DETOURS", detours_are_stored);
    return staples;
}

Staples gauge_staples(Gauge *gauge, const GaugeSettings *settings, const char *file,
                      const char *name) {
    return staples_of(gauge, settings, file, name, false);
}

static Layout detour_layout(const Gauge *gauge) {
    return (Layout){64, 4 * 6, gauge->colours * (gauge->colours - 1)};
}

// Each three-link staple is part of six rectangle staples, so it pays to compute it once.
static Field create_detours(Gauge *gauge) {
    const GaugeGhosts *ghosts = gauge_ghosts(gauge, 1);
    const Field detours = field_create(gauge->domain, ALL_SITES, detour_layout(gauge));
    const Kernel kernel = gauge_kernel(gauge, ghosts, "gauge/detours.cl", "store_detours");
    SWEEP(sweep_over(&gauge->links), kernel, ARG_FIELD(&detours), ARG_FIELD(&gauge->links),
          ARG_FIELD(&ghosts->links));
    return detours;
}

void gauge_force(Gauge *gauge, const GaugeSettings *settings, Field *force) {
    const size_t bytes = layout_bytes(detour_layout(gauge), gauge->links.sites);
    const bool stored = settings->c1 != 0 && footprint_can_spare(gauge->domain, bytes);
    Field detours = {0}, detour_ghosts = {0};
    if (stored) {
        detours = create_detours(gauge);
        detour_ghosts = halo_ghosts_of(gauge_ghosts(gauge, 1)->halo, &detours);
    }
    const Staples staples = staples_of(gauge, settings, "gauge/force.cl", "gauge_force", stored);
    SWEEP(sweep_over(force), staples.kernel, ARG_FIELD(force), ARG_FIELD(&gauge->links),
          ARG_FIELD(staples.ghosts), ARG_FIELD(&detours), ARG_FIELD(&detour_ghosts),
          ARG_VALUE(staples.c0), ARG_VALUE(staples.c1));
    field_destroy(&detour_ghosts);
    field_destroy(&detours);
}
