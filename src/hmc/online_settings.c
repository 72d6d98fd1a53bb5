#include "hmc/online_settings.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

#define SOURCES_PATH "correlators.sources"
#define EVERY_RULES \
    .min = 1, .max = 1e9, .fallback = "10", .help = "trajectories between measurements"

static const double TOLERANCE = 1e-10;

const Key ONLINE_FLOW_KEYS[] = {
    {KEY(FlowSettings, every, KEY_INT), EVERY_RULES}, FLOW_KEYS(false), {0}};

const Key ONLINE_CORRELATOR_KEYS[] = {
    {KEY(OnlineCorrelators, every, KEY_INT), EVERY_RULES},
    {SOURCES_KEY(OnlineCorrelators, hadrons.sources), .members = ONLINE_SOURCE_KEYS,
     .fallback = "( { type = \"z4\"; random = true; } )", .help = "points, walls or noise"},
    {0},
};

static bool resolve_sources(SourceList *sources, const int size[4], const Input *input,
                            Error *error) {
    for (int i = 0; i < sources->entry_count; i++)
        if (sources->entries[i].type == SOURCE_GAUSSIAN || sources->entries[i].type == SOURCE_FILE)
            return source_refuse(SOURCES_PATH, i, "type", "this type is only for lqcd invert",
                                 input, error);
    return sources_resolve(sources, SOURCES_PATH, input, error) &&
           sources_fit(sources, SOURCES_PATH, size, "the lattice", input, error);
}

bool online_settings_resolve(OnlineSettings *settings, const ActionSettings *action,
                             const int size[4], Input *input, Error *error) {
    if (!settings->correlators.given)
        return true;
    if (!action->quark_count)
        return REFUSE(input, "correlators", error,
                      "are those of the sea quarks, and this run has none; use lqcd invert");
    HadronSettings *hadrons = &settings->correlators.hadrons;
    hadrons->quark_count = action->quark_count;
    hadrons->quarks =
        input_own(input, allocate((size_t)action->quark_count, sizeof(QuarkSettings)));
    for (int i = 0; i < action->quark_count; i++) {
        hadrons->quarks[i] = action->quarks[i];
        memcpy(hadrons->quarks[i].boundary, action->boundary, sizeof action->boundary);
    }
    hadrons->solver = action->solver; // their plan has no multigrid, so that means "auto"
    hadrons->solver.tolerance = TOLERANCE;
    hadrons->solver.slice_tolerance = NAN;
    hadrons->correlators = correlator_defaults(true);
    return resolve_sources(&hadrons->sources, size, input, error) &&
           channels_resolve(&hadrons->channels, &hadrons->correlators, hadrons->quarks,
                            hadrons->quark_count, false, input, error);
}
