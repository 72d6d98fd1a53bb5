#include "measure/gauge_observables.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "gauge/wilson_loops.h"

const Key WILSON_LOOP_KEYS[] = {
    {KEY(WilsonLoopSettings, size, KEY_INT), .length = 2, .min = 1, .max = MAX_EXTENT,
     .optional = true, .physics = true,
     .help = "the largest sides in space and time; half the extents if absent"},
    {OPTIONAL_GROUP(WilsonLoopSettings, smearing), .members = LINK_SMEARING_KEYS, .physics = true,
     .help = "of the spatial links; none if absent"},
    {0},
};

// The shortest spatial extent for side 0, and the temporal one for side 1.
static int extent_along(const int size[4], int side) {
    return side ? size[3] : MIN(size[0], MIN(size[1], size[2]));
}

static int largest_side(const WilsonLoopSettings *settings, const int size[4], int side) {
    return settings->size[side] ? settings->size[side] : extent_along(size, side) / 2;
}

bool observables_check(const ObservableSettings *settings, const int size[4], const char *file,
                       const Input *input, Error *error) {
    for (int side = 0; side < 2; side++)
        if (settings->wilson_loops.size[side] > extent_along(size, side))
            return REFUSE(input, "wilson_loops.size", error,
                          "a %s side of %d does not fit into %s, which allows %d",
                          side ? "temporal" : "spatial", settings->wilson_loops.size[side], file,
                          extent_along(size, side));
    return true;
}

double observables_bytes(const ObservableSettings *settings, const int size[4]) {
    const WilsonLoopSettings *loops = &settings->wilson_loops;
    const double numbers =
        (settings->flow.given ? 4.0 * flow_count(&settings->flow) : 0) +
        loops->given * largest_side(loops, size, 0) * largest_side(loops, size, 1);
    return SMALL_FILE_BYTES + sizeof(double) * numbers;
}

static bool measure_loops(Observables *observables, const Gauge *gauge,
                          const WilsonLoopSettings *settings, Error *error) {
    int *size = observables->loop_size;
    for (int side = 0; side < 2; side++)
        size[side] = largest_side(settings, gauge->domain->lattice.size, side);
    observables->wilson_loops = allocate((size_t)size[0] * size[1], sizeof(double));
    Gauge *smeared =
        settings->smearing.given ? gauge_create_smeared(gauge, &settings->smearing) : NULL;
    const bool ok = gauge_wilson_loops(smeared ? smeared : gauge, size[0], size[1],
                                       observables->wilson_loops, error);
    gauge_destroy(smeared);
    for (int i = 0; ok && i < size[0] * size[1]; i++)
        if (!isfinite(observables->wilson_loops[i]))
            return FAIL(error, STATUS_NUMERICAL,
                        "a Wilson loop is not finite, since smeared links are singular");
    return ok;
}

static void measure_paths(Observables *observables, Gauge *gauge, PathList paths) {
    observables->paths = paths;
    for (int i = 0; i < paths.count; i++) {
        Path images[MAX_IMAGES];
        const PathSettings alone = {paths.entries[i].steps, paths.entries[i].step_count, 1};
        observables->path_images[i] = path_images(path_at(paths, i), 4, images);
        const double loops =
            (double)observables->path_images[i] * (double)gauge->domain->lattice.volume;
        observables->path_loops[i] = 1 - gauge_loop_action(gauge, (PathList){&alone, 1}) / loops;
    }
}

bool observables_measure(Observables *observables, Gauge *gauge, const ObservableSettings *settings,
                         Error *error) {
    measure_paths(observables, gauge, settings->paths);
    return (!settings->flow.given ||
            flow_measure(&observables->flow, gauge, &settings->flow, error)) &&
           (!settings->wilson_loops.given ||
            measure_loops(observables, gauge, &settings->wilson_loops, error));
}

void observables_rehearse(Gauge *gauge, const ObservableSettings *settings) {
    ObservableSettings brief = *settings;
    brief.flow.time = fmin(brief.flow.time, brief.flow.step);
    brief.wilson_loops.size[0] = brief.wilson_loops.size[1] = 2;
    Observables observables = {0};
    observables_measure(&observables, gauge, &brief, &(Error){0});
    observables_destroy(&observables);
}

void observables_log(const Observables *observables, Log *log, const char *label) {
    const Flow *flow = &observables->flow;
    if (!flow->count)
        return;
    const int last = flow->count - 1;
    const double t = flow->t[last];
    log_line(log, "%s to t = %g: t^2 E %.6f, Q %.4f", label, t, t * t * flow->clover_energy[last],
             flow->charge[last]);
}

static void put_flow(const Flow *flow, Writer *file) {
    const Shape shape = {VALUE_REAL, {{"flow_time", flow->count}}};
    writer_put_array(file, "flow/t", &shape, flow->t);
    writer_put_array(file, "flow/E_plaquette", &shape, flow->plaquette_energy);
    writer_put_array(file, "flow/E_clover", &shape, flow->clover_energy);
    writer_put_array(file, "flow/Q", &shape, flow->charge);
    writer_put_text(file, "flow", "action", flow->action);
}

static void put_paths(const Observables *observables, Writer *file) {
    const PathList paths = observables->paths;
    int steps[MAX_PATHS][MAX_PATH_STEPS] = {0};
    double action = 0;
    for (int i = 0; i < paths.count; i++) {
        memcpy(steps[i], paths.entries[i].steps, paths.entries[i].step_count * sizeof(int));
        action += paths.entries[i].coefficient * observables->path_images[i] *
                  (1 - observables->path_loops[i]);
    }
    const Axis path = {"path", paths.count};
    writer_put_array(file, "paths/loop", &(Shape){VALUE_REAL, {path}}, observables->path_loops);
    writer_put_array(file, "paths/images", &(Shape){VALUE_INT, {path}}, observables->path_images);
    writer_put_array(file, "paths/steps", &(Shape){VALUE_INT, {path, {"step", MAX_PATH_STEPS}}},
                     steps);
    writer_put_numbers(file, "paths", "action", VALUE_REAL, &action, 1);
}

void observables_put(const Observables *observables, Writer *file) {
    const StoredLoops *stored = &observables->stored;
    writer_put_numbers(file, "/", "plaquette", VALUE_REAL, &stored->loops.plaquette, 1);
    writer_put_numbers(file, "/", "rectangle", VALUE_REAL, &stored->loops.rectangle, 1);
    writer_put_numbers(file, "/", "polyakov", VALUE_COMPLEX, &stored->polyakov, 1);
    if (observables->flow.count)
        put_flow(&observables->flow, file);
    if (observables->paths.count)
        put_paths(observables, file);
    const int *size = observables->loop_size;
    if (observables->wilson_loops)
        writer_put_array(file, "wilson_loops",
                         &(Shape){VALUE_REAL, {{"r", size[0]}, {"t", size[1]}}},
                         observables->wilson_loops);
}

void observables_destroy(Observables *observables) {
    flow_destroy(&observables->flow);
    free(observables->wilson_loops);
}
