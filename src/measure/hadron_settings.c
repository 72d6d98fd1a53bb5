#include "measure/hadron_settings.h"

#include <math.h>

#include "multigrid/choice.h"

#define HADRON_GROUP(member) OPTIONAL_GROUP(HadronSettings, member), .physics = true

const Key HADRON_KEYS[] = {
    {SOURCES_KEY(HadronSettings, sources), .members = SOURCE_KEYS, .fallback = "( {} )",
     .physics = true, .help = "correlators are averaged over those of each type"},
    {KEY(HadronSettings, seed, KEY_LONG), .optional = true, .physics = true,
     .help = "any 64-bit integer; needed for noise and random positions"},
    {HADRON_GROUP(smearing), .members = QUARK_SMEARING_KEYS,
     .help = "of Gaussian sources and sinks"},
    {HADRON_GROUP(correlators), .members = CORRELATOR_KEYS, .help = "which ones are computed"},
    {NAMED_KEY("solver", HadronSettings, quarks.solver, KEY_GROUP), .members = SOLVER_KEYS},
    {KEY(HadronSettings, multigrid, KEY_GROUP), .members = MULTIGRID_KEYS},
    {0},
};

double correlator_numbers(const HadronSettings *settings, const Channels *channels, int times) {
    return (double)settings->sources.count * channels->sink_count * channels->pair_count *
           channel_count(channels) * channels->momentum_count * times;
}

int correlator_count(const HadronSettings *settings, const Channels *channels) {
    double hadrons = 0;
    for (SourceType type = 0; type < SOURCE_TYPES; type++) {
        if (source_of_type(&settings->sources, type, 0) == settings->sources.count)
            continue;
        for (int i = 0; i < channels->pair_count; i++)
            hadrons += meson_count(channels, &settings->quarks, channels->pairs[i]);
        for (int quark = 0; quark < settings->quarks.count; quark++)
            hadrons += has_baryons(settings, quark, type) * 2 *
                       (channels->baryons[NUCLEON] + channels->baryons[DELTA]);
    }
    return (int)fmin(1e9, hadrons * channels->sink_count * channels->momentum_count);
}

static bool have_equal_spins(const Quarks *quarks) {
    for (int i = 0; i < quarks->count; i++)
        if (quark_spins(&quarks->items[i]) != most_spins(quarks))
            return false;
    return true;
}

static bool check_source(const HadronSettings *settings, int entry, const Input *input,
                         Error *error) {
    const SourceSettings *source = &settings->sources.entries[entry];
    const char *cause = NULL;
    if (source->type == SOURCE_GAUSSIAN && !settings->smearing.given)
        cause = NEEDS_SMEARING;
    else if (source->file && !have_equal_spins(&settings->quarks))
        cause = "one file cannot be the source of both Wilson and staggered quarks, nor of a "
                "doublet and another";
    else if (source_is_noise(source->type) && settings->channels.needs_baryons)
        cause = "this noise averages baryons to zero; leave correlators.baryons at \"auto\"";
    else if (source_fills_slice(source->type) && !channels_are_at_rest(&settings->channels))
        cause = "a whole time slice makes no hadrons with correlators.momenta; give a quark the "
                "boundary [2, 0, 0, 1] for the momentum [1, 0, 0], and list its pair";
    if (cause)
        return source_refuse("sources", entry, "type", cause, input, error);
    return input_has(input, "seed") || !(source->random || source_is_noise(source->type)) ||
           source_refuse("sources", entry, source->random ? "random" : "type",
                         "needs a seed, as in seed = 1; outside any group", input, error);
}

static bool check_quark(const HadronSettings *settings, const QuarkSettings *quark,
                        const Input *input, Error *error) {
    const char *no_smearing = quark_lacks(quark, FEATURE_SMEARING),
               *no_baryons = quark_lacks(quark, FEATURE_BARYONS);
    if (no_smearing && settings->smearing.given)
        return REFUSE(input, "smearing", error, "quark %s %s", quark->name, no_smearing);
    // Beside a Wilson quark, a doublet is there for its mesons.
    return !no_baryons || !settings->channels.needs_baryons ||
           (quark_is_doublet(quark) && channels_have_baryons(&settings->channels)) ||
           REFUSE(input, "correlators.baryons", error, "quark %s %s; \"auto\" leaves them out",
                  quark->name, no_baryons);
}

static bool check_combinations(const HadronSettings *settings, const Input *input, Error *error) {
    for (int i = 0; i < settings->quarks.count; i++)
        if (!check_quark(settings, &settings->quarks.items[i], input, error))
            return false;
    for (int i = 0; i < settings->sources.entry_count; i++)
        if (!check_source(settings, i, input, error))
            return false;
    const int count = correlator_count(settings, &settings->channels);
    return count <= MAX_CORRELATORS ||
           REFUSE(input, "correlators", error, "these are %d in each file; the limit is %d", count,
                  MAX_CORRELATORS);
}

bool hadrons_resolve(void *settings, const Quarks *quarks, Input *input, Error *error) {
    HadronSettings *own = settings;
    const SolverSettings solver = own->quarks.solver;
    own->quarks = *quarks;
    own->quarks.solver = solver;
    if (!own->correlators.given)
        own->correlators = correlator_defaults(false);
    return sources_resolve(&own->sources, "sources", input, error) &&
           quark_smearing_resolve(&own->smearing, input, error) &&
           channels_resolve(&own->channels, &own->correlators, quarks->items, quarks->count,
                            own->smearing.given, input, error) &&
           check_combinations(own, input, error);
}

bool hadrons_check(const void *settings, const Subject *subject, const Input *input, Error *error) {
    const HadronSettings *own = settings;
    const SolverMethod method = own->quarks.solver.method;
    if (subject->colours != 3 && own->channels.needs_baryons)
        return REFUSE(
            input, "correlators.baryons", error,
            "three quarks make a baryon only in SU(3), and %s is SU(%d); \"auto\" leaves them out",
            subject->name, subject->colours);
    const double numbers = correlator_numbers(own, &own->channels, subject->size[3]);
    if (numbers > MAX_CORRELATOR_NUMBERS && !may_keep_to_pions(own))
        return REFUSE(input, "correlators", error,
                      "with all sources these are %.0f numbers on %s; the limit is %d", numbers,
                      subject->name, MAX_CORRELATOR_NUMBERS);
    return sources_fit(&own->sources, "sources", subject, input, error) &&
           multigrid_check_quarks(method, own->quarks.items, own->quarks.count, subject->colours,
                                  input, error) &&
           multigrid_check(&own->multigrid, method == METHOD_MULTIGRID, subject->lattice, input,
                           error);
}
