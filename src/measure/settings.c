#include "measure/settings.h"

#include <math.h>
#include <sys/param.h>

#include "base/memory.h"
#include "dirac/boundary.h"
#include "measure/source_file.h"
#include "multigrid/choice.h"

static const Key OUTPUT_KEYS[] = {
    {KEY(CampaignOutput, directory, KEY_TEXT), .is_path = true, .fallback = "\"props\"",
     .help = "where results go"},
    {KEY(CampaignOutput, propagators, KEY_BOOL), .fallback = "false",
     .help = "whether to store propagators beside the correlators"},
    {0},
};

#define HADRON_KEY(member, key_type) NAMED_KEY(#member, InvertSettings, hadrons.member, key_type)
#define HADRON_GROUP(member) \
    NAMED_OPTIONAL_GROUP(#member, InvertSettings, hadrons.member), .physics = true

const Key INVERT_KEYS[] = {
    CAMPAIGN_KEYS,
    {HADRON_KEY(quarks, KEY_GROUP), KEY_LIST(InvertSettings, hadrons.quark_count, MAX_QUARKS),
     .members = VALENCE_QUARK_KEYS, .group_size = sizeof(QuarkSettings), .physics = true,
     .help = "the valence quarks, as ( { ... }, ... ), or \"sea\" for the ensemble's own"},
    {HADRON_KEY(boundary, KEY_REAL), BOUNDARY_RULES},
    {SOURCES_KEY(InvertSettings, hadrons.sources), .members = SOURCE_KEYS, .fallback = "( {} )",
     .physics = true, .help = "correlators are averaged over those of each type"},
    {KEY(InvertSettings, seed, KEY_LONG), .optional = true, .physics = true,
     .help = "any 64-bit integer; needed for noise and random positions"},
    {HADRON_GROUP(smearing), .members = QUARK_SMEARING_KEYS,
     .help = "of Gaussian sources and sinks"},
    {HADRON_GROUP(correlators), .members = CORRELATOR_KEYS, .help = "which ones are computed"},
    {HADRON_KEY(solver, KEY_GROUP), .members = SOLVER_KEYS},
    {HADRON_KEY(multigrid, KEY_GROUP), .members = MULTIGRID_KEYS},
    {KEY(CampaignSettings, output, KEY_GROUP), .members = OUTPUT_KEYS},
    {0},
};

const double *boundary_of(const HadronSettings *settings, int quark) {
    return quark_boundary(&settings->quarks[quark], settings->boundary);
}

int most_spins(const HadronSettings *settings) {
    int spins = 1;
    for (int i = 0; i < settings->quark_count; i++)
        spins = MAX(spins, quark_spins(&settings->quarks[i]));
    return spins;
}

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
            hadrons += is_staggered(&settings->quarks[channels->pairs[i].quark])
                           ? 1
                           : channels->meson_count;
        for (int quark = 0; quark < settings->quark_count; quark++)
            hadrons += has_baryons(settings, quark, type) * 2 *
                       (channels->baryons[NUCLEON] + channels->baryons[DELTA]);
    }
    return (int)fmin(1e9, hadrons * channels->sink_count * channels->momentum_count);
}

static bool check_source(const HadronSettings *settings, int entry, const Input *input,
                         Error *error) {
    const SourceSettings *source = &settings->sources.entries[entry];
    const char *cause = NULL;
    if (source->type == SOURCE_GAUSSIAN && !settings->smearing.given)
        cause = NEEDS_SMEARING;
    else if (source->file && most_spins(settings) > 1 &&
             first_staggered(settings->quarks, settings->quark_count))
        cause = "one file cannot be the source of both Wilson and staggered quarks";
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

static bool check_staggered(const HadronSettings *settings, const Input *input, Error *error) {
    const QuarkSettings *quark = first_staggered(settings->quarks, settings->quark_count);
    if (quark && settings->smearing.given)
        return REFUSE(
            input, "smearing", error,
            "quark %s is staggered, and smearing over nearest neighbours would mix its tastes",
            quark->name);
    return !quark || !settings->channels.needs_baryons ||
           REFUSE(
               input, "correlators.baryons", error,
               "quark %s is staggered, and has only its Goldstone pion; \"auto\" leaves them out",
               quark->name);
}

static bool check_combinations(const HadronSettings *settings, const Input *input, Error *error) {
    for (int i = 0; i < settings->sources.entry_count; i++)
        if (!check_source(settings, i, input, error))
            return false;
    for (int i = 0; settings->channels.needs_baryons && i < settings->quark_count; i++)
        if (settings->quarks[i].mu != 0)
            return REFUSE(input, "correlators.baryons", error,
                          "quark %s has a twisted mass, whose baryons would need the twist angle; "
                          "\"auto\" leaves them out",
                          settings->quarks[i].name);
    const int count = correlator_count(settings, &settings->channels);
    return count <= MAX_CORRELATORS ||
           REFUSE(input, "correlators", error, "these are %d in each file; the limit is %d", count,
                  MAX_CORRELATORS);
}

static bool resolve(HadronSettings *settings, Input *input, Error *error) {
    if (!settings->correlators.given)
        settings->correlators = correlator_defaults(false);
    return quarks_resolve(settings->quarks, settings->quark_count, input, error) &&
           sources_resolve(&settings->sources, "sources", input, error) &&
           quark_smearing_resolve(&settings->smearing, input, error) &&
           channels_resolve(&settings->channels, &settings->correlators, settings->quarks,
                            settings->quark_count, settings->smearing.given, input, error) &&
           check_staggered(settings, input, error) && check_combinations(settings, input, error);
}

static int reach_of(const HadronSettings *settings) {
    int reach = paths_reach(settings->smearing.links.paths).depth;
    for (int i = 0; i < settings->quark_count; i++)
        if (is_staggered(&settings->quarks[i]))
            reach = MAX(reach, recipe_reach(&settings->quarks[i].links));
    return reach;
}

const CampaignSettings *invert_settings_read(Input *input, Error *error) {
    InvertSettings *settings = input_own(input, allocate(1, sizeof *settings));
    if (!input_read(input, INVERT_KEYS, settings, error) ||
        !resolve(&settings->hadrons, input, error))
        return NULL;
    settings->campaign.lattice.reach = reach_of(&settings->hadrons);
    return &settings->campaign;
}

bool invert_settings_check(const CampaignSettings *settings, const Configuration *item,
                           const Input *input, Error *error) {
    const HadronSettings *own = &invert_settings(settings)->hadrons;
    const int colours = item->header.colours;
    if (colours != 3 && own->channels.needs_baryons)
        return REFUSE(
            input, "correlators.baryons", error,
            "three quarks make a baryon only in SU(3), and %s is SU(%d); \"auto\" leaves them out",
            item->path, colours);
    if (item->is_among_replicas && source_files_are_numbered(&own->sources))
        return REFUSE(input, "sources", error,
                      "{number} would give all replicas the same source files; run a job for each "
                      "replica, with a directory of its own");
    const double numbers = correlator_numbers(own, &own->channels, item->header.size[3]);
    if (numbers > MAX_CORRELATOR_NUMBERS && !may_keep_to_pions(own))
        return REFUSE(input, "correlators", error,
                      "with all sources these are %.0f numbers on %s; the limit is %d", numbers,
                      item->path, MAX_CORRELATOR_NUMBERS);
    return sources_fit(&own->sources, "sources", item->header.size, item->path, input, error) &&
           multigrid_check_quarks(own->solver.method, own->quarks, own->quark_count, colours, input,
                                  error) &&
           multigrid_check(&own->multigrid, own->solver.method == METHOD_MULTIGRID, &item->lattice,
                           input, error);
}
