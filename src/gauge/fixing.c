#include "gauge/fixing.h"

#include <math.h>
#include <sys/param.h>

#include "base/progress.h"
#include "field/sums.h"

enum { BETWEEN_CHECKS = 20 };

// The best overrelaxation on an extent L is about 2 / (1 + this / L).
static const double SLOWEST_WAVE = 1.5;

const char *const GAUGE_CONDITIONS[] = {"landau", "coulomb", NULL};

const Key FIXING_KEYS[] = {
    {KEY(FixingSettings, gauge, KEY_CHOICE), .choices = GAUGE_CONDITIONS, .physics = true,
     .help = "the condition"},
    {KEY(FixingSettings, tolerance, KEY_REAL), .min = 1e-26, .max = 0.01, .fallback = "1e-14",
     .physics = true, .help = "the largest mean square divergence"},
    {KEY(FixingSettings, overrelaxation, KEY_REAL), .min = 1, .max = 1.999, .optional = true,
     .physics = true, .help = "from the extents if absent; it decides which Gribov copy is found"},
    {KEY(FixingSettings, max_iterations, KEY_INT), .min = 1, .max = 1e9, .fallback = "200000",
     .help = "the most sweeps"},
    {0},
};

typedef struct {
    Gauge *gauge;
    const GaugeGhosts *link_ghosts;
    Field g, ghosts; // the transformation so far
    int directions;
    double omega;
} Fixing;

static Kernel kernel_of(const Fixing *fixing, const char *name) {
    return gauge_kernel(fixing->gauge, fixing->link_ghosts, "gauge/fixing.cl", name);
}

static void share(Fixing *fixing) {
    halo_exchange(fixing->link_ghosts->halo, &fixing->ghosts, &fixing->g);
}

static Fixing begin(Gauge *gauge, const FixingSettings *settings) {
    Fixing fixing = {
        gauge, gauge_ghosts_within(gauge, (Reach){1, .axes = 1}),
        field_create(gauge->domain, ALL_SITES, (Layout){64, 1, gauge->colours * gauge->colours}),
        .directions = settings->gauge == GAUGE_LANDAU ? 4 : 3};
    fixing.ghosts = halo_field(fixing.link_ghosts->halo, fixing.g.layout);
    int extent = 4;
    for (int mu = 0; mu < fixing.directions; mu++)
        extent = MAX(extent, gauge->domain->lattice.size[mu]);
    fixing.omega = isnan(settings->overrelaxation) ? 2 / (1 + SLOWEST_WAVE / extent)
                                                   : settings->overrelaxation;
    const Kernel kernel = kernel_of(&fixing, "set_identity");
    LAUNCH(gauge->domain->device, kernel, field_range(&fixing.g), ARG_FIELD(&fixing.g));
    share(&fixing);
    return fixing;
}

#define ARG_SURROUNDINGS(fixing)                                                               \
    ARG_FIELD(&(fixing)->g), ARG_FIELD(&(fixing)->ghosts), ARG_FIELD(&(fixing)->gauge->links), \
        ARG_FIELD(&(fixing)->link_ghosts->links), ARG_INT((fixing)->directions)

static void sweep(Fixing *fixing) {
    const Kernel kernel = kernel_of(fixing, "relax");
    const Range range = {{fixing->g.sites / 2, 1}, {GROUP, 1}};
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        LAUNCH(fixing->g.domain->device, kernel, range, ARG_FIELD(&fixing->g),
               ARG_SURROUNDINGS(fixing), ARG_INT(parity), ARG_DOUBLE(fixing->omega));
        share(fixing);
    }
}

static void assess(const Fixing *fixing, FixedGauge *fixed) {
    Domain *domain = fixing->g.domain;
    const Lattice *lattice = &domain->lattice;
    const Kernel kernel = kernel_of(fixing, "quality");
    Sums sums = sums_create(domain, fixing->g.sites, 1);
    LAUNCH(domain->device, kernel, summing_range(fixing->g.sites, 1), ARG_BUFFER(sums.partials),
           ARG_SURROUNDINGS(fixing));
    double totals[2];
    sums_global(&sums, 2, totals);
    sums_destroy(&sums);
    const double traces = (double)lattice->volume * fixing->gauge->colours;
    const double missing = lattice->is_open && fixing->directions == 4 ? 1.0 / lattice->size[3] : 0;
    const int directions = fixing->directions - (4 - lattice_dimensions(lattice));
    fixed->functional = totals[0] / (2 * (directions - missing) * traces);
    fixed->divergence = totals[1] / traces;
}

static bool converge(Fixing *fixing, const FixingSettings *settings, FixedGauge *fixed,
                     Error *error) {
    const Domain *domain = fixing->g.domain;
    do {
        if (fixed->iterations >= settings->max_iterations)
            return FAIL(error, STATUS_NUMERICAL,
                        "after %d sweeps of gauge fixing the mean square divergence is still %.1e; "
                        "raise gauge_fixing.max_iterations",
                        fixed->iterations, fixed->divergence);
        if (!pause_allows_more(domain->pause, error))
            return false;
        for (int i = 0; i < BETWEEN_CHECKS; i++, fixed->iterations++)
            sweep(fixing);
        assess(fixing, fixed);
        progress_heartbeat(device_log(domain->device), "gauge fixing, at %.1e after %d sweeps",
                           fixed->divergence, fixed->iterations);
    } while (!(fixed->divergence <= settings->tolerance));
    return true;
}

bool gauge_fix(Gauge *gauge, const FixingSettings *settings, FixedGauge *fixed, Error *error) {
    *fixed = (FixedGauge){GAUGE_CONDITIONS[settings->gauge]};
    Fixing fixing = begin(gauge, settings);
    const bool ok = converge(&fixing, settings, fixed, error);
    if (ok) {
        const Kernel kernel = kernel_of(&fixing, "transform_links");
        LAUNCH(gauge->domain->device, kernel, field_range(&gauge->links),
               ARG_UPDATED(&gauge->links), ARG_FIELD(&fixing.g), ARG_FIELD(&fixing.ghosts));
        gauge_changed(gauge);
    }
    field_destroy(&fixing.g);
    field_destroy(&fixing.ghosts);
    return ok;
}

void fixed_gauge_put(const FixedGauge *fixed, Writer *file) {
    if (!fixed->name)
        return;
    writer_put_text(file, "/", "gauge_condition", fixed->name);
    writer_put_numbers(file, "/", "gauge_functional", VALUE_REAL, &fixed->functional, 1);
    writer_put_numbers(file, "/", "gauge_divergence", VALUE_REAL, &fixed->divergence, 1);
}
