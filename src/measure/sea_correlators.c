// The pion and PCAC correlators of a run's sea quarks, as an entry of the registry.
#include <math.h>

#include "measure/correlator_file.h"
#include "measure/hadrons.h"

#define SOURCES_PATH "correlators.sources"

static const double TOLERANCE = 1e-10;

static const Key MEMBERS[] = {
    {SOURCES_KEY(HadronSettings, sources), .members = ONLINE_SOURCE_KEYS,
     .fallback = "( { type = \"z4\"; random = true; } )", .help = "points, walls or noise"},
    {0},
};

static const Key KEYS[] = {
    {MEASUREMENT_GROUP("correlators", HadronSettings), .members = MEMBERS,
     .help = "the sea quarks' pion and PCAC correlators within the run; none if absent"},
    {0},
};

static Quarks as_valence(const Quarks *sea) {
    Quarks valence = *sea;
    valence.solver.tolerance = TOLERANCE;
    valence.solver.slice_tolerance = NAN;
    return valence;
}

static bool resolve(void *settings, const Quarks *sea, Input *input, Error *error) {
    HadronSettings *own = settings;
    if (!sea->count)
        return REFUSE(input, "correlators", error,
                      "are those of the sea quarks, and this run has none; use lqcd invert");
    for (int i = 0; i < own->sources.entry_count; i++)
        if (own->sources.entries[i].type == SOURCE_GAUSSIAN ||
            own->sources.entries[i].type == SOURCE_FILE ||
            own->sources.entries[i].type == SOURCE_MOMENTUM)
            return source_refuse(SOURCES_PATH, i, "type", "this type is only for lqcd invert",
                                 input, error);
    own->quarks = as_valence(sea);
    own->correlators = correlator_defaults(true);
    return sources_resolve(&own->sources, 0, SOURCES_PATH, input, error) &&
           channels_resolve(&own->channels, &own->correlators, own->quarks.items, sea->count, 0,
                            input, error);
}

static bool check(const void *settings, const Subject *subject, const Input *input, Error *error) {
    const HadronSettings *own = settings;
    return sources_fit(&own->sources, SOURCES_PATH, subject, input, error);
}

// It has no multigrid, so that method means "auto".
static HadronPlan plan_of(const Task *task) {
    const HadronSettings *settings = task->settings;
    return (HadronPlan){.settings = settings,
                        .colours = task->gauge->colours,
                        .channels = settings->channels,
                        .solves = {.quarks = &settings->quarks, .batch = task->batch}};
}

static bool measure(Task *task, Error *error) {
    const HadronPlan plan = plan_of(task);
    return hadrons_measure(task, &plan, task->stream, error);
}

static void rehearse(Task *task) {
    const HadronPlan plan = plan_of(task);
    hadrons_rehearse(task->gauge, &plan);
}

const Measurement SEA_CORRELATORS = {
    .uses = IN_HMC,
    .keys = KEYS,
    .settings_size = sizeof(HadronSettings),
    .online_result = &CORRELATOR_RESULT,
    .solves = true,
    .resolve = resolve,
    .check = check,
    .bytes = correlator_file_bytes,
    .measure = measure,
    .rehearse = rehearse,
};
