// The energy density and the topological charge along the gradient flow.
#include "gauge/flow.h"

#include <math.h>

#include "measure/measurement.h"

static const Key KEYS[] = {
    {MEASUREMENT_GROUP("flow", FlowSettings), .members = FLOW_KEYS,
     .help = "the gradient flow; none if absent"},
    {0},
};

static double bytes(const void *settings, const Subject *subject) {
    const FlowSettings *own = settings;
    return (4.0 + 3 * subject->is_open * subject->size[3]) * sizeof(double) * flow_count(own) +
           own->densities * field_file_bytes(subject->size, 1);
}

static void put_densities(Densities densities, const Lattice *lattice, Writer *file) {
    writer_put_density(file, "flow/density/E", lattice, densities.energy);
    if (lattice_dimensions(lattice) == 4)
        writer_put_density(file, "flow/density/Q", lattice, densities.charge);
}

static void put_flow(const Flow *flow, int times, Writer *file) {
    const Shape shape = {VALUE_REAL, {{"flow_time", flow->count}}};
    writer_put_array(file, "flow/t", &shape, flow->t);
    writer_put_array(file, "flow/E_plaquette", &shape, flow->plaquette_energy);
    writer_put_array(file, "flow/E_clover", &shape, flow->clover_energy);
    writer_put_array(file, "flow/Q", &shape, flow->charge);
    writer_put_text(file, "flow", "action", flow->action);
    if (!flow->slices.charge)
        return;
    const Shape by_slices = {VALUE_REAL, {{"flow_time", flow->count}, {"t", times}}};
    writer_put_array(file, "flow/slices/E_plaquette", &by_slices, flow->slices.plaquette_energy);
    writer_put_array(file, "flow/slices/E_clover", &by_slices, flow->slices.clover_energy);
    writer_put_array(file, "flow/slices/Q", &by_slices, flow->slices.charge);
}

static bool measure(Task *task, Error *error) {
    Flow flow = {0};
    const bool ok = flow_measure(&flow, task->gauge, task->settings, error);
    if (ok) {
        const int last = flow.count - 1;
        const double t = flow.t[last];
        task_log(task, "flow", " to t = %g: t^2 E %.6f, Q %.4f", t,
                 t * t * flow.clover_energy[last], flow.charge[last]);
        put_flow(&flow, task->gauge->domain->lattice.size[3], task_file(task));
        if (flow.densities.energy)
            put_densities(flow.densities, &task->gauge->domain->lattice, task_file(task));
    }
    flow_destroy(&flow);
    return ok;
}

// One step takes as much memory as all.
static void rehearse(Task *task) {
    FlowSettings brief = *(const FlowSettings *)task->settings;
    brief.time = fmin(brief.time, brief.step);
    Flow flow = {0};
    flow_measure(&flow, task->gauge, &brief, &(Error){0});
    flow_destroy(&flow);
}

const Measurement FLOW = {
    .uses = IN_MEASURE | ONLINE,
    .keys = KEYS,
    .settings_size = sizeof(FlowSettings),
    .bytes = bytes,
    .measure = measure,
    .rehearse = rehearse,
};
