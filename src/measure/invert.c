#include "measure/invert.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "measure/correlator_file.h"
#include "measure/hadrons.h"
#include "measure/results.h"
#include "measure/source_file.h"

enum { SECONDS_BETWEEN_PARTIALS = 600 };

static const ResultKind PROPAGATOR = {"prop", "lqcd propagator"},
                        PARTIAL = {"partial", "lqcd partial correlators"};

// The work on one configuration.
typedef struct {
    Campaign *campaign;
    const Configuration *item;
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
static bool has_propagators(const Campaign *campaign, const Configuration *item, int count) {
    bool has = true;
    for (int i = 0; has && campaign->settings->output.propagators && i < count; i++) {
        char *suffix = file_suffix(wanted(campaign->settings), i);
        has = result_is_current(campaign, item, PROPAGATOR, suffix, CHECK_HEADER);
        free(suffix);
    }
    return has;
}

static bool has_all_propagators(const Campaign *campaign, const Configuration *item) {
    return has_propagators(campaign, item, propagator_count(wanted(campaign->settings)));
}

static void resume(Inversion *inversion) {
    Campaign *campaign = inversion->campaign;
    Correlators *correlators = &inversion->hadrons.correlators;
    if (!result_is_current(campaign, inversion->item, PARTIAL, "", CHECK_WHOLE))
        return;
    char *path = result_path(campaign, inversion->item, PARTIAL, "");
    if (correlators_load_partial(correlators, campaign->comm, path) &&
        has_propagators(campaign, inversion->item, correlators->done))
        log_line(campaign->log, "  continuing after %d propagators", correlators->done);
    else
        correlators->done = 0;
    inversion->saved = inversion->hadrons.next = correlators->done;
    campaign->progress.total -=
        columns_of(correlators->settings, inversion->item->header.colours, correlators->done);
    free(path);
}

static bool save_partial(Inversion *inversion, Error *error) {
    const Correlators *correlators = &inversion->hadrons.correlators;
    if (correlators->done == inversion->saved)
        return true;
    inversion->saved = correlators->done;
    inversion->saved_at = clock_seconds();
    Writer *file = result_begin(inversion->campaign, inversion->item, PARTIAL, "");
    correlators_put_partial(correlators, file);
    return writer_publish(file, error);
}

static Writer *begin_propagator(const Inversion *inversion) {
    const Hadrons *hadrons = &inversion->hadrons;
    const HadronSettings *settings = hadrons->plan.settings;
    const int index = hadrons->next % settings->quark_count;
    const Source source = source_at(&settings->sources, hadrons->next / settings->quark_count,
                                    inversion->item->header.size, hadrons->correlators.stream);
    char *suffix = file_suffix(settings, hadrons->next);
    Writer *file = result_begin(inversion->campaign, inversion->item, PROPAGATOR, suffix);
    writer_put_text(file, "/", "quark", settings->quarks[index].name);
    quark_put(settings, index, "/", file);
    writer_put_text(file, "/", "source_type", SOURCE_NAMES[source.type]);
    writer_put_numbers(file, "/", "source_position", VALUE_INT, source.position, 4);
    free(suffix);
    return file;
}

static bool next_propagator(Inversion *inversion, Error *error) {
    Campaign *campaign = inversion->campaign;
    Writer *file = campaign->settings->output.propagators ? begin_propagator(inversion) : NULL;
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

static bool save_correlators(const Inversion *inversion, Loops loops, Error *error) {
    const Campaign *campaign = inversion->campaign;
    Writer *file = result_begin(campaign, inversion->item, INVERSION.result, "");
    correlator_file_put(&inversion->hadrons.correlators, loops, file, campaign->log);
    if (!writer_publish(file, error))
        return false;
    char *partial = result_path(campaign, inversion->item, PARTIAL, "");
    if (comm_is_root(campaign->comm))
        unlink(partial);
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

static bool measure(Campaign *campaign, const Configuration *item, Gauge *gauge,
                    const StoredLoops *stored, Error *error) {
    const InvertSettings *settings = invert_settings(campaign->settings);
    HadronPlan plan = hadrons_plan(gauge->domain, &settings->hadrons, gauge->colours);
    if (!hadrons_choose_solver(&plan, gauge, error))
        return false;
    log_plan(&plan, campaign->log);
    const RandomStream stream = {(Word)settings->seed, .trajectory = (Word)item->number};
    Inversion inversion = {campaign, item, hadrons_create(gauge, &plan, stream),
                           .saved_at = clock_seconds()};
    resume(&inversion);
    bool ok = true;
    while (ok && inversion.hadrons.next < propagator_count(plan.settings))
        ok = next_step(&inversion, error);
    Error further;
    if (ok)
        ok = save_correlators(&inversion, stored->loops, error);
    else if (error->status != STATUS_FILE && !save_partial(&inversion, &further))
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
    return source_files_check(&settings->sources, item->number, &shape, campaign->comm, error);
}

static char *other_files_stamp(const CampaignSettings *settings, const Configuration *item) {
    return source_files_stamp(&wanted(settings)->sources, item->number);
}

const Measurement INVERSION = {INVERT_KEYS,
                               {"corr", CORRELATORS_FORMAT},
                               (const char *const[]){"corr", "prop", "partial", NULL},
                               "columns",
                               .read = invert_settings_read,
                               .check = invert_settings_check,
                               .check_other_files = check_other_files,
                               .other_files_stamp = other_files_stamp,
                               .units = units,
                               .disk_bytes = disk_bytes,
                               .rehearse = rehearse,
                               .describe = describe,
                               .has_the_rest = has_all_propagators,
                               .measure = measure};
