#include "gauge/action.h"

#include "field/footprint.h"
#include "field/sums.h"
#include "field/sweep.h"

// The sums of their weights, for each site. A spatial direction has one plane with time, and shares
// each of its others.
static Loops loops_per_site(const Lattice *lattice, double cg) {
    const double flat = lattice_loop_times(lattice, 0, cg),
                 low = lattice_loop_times(lattice, 1, cg),
                 high = lattice_loop_times(lattice, 2, cg), times = lattice->size[3];
    const int space = lattice_dimensions(lattice) - 1;
    const double shared = (space - 1) * flat;
    return (Loops){space * (shared / 2 + low) / times, space * (shared + low + high) / times};
}

static Loops weighted_loops(Gauge *gauge, double cg) {
    const GaugeGhosts *ghosts = gauge_ghosts(gauge, 2);
    const Kernel kernel = gauge_kernel(gauge, ghosts, "gauge/loops.cl", "loop_traces");
    const int sites = gauge->links.sites;
    Sums sums = sums_create(gauge->domain, sites, 4);
    LAUNCH(gauge->domain->device, kernel, summing_range(sites, 4), ARG_BUFFER(sums.partials),
           ARG_FIELD(&gauge->links), ARG_FIELD(&ghosts->links), ARG_EDGES(gauge), ARG_DOUBLE(cg));
    Loops by_direction[4], traces = {0};
    sums_global(&sums, 2, (double *)by_direction);
    sums_destroy(&sums);
    for (int mu = 0; mu < 4; mu++) {
        traces.plaquette += by_direction[mu].plaquette / 2;
        traces.rectangle += by_direction[mu].rectangle;
    }
    const Loops count = loops_per_site(&gauge->domain->lattice, cg);
    const double entries = (double)gauge->domain->lattice.volume * gauge->colours;
    return (Loops){traces.plaquette / (count.plaquette * entries),
                   traces.rectangle / (count.rectangle * entries)};
}

Loops gauge_loops(Gauge *gauge) {
    return weighted_loops(gauge, 1);
}

double gauge_plain_plaquette(Gauge *gauge) {
    const Lattice *lattice = &gauge->domain->lattice;
    return weighted_loops(gauge, 2).plaquette * loops_per_site(lattice, 2).plaquette /
           lattice_planes(lattice);
}

double gauge_action(Gauge *gauge, const GaugeSettings *settings) {
    if (gauge_paths(settings).count)
        return settings->beta * gauge_loop_sums(gauge, gauge_paths(settings), settings->cG).action;
    const Lattice *lattice = &gauge->domain->lattice;
    const Loops loops = weighted_loops(gauge, settings->cG),
                count = loops_per_site(lattice, settings->cG);
    const LoopWeights c = gauge_weights(settings);
    return settings->beta * (double)lattice->volume *
           (count.plaquette * c.c0 * (1 - loops.plaquette) +
            count.rectangle * c.c1 * (1 - loops.rectangle));
}

static bool has_rectangles(const GaugeSettings *settings) {
    return !gauge_paths(settings).count && gauge_weights(settings).c1 != 0;
}

static Staples staples_of(Gauge *gauge, const GaugeSettings *settings, const char *file,
                          const char *name, bool staples_are_stored) {
    const double weight = settings->beta / gauge->colours;
    Staples staples = {.c0 = weight, .cg = settings->cG, .edges = gauge->edges};
    if (gauge_paths(settings).count) {
        staples.walk = walk_prepare(gauge, orbits_of_staples(gauge_paths(settings)));
    } else {
        staples.walk.ghosts =
            gauge_ghosts(gauge, has_rectangles(settings) && !staples_are_stored ? 2 : 1);
        staples.c0 = weight * gauge_weights(settings).c0;
        staples.c1 = weight * gauge_weights(settings).c1;
    }
    staples.kernel = gauge_kernel(gauge, staples.walk.ghosts, file, name);
    kernel_define(&staples.kernel, "IS_OPEN", gauge->domain->lattice.is_open);
    kernel_define(&staples.kernel, "BY_PATHS", gauge_paths(settings).count > 0);
    kernel_define(&staples.kernel, "RECTANGLES", has_rectangles(settings));
    kernel_define(&staples.kernel, "STORED_STAPLES", staples_are_stored);
    return staples;
}

Staples gauge_staples(Gauge *gauge, const GaugeSettings *settings, const char *file,
                      const char *name) {
    return staples_of(gauge, settings, file, name, false);
}

static Layout staple_layout(const Gauge *gauge) {
    return (Layout){64, 4 * 6, gauge->colours * LINK_ROWS(gauge->colours)};
}

// Each three-link staple is part of six rectangle staples, so it pays to compute it once.
static Field create_staples(Gauge *gauge) {
    const GaugeGhosts *ghosts = gauge_ghosts(gauge, 1);
    const Field stored = field_create(gauge->domain, ALL_SITES, staple_layout(gauge));
    const Kernel kernel = gauge_kernel(gauge, ghosts, "gauge/store_staples.cl", "store_staples");
    SWEEP(sweep_over(&gauge->links), kernel, ARG_FIELD(&stored), ARG_FIELD(&gauge->links),
          ARG_FIELD(&ghosts->links));
    return stored;
}

void gauge_force(Gauge *gauge, const GaugeSettings *settings, Field *force) {
    const size_t bytes = layout_bytes(staple_layout(gauge), gauge->links.sites);
    const bool stores = has_rectangles(settings) && footprint_can_spare(gauge->domain, bytes);
    Field stored = {0}, staple_ghosts = {0};
    if (stores) {
        stored = create_staples(gauge);
        staple_ghosts = halo_ghosts_of(gauge_ghosts(gauge, 1)->halo, &stored);
    }
    const Staples staples = staples_of(gauge, settings, "gauge/force.cl", "gauge_force", stores);
    SWEEP(sweep_over(force), staples.kernel, ARG_FIELD(force), ARG_FIELD(&gauge->links),
          ARG_FIELD(&staples.walk.ghosts->links), ARG_FIELD(&stored), ARG_FIELD(&staple_ghosts),
          ARG_ACTION(staples));
    buffer_release(staples.walk.table);
    field_destroy(&staple_ghosts);
    field_destroy(&stored);
}
