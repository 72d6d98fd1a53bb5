// Rectangular Wilson loops in space and time, for the static potential.
#include "gauge/wilson_loops.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "links/smearing.h"
#include "measure/measurement.h"

typedef struct {
    int size[2]; // zeros for half the extents
    LinkSmearing smearing;
    int given;
} WilsonLoopSettings;

static const Key MEMBERS[] = {
    {KEY(WilsonLoopSettings, size, KEY_INT), .length = 2, .min = 1, .max = MAX_EXTENT,
     .optional = true, .physics = true,
     .help = "the largest sides in space and time; half the extents if absent"},
    {OPTIONAL_GROUP(WilsonLoopSettings, smearing), .members = LINK_SMEARING_KEYS, .physics = true,
     .help = "of the spatial links; none if absent"},
    {0},
};

static const Key KEYS[] = {
    {MEASUREMENT_GROUP("wilson_loops", WilsonLoopSettings), .members = MEMBERS,
     .help = "loops in space and time; none if absent"},
    {0},
};

// The shortest spatial extent for side 0, and the temporal one for side 1.
static int extent_along(const int size[4], int side) {
    int shortest = size[0];
    for (int mu = 1; mu < dimensions_of(size) - 1; mu++)
        shortest = MIN(shortest, size[mu]);
    return side ? size[3] : shortest;
}

static int largest_side(const WilsonLoopSettings *settings, const int size[4], int side) {
    return settings->size[side] ? settings->size[side] : extent_along(size, side) / 2;
}

static bool resolve(void *settings, const Quarks *quarks, Input *input, Error *error) {
    (void)quarks;
    WilsonLoopSettings *own = settings;
    return link_smearing_resolve(&own->smearing, "wilson_loops.smearing", input, error);
}

static bool check(const void *settings, const Subject *subject, const Input *input, Error *error) {
    const WilsonLoopSettings *own = settings;
    const int dimensions = dimensions_of(subject->size);
    if (own->smearing.given && dimensions == 2)
        return REFUSE(input, "wilson_loops.smearing", error,
                      "%s has 2 dimensions, and so no spatial staples", subject->name);
    if (own->smearing.paths.count && dimensions < 4)
        return REFUSE(input, "wilson_loops.smearing.paths", error,
                      "are only built for four dimensions, and %s has %d", subject->name,
                      dimensions);
    for (int side = 0; side < 2; side++) {
        const int most = extent_along(subject->size, side) - (side && subject->is_open);
        if (own->size[side] > most)
            return REFUSE(input, "wilson_loops.size", error,
                          "a %s side of %d does not fit into %s, which allows %d",
                          side ? "temporal" : "spatial", own->size[side], subject->name, most);
    }
    return true;
}

static int reach(const void *settings) {
    return paths_reach(((const WilsonLoopSettings *)settings)->smearing.paths).depth;
}

static double bytes(const void *settings, const Subject *subject) {
    return (double)sizeof(double) * largest_side(settings, subject->size, 0) *
           largest_side(settings, subject->size, 1);
}

static bool measure_up_to(Task *task, int most_r, int most_t, Error *error) {
    const LinkSmearing *smearing = &((const WilsonLoopSettings *)task->settings)->smearing;
    const LinkPipeline pipeline = smearing_pipeline(smearing);
    double *loops = allocate((size_t)most_r * most_t, sizeof *loops);
    Gauge *smeared = smearing->given ? pipeline_forward(&pipeline, task->gauge).links : NULL;
    bool ok = gauge_wilson_loops(smeared ? smeared : task->gauge, most_r, most_t, loops, error);
    gauge_destroy(smeared);
    for (int i = 0; ok && i < most_r * most_t; i++)
        ok = isfinite(loops[i]) ||
             FAIL(error, STATUS_NUMERICAL,
                  "a Wilson loop is not finite, since smeared links are singular");
    if (ok)
        writer_put_array(task_file(task), "wilson_loops",
                         &(Shape){VALUE_REAL, {{"r", most_r}, {"t", most_t}}}, loops);
    free(loops);
    return ok;
}

static bool measure(Task *task, Error *error) {
    const int *size = task->gauge->domain->lattice.size;
    return measure_up_to(task, largest_side(task->settings, size, 0),
                         largest_side(task->settings, size, 1), error);
}

static void rehearse(Task *task) {
    measure_up_to(task, 2, 2, &(Error){0});
}

const Measurement WILSON_LOOPS = {
    .uses = IN_MEASURE,
    .keys = KEYS,
    .settings_size = sizeof(WilsonLoopSettings),
    .resolve = resolve,
    .check = check,
    .reach = reach,
    .bytes = bytes,
    .measure = measure,
    .rehearse = rehearse,
};
