#include "measure/invert.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "measure/correlator_file.h"
#include "measure/hadrons.h"
#include "measure/results.h"
#include "measure/sea.h"
#include "measure/source_file.h"

enum { SECONDS_BETWEEN_PARTIALS = 600 };

static const ResultKind PROPAGATOR = {"prop", "lqcd propagator"};
static const Result PARTIAL = {{"partial", "lqcd partial correlators"}, .is_scratch = true};

// The work on one configuration.
typedef struct {
    Campaign *campaign;
    Configuration *item;
    Hadrons hadrons;
    int saved; // the propagators in the partial file
    double saved_at;
} Inversion;

static const HadronSettings *wanted(const CampaignSettings *settings) {
    return &invert_settings(settings)->hadrons;
}

// Of the first `count` propagators.
static long columns_of(const HadronSettings *settings, int colours, int count) {
    long columns = 0;
    for (int i = 0; i < count; i++)
        columns += (long)colours * quark_spins(&settings->quarks[i % settings->quark_count]);
    return columns;
}

// The caller frees it.
static char *file_suffix(const HadronSettings *settings, int propagator) {
    return text_format(".%s.%d", settings->quarks[propagator % settings->quark_count].name,
                       propagator / settings->quark_count);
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
    Correlators *correlators = &inversion->hadrons.correlators;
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
    const Correlators *correlators = &inversion->hadrons.correlators;
    char *path = result_path(campaign, inversion->item, PARTIAL);
    const bool ok =
        load_partial(inversion, path, error) &&
        (correlators->done || ON_ROOT(campaign->comm,
                                      directory_set_aside(&campaign->directory, path,
                                                          "this job cannot go on from it", error),
                                      error));
    if (correlators->done)
        log_line(campaign->log, "  continuing after %d propagators", correlators->done);
    inversion->saved = inversion->hadrons.next = correlators->done;
    campaign->progress.total -=
        columns_of(correlators->settings, inversion->item->header.colours, correlators->done);
    free(path);
    return ok;
}

static bool save_partial(Inversion *inversion, Error *error) {
    const Correlators *correlators = &inversion->hadrons.correlators;
    if (correlators->done == inversion->saved)
        return true;
    inversion->saved = correlators->done;
    inversion->saved_at = clock_seconds();
    Writer *file = result_begin(inversion->campaign, inversion->item, PARTIAL);
    correlators_put_partial(correlators, file);
    return writer_publish(file, error);
}

static Writer *begin_propagator(const Inversion *inversion, Result result) {
    const Hadrons *hadrons = &inversion->hadrons;
    const HadronSettings *settings = hadrons->plan.settings;
    const int index = hadrons->next % settings->quark_count;
    const Source source = source_at(&settings->sources, hadrons->next / settings->quark_count,
                                    inversion->item->header.size, hadrons->correlators.stream);
    Writer *file = result_begin(inversion->campaign, inversion->item, result);
    writer_put_text(file, "/", "quark", settings->quarks[index].name);
    quark_put(&settings->quarks[index], settings->boundary, "/", file);
    writer_put_text(file, "/", "source_type", SOURCE_NAMES[source.type]);
    writer_put_numbers(file, "/", "source_position", VALUE_INT, source.position, 4);
    return file;
}

// Gives no file if propagators are not wanted, or if a killed job has left this one.
static bool open_propagator(const Inversion *inversion, Writer **file, Error *error) {
    if (!inversion->campaign->settings->output.propagators)
        return true;
    char *suffix = file_suffix(inversion->hadrons.plan.settings, inversion->hadrons.next);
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
    if (hadrons_advance(&inversion->hadrons, file, &campaign->progress, campaign->log, error))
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
    } while (inversion->hadrons.correlators.done < inversion->hadrons.next);
    pause_end_step(&campaign->pause);
    return true;
}

// They are there already if only a propagator's file was missing.
static bool save_correlators(const Inversion *inversion, Loops loops, Error *error) {
    Campaign *campaign = inversion->campaign;
    const Result result = {INVERSION.result};
    bool are_there = false;
    if (!result_check(campaign, inversion->item, result, CHECK_WHOLE_QUIETLY, &are_there, error))
        return false;
    if (!are_there) {
        Writer *file = result_begin(campaign, inversion->item, result);
        correlator_file_put(&inversion->hadrons.correlators, loops, file, campaign->log);
        if (!writer_publish(file, error))
            return false;
    }
    char *partial = result_path(campaign, inversion->item, PARTIAL);
    if (comm_is_root(campaign->comm))
        directory_remove(&campaign->directory, partial, &(Error){0});
    free(partial);
    return true;
}

static bool keeps_to_pions(const HadronPlan *plan) {
    return plan->channels.meson_count < plan->settings->channels.meson_count;
}

static void log_plan(const HadronPlan *plan, Log *log) {
    if (keeps_to_pions(plan))
        log_notice(log, "memory is too short for the other hadrons, so only pions are computed; "
                        "with correlators = {}; a job insists on all");
    if (plan->batch < largest_batch(most_spins(plan->settings) * plan->colours, MAX_COLUMNS))
        log_line(log, "  memory is short, so %d columns are solved at once", plan->batch);
}

static bool measure(Campaign *campaign, Configuration *item, Gauge *gauge,
                    const StoredLoops *stored, Error *error) {
    const InvertSettings *settings = invert_settings(campaign->settings);
    HadronPlan plan = hadrons_plan(gauge->domain, &settings->hadrons, gauge->colours);
    if (!hadrons_choose_solver(&plan, gauge, error))
        return false;
    log_plan(&plan, campaign->log);
    const RandomStream stream = {(Word)settings->seed, .trajectory = (Word)item->number};
    Inversion inversion = {campaign, item, hadrons_create(gauge, &plan, stream),
                           .saved_at = clock_seconds()};
    bool ok = resume(&inversion, error);
    while (ok && inversion.hadrons.next < propagator_count(plan.settings))
        ok = next_step(&inversion, error);
    Error further;
    if (ok)
        ok = save_correlators(&inversion, stored->loops, error);
    else if (!save_partial(&inversion, &further) && error->status != STATUS_FILE)
        *error = further;
    hadrons_destroy(&inversion.hadrons);
    return ok;
}

static HadronPlan plan_for(const Domain *domain, Assignment assignment) {
    return hadrons_plan(domain, wanted(assignment.settings), assignment.header->colours);
}

static void rehearse(Domain *domain, const void *assignment) {
    const HadronPlan plan = plan_for(domain, *(const Assignment *)assignment);
    hadrons_work(&plan).rehearse(domain, &plan);
}

static void describe(const Domain *domain, Assignment assignment, Log *log) {
    const HadronPlan plan = plan_for(domain, assignment);
    char *text = multigrid_plan_text(&plan.multigrid);
    if (plan.multigrid.coarse_levels)
        log_line(log, "# multigrid%s: %s",
                 plan.settings->solver.method == METHOD_AUTO ? ", where it pays" : "", text);
    log_line(log, "# columns at once: %d%s", plan.batch,
             keeps_to_pions(&plan) ? ", and only pions" : "");
    free(text);
}

static long units(Assignment assignment) {
    const HadronSettings *settings = wanted(assignment.settings);
    return columns_of(settings, assignment.header->colours, propagator_count(settings));
}

static double disk_bytes(Assignment assignment) {
    const HadronSettings *settings = wanted(assignment.settings);
    const GaugeHeader *header = assignment.header;
    double bytes = correlator_file_bytes(settings, header->size[3], header->colours);
    for (int i = 0; assignment.settings->output.propagators && i < settings->quark_count; i++) {
        const int columns = quark_spins(&settings->quarks[i]) * header->colours;
        bytes += settings->sources.count * field_file_bytes(header->size, columns * columns);
    }
    return bytes;
}

static bool check_other_files(const Campaign *campaign, const Configuration *item, Error *error) {
    const HadronSettings *settings = wanted(campaign->settings);
    const Shape shape =
        propagator_shape(item->header.size, most_spins(settings), item->header.colours);
    return source_files_check(&settings->sources, item->number, &shape, error);
}

static bool stamp_other_files(const CampaignSettings *settings, Configuration *item, Error *error) {
    free(item->source_stamp);
    return source_files_stamp(&wanted(settings)->sources, item->number, &item->source_stamp, error);
}

static void compare_with_sea(const CampaignSettings *settings, const Configuration *item,
                             Log *log) {
    const HadronSettings *own = wanted(settings);
    for (int i = 0; i < own->quark_count; i++)
        sea_compare(item, &own->quarks[i], boundary_of(own, i), log);
}

const Measurement INVERSION = {INVERT_KEYS,
                               {"corr", CORRELATORS_FORMAT},
                               (const char *const[]){"prop", "partial", "corr", NULL},
                               "columns",
                               .read = invert_settings_read,
                               .check = invert_settings_check,
                               .check_other_files = check_other_files,
                               .stamp_other_files = stamp_other_files,
                               .compare_with_sea = compare_with_sea,
                               .units = units,
                               .disk_bytes = disk_bytes,
                               .rehearse = rehearse,
                               .describe = describe,
                               .check_the_rest = check_all_propagators,
                               .measure = measure};
