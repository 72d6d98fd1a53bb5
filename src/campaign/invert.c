// `lqcd invert`: it solves a propagator at a time, stores those if asked, and saves its partial
// results so that a later job can go on from them.
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "campaign/results.h"
#include "campaign/sea.h"
#include "measure/hadrons.h"
#include "measure/source_file.h"

enum { SECONDS_BETWEEN_PARTIALS = 600 };

static const ResultKind PROPAGATOR = {"prop", "lqcd propagator"};
static const Result PARTIAL = {{"partial", "lqcd partial correlators"}, .is_scratch = true};

static const Key OUTPUT_KEYS[] = {
    {KEY(CampaignOutput, directory, KEY_TEXT), .is_path = true, .fallback = "\"props\"",
     .help = "where results go"},
    {KEY(CampaignOutput, propagators, KEY_BOOL), .fallback = "false",
     .help = "whether to store propagators beside the correlators"},
    {0},
};

const Key INVERT_KEYS[] = {
    CAMPAIGN_KEYS,
    {QUARKS_KEY, .members = VALENCE_QUARK_KEYS,
     .help = "the valence quarks, as ( { ... }, ... ), or \"sea\" for the ensemble's own"},
    {BOUNDARY_KEY},
    {MEASUREMENT_KEYS(CampaignSettings, measurements)},
    {KEY(CampaignSettings, output, KEY_GROUP), .members = OUTPUT_KEYS},
    {0},
};

// The work on one configuration.
typedef struct {
    const Visit *visit;
    Campaign *campaign;
    Configuration *item;
    Hadrons *hadrons; // while they are computed
    int saved;        // the propagators in the partial file
    double saved_at;
    bool has_result; // it does if only a propagator's file was missing
} Inversion;

static const HadronSettings *wanted(const CampaignSettings *settings) {
    return measurements_settings(&settings->measurements, &HADRONS);
}

// Of the first `count` propagators, with their sequential ones.
static long columns_of(const HadronSettings *settings, const Configuration *item, int count) {
    const int colours = item->header.colours;
    long columns = 0;
    for (int i = 0; i < count; i++) {
        const int quark = i % settings->quarks.count;
        const Source source = source_at(&settings->sources, i / settings->quarks.count,
                                        &item->lattice, (RandomStream){0});
        long propagators = 1;
        for (int k = 0; k < settings->three_point.sequential_count; k++)
            propagators += has_sequential(settings, k, quark, source.type, colours);
        columns += propagators * colours * quark_spins(&settings->quarks.items[quark]);
    }
    return columns;
}

// The caller frees it.
static char *file_suffix(const HadronSettings *settings, int propagator) {
    return text_format(".%s.%d", settings->quarks.items[propagator % settings->quarks.count].name,
                       propagator / settings->quarks.count);
}

// Of the first `count`, if they are wanted at all.
static bool check_propagators(const Campaign *campaign, Configuration *item, int count,
                              bool *are_current, Error *error) {
    bool ok = *are_current = true;
    for (int i = 0; ok && *are_current && campaign->settings->output.propagators && i < count;
         i++) {
        char *suffix = file_suffix(wanted(campaign->settings), i);
        ok = result_check(campaign, item, (Result){PROPAGATOR, suffix}, CHECK_HEADER, are_current,
                          error);
        free(suffix);
    }
    return ok;
}

static bool check_all_propagators(const Campaign *campaign, Configuration *item, bool *are_current,
                                  Error *error) {
    return check_propagators(campaign, item, propagator_count(wanted(campaign->settings)),
                             are_current, error);
}

static bool load_partial(Inversion *inversion, const char *path, Error *error) {
    const Campaign *campaign = inversion->campaign;
    Correlators *correlators = &inversion->hadrons->correlators;
    bool is_usable = false;
    const bool ok =
        result_check(campaign, inversion->item, PARTIAL, CHECK_WHOLE, &is_usable, error) &&
        (!is_usable || correlators_load_partial(correlators, campaign->comm, path, error)) &&
        check_propagators(campaign, inversion->item, correlators->done, &is_usable, error);
    if (!ok || !is_usable)
        correlators->done = 0;
    return ok;
}

// Afterwards any partial file is this inversion's own.
static bool resume(Inversion *inversion, Error *error) {
    Campaign *campaign = inversion->campaign;
    const Correlators *correlators = &inversion->hadrons->correlators;
    char *path = result_path(campaign, inversion->item, PARTIAL);
    const bool ok =
        load_partial(inversion, path, error) &&
        (correlators->done || ON_ROOT(campaign->comm,
                                      directory_set_aside(&campaign->directory, path,
                                                          "this job cannot go on from it", error),
                                      error));
    if (correlators->done)
        log_line(campaign->log, "  continuing after %d propagators", correlators->done);
    inversion->saved = inversion->hadrons->next = correlators->done;
    campaign->progress.total -=
        columns_of(correlators->settings, inversion->item, correlators->done);
    free(path);
    return ok;
}

static bool save_partial(Inversion *inversion, Error *error) {
    const Correlators *correlators = &inversion->hadrons->correlators;
    if (correlators->done == inversion->saved)
        return true;
    inversion->saved = correlators->done;
    inversion->saved_at = clock_seconds();
    Writer *file = result_begin(inversion->campaign, inversion->item, PARTIAL);
    correlators_put_partial(correlators, file);
    return writer_publish(file, error);
}

static Writer *begin_propagator(const Inversion *inversion, Result result) {
    const Hadrons *hadrons = inversion->hadrons;
    const HadronSettings *settings = hadrons->plan.settings;
    const int index = hadrons->next % settings->quarks.count;
    const Source source = source_at(&settings->sources, hadrons->next / settings->quarks.count,
                                    hadrons->correlators.lattice, hadrons->correlators.stream);
    Writer *file = result_begin(inversion->campaign, inversion->item, result);
    writer_put_text(file, "/", "quark", settings->quarks.items[index].name);
    quark_put(&settings->quarks.items[index], settings->quarks.boundary, "/", file);
    writer_put_text(file, "/", "source_type", SOURCE_NAMES[source.type]);
    writer_put_numbers(file, "/", "source_position", VALUE_INT, source.position, 4);
    visit_put_gauge(inversion->visit, file);
    return file;
}

// Gives no file if propagators are not wanted, or if a killed job has left this one.
static bool open_propagator(const Inversion *inversion, Writer **file, Error *error) {
    if (!inversion->campaign->settings->output.propagators)
        return true;
    char *suffix = file_suffix(inversion->hadrons->plan.settings, inversion->hadrons->next);
    const Result result = {PROPAGATOR, suffix};
    bool is_there = false;
    const bool ok = result_check(inversion->campaign, inversion->item, result, CHECK_WHOLE_QUIETLY,
                                 &is_there, error);
    *file = ok && !is_there ? begin_propagator(inversion, result) : NULL;
    free(suffix);
    return ok;
}

static bool next_propagator(Inversion *inversion, Error *error) {
    Campaign *campaign = inversion->campaign;
    Writer *file = NULL;
    if (!open_propagator(inversion, &file, error))
        return false;
    if ((file && !writer_is_sound(file)) ||
        hadrons_advance(inversion->hadrons, file, &campaign->progress, campaign->log, error))
        return !file || writer_publish(file, error);
    writer_discard(file);
    return FAIL_WITHIN(error, "%s", inversion->item->path);
}

// A step is a propagator, with those that it makes mesons with.
static bool next_step(Inversion *inversion, Error *error) {
    Campaign *campaign = inversion->campaign;
    const bool is_due = clock_seconds() > inversion->saved_at + SECONDS_BETWEEN_PARTIALS;
    if (comm_any(campaign->comm, is_due) && !save_partial(inversion, error))
        return false;
    if (!pause_allows_step(&campaign->pause))
        return FAIL_LOGGED(error, STATUS_PAUSED);
    do {
        if (!next_propagator(inversion, error))
            return false;
    } while (inversion->hadrons->correlators.done < inversion->hadrons->next);
    pause_end_step(&campaign->pause);
    return true;
}

static bool solve_propagators(void *context, Hadrons *hadrons, Error *error) {
    Inversion *inversion = context;
    inversion->hadrons = hadrons;
    inversion->saved_at = clock_seconds();
    bool ok = resume(inversion, error);
    while (ok && hadrons->next < propagator_count(hadrons->plan.settings))
        ok = next_step(inversion, error);
    if (ok)
        return result_check(inversion->campaign, inversion->item, (Result){CORRELATOR_RESULT},
                            CHECK_WHOLE_QUIETLY, &inversion->has_result, error);
    Error further;
    if (!save_partial(inversion, &further) && error->status != STATUS_FILE)
        *error = further;
    return false;
}

static Writer *begin_file(void *context) {
    const Inversion *inversion = context;
    return inversion->has_result ? NULL : visit_begin_result(inversion->visit);
}

static bool measure(Visit *visit, Error *error) {
    Campaign *campaign = visit->campaign;
    const Measurements *set = &campaign->settings->measurements;
    Task task = visit_task(visit);
    Inversion inversion = {.visit = visit, .campaign = campaign, .item = visit->item};
    task.context = &inversion;
    task.begin_file = begin_file;
    task.solve_propagators = solve_propagators;
    if (!measurements_run(set, measurements_wanted(set), task, error))
        return !inversion.hadrons && error->status == STATUS_NUMERICAL &&
               FAIL_WITHIN(error, "%s", visit->item->path);
    char *partial = result_path(campaign, visit->item, PARTIAL);
    if (comm_is_root(campaign->comm))
        directory_remove(&campaign->directory, partial, &(Error){0});
    free(partial);
    return true;
}

static void describe(const Domain *domain, Assignment assignment, Log *log) {
    const HadronPlan plan =
        hadrons_plan(domain, wanted(assignment.settings), assignment.header->colours);
    char *text = multigrid_plan_text(&plan.solves.multigrid);
    if (plan.solves.multigrid.coarse_levels)
        log_line(log, "# multigrid%s: %s",
                 plan.settings->quarks.solver.method == METHOD_AUTO ? ", where it pays" : "", text);
    log_line(log, "# columns at once: %d%s", plan.solves.batch,
             hadrons_keep_to_pions(&plan) ? ", and only pions" : "");
    free(text);
}

static long units(const CampaignSettings *all, const Configuration *item) {
    const HadronSettings *settings = wanted(all);
    return columns_of(settings, item, propagator_count(settings));
}

static double propagator_bytes(Assignment assignment) {
    const HadronSettings *settings = wanted(assignment.settings);
    const GaugeHeader *header = assignment.header;
    double bytes = 0;
    for (int i = 0; assignment.settings->output.propagators && i < settings->quarks.count; i++) {
        const int columns = quark_spins(&settings->quarks.items[i]) * header->colours;
        bytes += settings->sources.count * field_file_bytes(header->size, columns * columns);
    }
    return bytes;
}

static bool check_other_files(const Campaign *campaign, const Configuration *item, Error *error) {
    const HadronSettings *settings = wanted(campaign->settings);
    const Shape shape =
        propagator_shape(item->header.size, most_spins(&settings->quarks), item->header.colours);
    return source_files_check(&settings->sources, item->number, &shape, error);
}

static bool stamp_other_files(const CampaignSettings *settings, Configuration *item, Error *error) {
    free(item->source_stamp);
    return source_files_stamp(&wanted(settings)->sources, item->number, &item->source_stamp, error);
}

static void doubt_gauge(const CampaignSettings *settings, const Configuration *item, Log *log) {
    const HadronSettings *own = wanted(settings);
    const FixingSettings *fixing = measurements_settings(&settings->measurements, &GAUGE_FIXING);
    const char *condition =
        fixing->given ? GAUGE_CONDITIONS[fixing->gauge] : item->header.condition;
    if (source_of_type(&own->sources, SOURCE_MOMENTUM, 0) < own->sources.count &&
        strcmp(condition, GAUGE_CONDITIONS[GAUGE_LANDAU]) != 0)
        log_notice(log,
                   "momentum sources need Landau gauge, and %s is not known to be in it; see the "
                   "group gauge_fixing",
                   item->path);
    const bool has_wall = own->channels.sinks[own->channels.sink_count - 1].kind == SINK_WALL ||
                          source_of_type(&own->sources, SOURCE_WALL, 0) < own->sources.count;
    if (has_wall && !*condition)
        log_notice(
            log,
            "walls are noisy without a fixed gauge, and %s is not known to have one; see the group "
            "gauge_fixing",
            item->path);
}

static void doubt(const CampaignSettings *settings, const Configuration *item, Log *log) {
    doubt_gauge(settings, item, log);
    const HadronSettings *own = wanted(settings);
    for (int i = 0; i < own->quarks.count; i++)
        sea_compare(item, &own->quarks.items[i], boundary_of(&own->quarks, i), log);
}

static bool check(const CampaignSettings *settings, const Configuration *item, const Input *input,
                  Error *error) {
    return !item->is_among_replicas || !source_files_are_numbered(&wanted(settings)->sources) ||
           REFUSE(input, "sources", error,
                  "{number} would give all replicas the same source files; run a job for each "
                  "replica, with a directory of its own");
}

const CampaignKind INVERT_CAMPAIGN = {
    .keys = INVERT_KEYS,
    .use = IN_INVERT,
    .result = &CORRELATOR_RESULT,
    .file_names = (const char *const[]){"prop", "partial", "corr", NULL},
    .unit = "columns",
    .measure = measure,
    .units = units,
    .other_bytes = propagator_bytes,
    .check = check,
    .doubt = doubt,
    .check_other_files = check_other_files,
    .stamp_other_files = stamp_other_files,
    .describe = describe,
    .check_the_rest = check_all_propagators,
};
