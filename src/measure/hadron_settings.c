#include "measure/hadron_settings.h"

#include <math.h>
#include <sys/param.h>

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
    {HADRON_GROUP(three_point), .members = THREE_POINT_KEYS,
     .help = "three-point functions; none if absent"},
    {NAMED_KEY("solver", HadronSettings, quarks.solver, KEY_GROUP), .members = SOLVER_KEYS},
    {KEY(HadronSettings, multigrid, KEY_GROUP), .members = MULTIGRID_KEYS},
    {0},
};

double correlator_numbers(const HadronSettings *settings, const Channels *channels, int times) {
    return (double)settings->sources.count * channels->sink_count * channels->pair_count *
           channel_count(channels) * channels->momentum_count * times;
}

double vertex_numbers(const HadronSettings *settings, int colours) {
    return (double)sources_before(&settings->sources, SOURCE_MOMENTUM, settings->sources.count) *
           settings->quarks.count * VERTEX_MATRICES * pow(4 * colours, 2);
}

double all_three_point_numbers(const HadronSettings *settings, int times) {
    return three_point_numbers(&settings->three_point, times) * settings->sources.count *
           settings->quarks.count;
}

bool has_sequential(const HadronSettings *settings, int index, int quark, SourceType source,
                    int colours) {
    return source != SOURCE_MOMENTUM &&
           (settings->three_point.sequentials[index].hadron == HADRON_PION ||
            (colours == 3 && settings->quarks.items[quark].mu == 0 && !source_is_noise(source)));
}

static double count_for(const HadronSettings *settings, const Channels *channels, SourceType type) {
    const bool *baryons = channels->baryons;
    double hadrons = 0;
    for (const Pair *pair = channels->pairs; pair < channels->pairs + channels->pair_count; pair++)
        hadrons += meson_count(channels, &settings->quarks, *pair) +
                   has_hyperons(settings, *pair, type) * 2 *
                       (baryons[SIGMA] + baryons[LAMBDA] + baryons[XI]);
    for (int quark = 0; quark < settings->quarks.count; quark++)
        hadrons += has_baryons(settings, quark, type) * 2 * (baryons[NUCLEON] + baryons[DELTA]);
    return hadrons * channels->sink_count * channels->momentum_count +
           three_point_numbers(&settings->three_point, 1) * settings->quarks.count;
}

int correlator_count(const HadronSettings *settings, const Channels *channels) {
    const SourceList *sources = &settings->sources;
    double count = 0;
    for (SourceType type = 0; type < SOURCE_TYPES; type++)
        if (type != SOURCE_MOMENTUM && source_of_type(sources, type, 0) < sources->count)
            count += count_for(settings, channels, type) *
                     (type == SOURCE_GAUSSIAN ? sources->widths : 1);
    return (int)fmin(1e9, count);
}

static bool have_equal_spins(const Quarks *quarks) {
    for (int i = 0; i < quarks->count; i++)
        if (quark_spins(&quarks->items[i]) != most_spins(quarks))
            return false;
    return true;
}

static bool names_baryons(const Channels *channels) {
    return channels->needs_baryons || channels_have_hyperons(channels);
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
    else if (source_is_noise(source->type) && names_baryons(&settings->channels))
        cause = "this noise averages baryons to zero; leave correlators.baryons at \"auto\"";
    else if (source_is_noise(source->type) && settings->three_point.needs_nucleon)
        cause = "this noise averages baryons to zero; leave out three_point.hadrons";
    else if (source->type == SOURCE_MOMENTUM &&
             !(have_equal_spins(&settings->quarks) && most_spins(&settings->quarks) == 4))
        cause = "momentum sources are built neither for staggered quarks nor for doublets";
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
    if (no_smearing &&
        settings->channels.sinks[settings->channels.sink_count - 1].kind == SINK_WALL)
        return REFUSE(input, "correlators.sinks", error,
                      "quark %s is staggered, and a wall would mix its tastes", quark->name);
    if (settings->three_point.given && quark_lacks(quark, FEATURE_THREE_POINTS))
        return REFUSE(input, "three_point", error, "quark %s %s", quark->name,
                      quark_lacks(quark, FEATURE_THREE_POINTS));
    const SolverMethod method = settings->quarks.solver.method;
    if ((method == METHOD_BICGSTAB || method == METHOD_MR) && quark_lacks(quark, FEATURE_BICGSTAB))
        return REFUSE(input, "solver.method", error, "quark %s %s; use \"auto\"", quark->name,
                      quark_lacks(quark, FEATURE_BICGSTAB));
    if (settings->three_point.needs_nucleon && quark->mu != 0)
        return REFUSE(input, "three_point.hadrons", error,
                      "that of the nucleon is not built for a twisted mass, which quark %s has",
                      quark->name);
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
           REFUSE(input, settings->three_point.given ? "three_point" : "correlators", error,
                  "these are %d in each file; the limit is %d", count, MAX_CORRELATORS);
}

bool hadrons_resolve(void *settings, const Quarks *quarks, Input *input, Error *error) {
    HadronSettings *own = settings;
    const SolverSettings solver = own->quarks.solver;
    own->quarks = *quarks;
    own->quarks.solver = solver;
    if (!own->correlators.given)
        own->correlators = correlator_defaults(false);
    const int widths = smearing_widths(&own->smearing);
    return sources_resolve(&own->sources, widths, "sources", input, error) &&
           quark_smearing_resolve(&own->smearing, input, error) &&
           channels_resolve(&own->channels, &own->correlators, quarks->items, quarks->count, widths,
                            input, error) &&
           three_point_resolve(&own->three_point, &own->channels, input, error) &&
           check_combinations(own, input, error);
}

// On an open lattice, no sink wraps around.
static bool three_points_fit(const HadronSettings *own, const Subject *subject, const Input *input,
                             Error *error) {
    const ThreePointSettings *settings = &own->three_point;
    if (!settings->given)
        return true;
    if (subject->colours != 3 && settings->needs_nucleon)
        return REFUSE(input, "three_point.hadrons", error,
                      "three quarks make a baryon only in SU(3), and %s is SU(%d)", subject->name,
                      subject->colours);
    int most = subject->size[3] - 1;
    for (int i = 0; subject->is_open && i < own->sources.entry_count; i++)
        most = MIN(most, subject->size[3] - 2 - MAX(1, own->sources.entries[i].position[3]));
    return settings->separations[settings->separation_count - 1] <= most ||
           REFUSE(input, "three_point.separations", error, "may be at most %d on %s%s", most,
                  subject->name,
                  subject->is_open ? ", where the sinks must lie before the open boundary" : "");
}

bool hadrons_check(const void *settings, const Subject *subject, const Input *input, Error *error) {
    const HadronSettings *own = settings;
    const SolverMethod method = own->quarks.solver.method;
    if (subject->colours != 3 && names_baryons(&own->channels))
        return REFUSE(
            input, "correlators.baryons", error,
            "three quarks make a baryon only in SU(3), and %s is SU(%d); \"auto\" leaves them out",
            subject->name, subject->colours);
    const double numbers = correlator_numbers(own, &own->channels, subject->size[3]) +
                           all_three_point_numbers(own, subject->size[3]) +
                           vertex_numbers(own, subject->colours);
    if (numbers > MAX_CORRELATOR_NUMBERS && !may_keep_to_pions(own))
        return REFUSE(input, "correlators", error,
                      "with all sources these are %.0f numbers on %s; the limit is %d", numbers,
                      subject->name, MAX_CORRELATOR_NUMBERS);
    return sources_fit(&own->sources, "sources", subject, input, error) &&
           three_points_fit(own, subject, input, error) &&
           multigrid_check_quarks(method, own->quarks.items, own->quarks.count, subject->colours,
                                  input, error) &&
           multigrid_check(&own->multigrid, method == METHOD_MULTIGRID, subject->lattice, input,
                           error);
}
