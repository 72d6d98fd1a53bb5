#include "gauge/flow.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/progress.h"
#include "field/columns.h"
#include "field/linear.h"

static const char *const FLOW_ACTIONS[] = {"wilson", "symanzik", NULL};

// Beyond 0.1 a step is close to instability.
const Key FLOW_KEYS[] = {
    {KEY(FlowSettings, action, KEY_CHOICE), .choices = FLOW_ACTIONS, .fallback = "\"wilson\"",
     .physics = true, .help = "the action that drives the flow"},
    {KEY(FlowSettings, step, KEY_REAL), .min = 1e-4, .max = 0.1, .fallback = "0.02",
     .physics = true, .help = "of the flow time"},
    {KEY(FlowSettings, time, KEY_REAL), .max = 1e3, .fallback = "4.0", .physics = true,
     .help = "the flow time to reach"},
    {KEY(FlowSettings, densities, KEY_BOOL), .optional = true, .physics = true,
     .help = "true also stores the action and topological charge of each site, at that time"},
    {0},
};

static const double FLOW_C1[] = {0, -1.0 / 12};

// A stage moves the links along X = weight Z + memory X, where the flow is dU/dt = Z U.
static const struct {
    double weight, memory;
} STAGES[] = {{1.0 / 4, 0}, {8.0 / 9, -17.0 / 9}, {3.0 / 4, -1}};

int flow_count(const FlowSettings *settings) {
    return 1 + (int)ceil(settings->time / settings->step - 1e-6);
}

// Z is the force of the action at beta = 2 N. In an open boundary, whose links have half the
// metric, it is twice that (Luescher and Schaefer, arXiv:1206.2809).
static void advance(Gauge *gauge, double c1, double step) {
    const GaugeSettings action = {.beta = 2 * gauge->colours, .c1 = c1, .cG = 1};
    const Lattice *lattice = &gauge->domain->lattice;
    Field z = algebra_field(gauge), x = algebra_field(gauge);
    for (int i = 0; i < COUNT_OF(STAGES); i++) {
        gauge_force(gauge, &action, &z);
        for (int end = 0; lattice->is_open && end < 2; end++)
            field_scale_links(&z, end * (lattice->size[3] - 1), 2, 1);
        field_axpby(&x, all_columns(STAGES[i].weight), &z, all_columns(STAGES[i].memory));
        gauge_drift(gauge, &x, step);
    }
    field_destroy(&x);
    field_destroy(&z);
}

// The plaquettes fill a length of T - 1, and the clover leaves T - 2 slices.
static void observe_slices(Flow *flow, int i, Gauge *gauge) {
    const int times = gauge->domain->lattice.size[3];
    const size_t first = (size_t)i * times;
    const SliceSums own = {flow->slices.plaquette_energy + first,
                           flow->slices.clover_energy + first, flow->slices.charge + first};
    gauge_slice_sums(gauge, own);
    for (int t = 0; t < times; t++) {
        flow->plaquette_energy[i] += own.plaquette_energy[t] / (times - 1);
        flow->clover_energy[i] += own.clover_energy[t] / (times - 2);
        flow->charge[i] += own.charge[t];
    }
}

static void observe(Flow *flow, int i, Gauge *gauge) {
    if (flow->slices.charge) {
        observe_slices(flow, i, gauge);
        return;
    }
    const CloverSums clover = gauge_clover_sums(gauge);
    const int planes = lattice_planes(&gauge->domain->lattice);
    flow->plaquette_energy[i] = 2 * planes * gauge->colours * (1 - gauge_loops(gauge).plaquette);
    flow->clover_energy[i] = clover.energy;
    flow->charge[i] = clover.charge;
}

static SliceSums create_slices(const Lattice *lattice, size_t count) {
    if (!lattice->is_open)
        return (SliceSums){0};
    const size_t each = count * lattice->size[3];
    double *values = allocate(3 * each, sizeof *values);
    return (SliceSums){values, values + each, values + 2 * each};
}

bool flow_measure(Flow *flow, const Gauge *gauge, const FlowSettings *settings, Error *error) {
    const size_t count = (size_t)flow_count(settings);
    double *values = allocate(4 * count, sizeof *values);
    *flow = (Flow){FLOW_ACTIONS[settings->action],
                   (int)count,
                   values,
                   values + count,
                   values + 2 * count,
                   values + 3 * count,
                   create_slices(&gauge->domain->lattice, count)};
    Gauge *flowed = gauge_create_copy(gauge);
    observe(flow, 0, flowed);
    bool ok = true;
    for (int i = 1; i < flow->count && (ok = pause_allows_more(gauge->domain->pause, error)); i++) {
        flow->t[i] = i + 1 < flow->count ? i * settings->step : settings->time;
        advance(flowed, FLOW_C1[settings->action], flow->t[i] - flow->t[i - 1]);
        observe(flow, i, flowed);
        progress_heartbeat(device_log(gauge->domain->device), "flowing, at t = %g of %g",
                           flow->t[i], settings->time);
    }
    if (ok && settings->densities)
        flow->densities = gauge_densities(flowed);
    gauge_destroy(flowed);
    return ok;
}

void flow_destroy(Flow *flow) {
    free(flow->t);
    free(flow->densities.energy);
    free(flow->slices.plaquette_energy);
}
