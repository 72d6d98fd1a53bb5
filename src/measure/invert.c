#include "measure/invert.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "measure/correlators.h"
#include "measure/results.h"

enum { COLUMNS = 4 * LINK_COLOURS, SECONDS_BETWEEN_PARTIALS = 600 };

static const ResultKind PROPAGATOR = {"prop", "lqcd propagator"},
                        PARTIAL = {"partial", "lqcd partial correlators"};

// The work on one configuration. Its propagators are numbered by quark, and within that by source.
typedef struct {
    Campaign *campaign;
    const InvertSettings *settings;
    const Configuration *item;
    Correlators correlators;
    int batch;
    int saved; // the propagators in the partial file
    double saved_at;
} Inversion;

static int propagator_count(const InvertSettings *settings) {
    return settings->quark_count * settings->source_count;
}

static const QuarkSettings *quark_of(const InvertSettings *settings, int propagator) {
    return &settings->quarks[propagator / settings->source_count];
}

// The caller frees it.
static char *file_suffix(const InvertSettings *settings, int propagator) {
    return text_format(".%s.%d", quark_of(settings, propagator)->name,
                       propagator % settings->source_count);
}

// Of the first `count`, if they are wanted at all.
static bool has_propagators(const Campaign *campaign, const Configuration *item, int count) {
    bool has = true;
    for (int i = 0; has && campaign->settings->output.propagators && i < count; i++) {
        char *suffix = file_suffix(invert_settings(campaign->settings), i);
        has = result_is_current(campaign, item, PROPAGATOR, suffix, CHECK_HEADER);
        free(suffix);
    }
    return has;
}

static bool has_all_propagators(const Campaign *campaign, const Configuration *item) {
    return has_propagators(campaign, item, propagator_count(invert_settings(campaign->settings)));
}

static void resume(Inversion *inversion) {
    Campaign *campaign = inversion->campaign;
    Correlators *correlators = &inversion->correlators;
    if (!result_is_current(campaign, inversion->item, PARTIAL, "", CHECK_WHOLE))
        return;
    char *path = result_path(campaign, inversion->item, PARTIAL, "");
    if (correlators_load_partial(correlators, campaign->comm, path) &&
        has_propagators(campaign, inversion->item, correlators->done))
        log_line(campaign->log, "  continuing after %d propagators", correlators->done);
    else
        correlators_clear(correlators);
    inversion->saved = correlators->done;
    campaign->progress.total -= (long)COLUMNS * correlators->done;
    free(path);
}

static bool save_partial(Inversion *inversion, Error *error) {
    if (inversion->correlators.done == inversion->saved)
        return true;
    inversion->saved = inversion->correlators.done;
    inversion->saved_at = clock_seconds();
    Writer *file = result_begin(inversion->campaign, inversion->item, PARTIAL, "");
    correlators_put_partial(&inversion->correlators, file);
    return writer_publish(file, error);
}

static Writer *begin_propagator(const Inversion *inversion, const SourceSettings *source) {
    const QuarkSettings *quark = quark_of(inversion->settings, inversion->correlators.done);
    char *suffix = file_suffix(inversion->settings, inversion->correlators.done);
    Writer *file = result_begin(inversion->campaign, inversion->item, PROPAGATOR, suffix);
    writer_put_text(file, "/", "quark", quark->name);
    writer_put_numbers(file, "/", "kappa", VALUE_REAL, &quark->kappa, 1);
    writer_put_numbers(file, "/", "mu", VALUE_REAL, &quark->mu, 1);
    writer_put_numbers(file, "/", "csw", VALUE_REAL, &quark->csw, 1);
    writer_put_numbers(file, "/", "source_position", VALUE_INT, source->position, 4);
    free(suffix);
    return file;
}

static void log_solves(Log *log, const char *label, const PropagatorResult *result,
                       double seconds) {
    double iterations = 0, residual = 0;
    for (int column = 0; column < COLUMNS; column++) {
        iterations += (double)result->iterations[column] / COLUMNS;
        residual = fmax(residual, result->residuals[column]);
    }
    log_line(log, "  %s: %.0f iterations a column, residual %.2e, %.3f s", label, iterations,
             residual, seconds);
    solver_log_trouble(log, label, result->restarts, result->fallbacks);
}

static bool next_propagator(Inversion *inversion, const Dirac *dirac, Error *error) {
    const InvertSettings *settings = inversion->settings;
    Campaign *campaign = inversion->campaign;
    Correlators *correlators = &inversion->correlators;
    const int source = correlators->done % settings->source_count;
    PropagatorTask task = {dirac, &settings->sources[source], &settings->solver, inversion->batch,
                           .progress = &campaign->progress};
    if (campaign->settings->output.propagators)
        task.file = begin_propagator(inversion, task.source);
    char label[MAX_QUARK_NAME + 32];
    snprintf(label, sizeof label, "quark %s, source %d",
             quark_of(settings, correlators->done)->name, source);
    PropagatorResult result = correlators_next(correlators);
    const double started = clock_seconds();
    if (!propagator_compute(&task, &result, error)) {
        writer_discard(task.file);
        return FAIL_WITHIN(error, "%s: %s", inversion->item->path, label);
    }
    if (task.file && !writer_publish(task.file, error))
        return false;
    correlators_accept_next(correlators);
    log_solves(campaign->log, label, &result, clock_seconds() - started);
    pause_end_step(&campaign->pause);
    return true;
}

// Does what is left of the present quark's propagators.
static bool finish_quark(Inversion *inversion, Hopping *hopping, Error *error) {
    Campaign *campaign = inversion->campaign;
    const QuarkSettings *quark = quark_of(inversion->settings, inversion->correlators.done);
    Dirac dirac = dirac_create(hopping, quark);
    bool ok = true;
    while (ok && quark_of(inversion->settings, inversion->correlators.done) == quark) {
        const bool is_due = clock_seconds() > inversion->saved_at + SECONDS_BETWEEN_PARTIALS;
        ok = (!comm_any(campaign->comm, is_due) || save_partial(inversion, error)) &&
             (pause_allows_step(&campaign->pause) || FAIL_LOGGED(error, STATUS_PAUSED)) &&
             next_propagator(inversion, &dirac, error);
    }
    dirac_destroy(&dirac);
    return ok;
}

static bool save_correlators(const Inversion *inversion, Loops loops, Error *error) {
    const Campaign *campaign = inversion->campaign;
    Writer *file = result_begin(campaign, inversion->item, INVERSION.result, "");
    writer_put_numbers(file, "/", "plaquette", VALUE_REAL, &loops.plaquette, 1);
    writer_put_numbers(file, "/", "rectangle", VALUE_REAL, &loops.rectangle, 1);
    correlators_put(&inversion->correlators, file, campaign->log);
    if (!writer_publish(file, error))
        return false;
    char *partial = result_path(campaign, inversion->item, PARTIAL, "");
    if (comm_is_root(campaign->comm))
        unlink(partial);
    free(partial);
    return true;
}

static bool measure(Campaign *campaign, const Configuration *item, Gauge *gauge,
                    const StoredLoops *stored, Error *error) {
    const InvertSettings *settings = invert_settings(campaign->settings);
    Inversion inversion = {
        campaign,
        settings,
        item,
        correlators_create(settings, gauge),
        propagator_batch(gauge->domain, settings->quarks, settings->quark_count, &settings->solver),
        .saved_at = clock_seconds()};
    if (inversion.batch < COLUMNS)
        log_line(campaign->log, "  memory is short, so %d columns are solved at once",
                 inversion.batch);
    resume(&inversion);
    Hopping *hopping = hopping_create(gauge, settings->boundary);
    bool ok = true;
    while (ok && inversion.correlators.done < propagator_count(settings))
        ok = finish_quark(&inversion, hopping, error);
    Error further;
    if (ok)
        ok = save_correlators(&inversion, stored->loops, error);
    else if (error->status != STATUS_FILE && !save_partial(&inversion, &further))
        *error = further;
    correlators_destroy(&inversion.correlators);
    hopping_destroy(hopping);
    return ok;
}

static void rehearse(Domain *domain, const void *context) {
    const InvertSettings *settings = context;
    propagator_rehearse(domain, settings->quarks, settings->quark_count, &settings->solver);
}

static long units(const CampaignSettings *settings) {
    return (long)COLUMNS * propagator_count(invert_settings(settings));
}

static double disk_bytes(const CampaignSettings *settings, const int size[4]) {
    const InvertSettings *own = invert_settings(settings);
    const double each = COLUMNS * (sizeof(double) + sizeof(int)) +
                        settings->output.propagators * field_file_bytes(size, COLUMNS * COLUMNS);
    return SMALL_FILE_BYTES * (1.0 + own->quark_count) + each * propagator_count(own);
}

static bool check(const CampaignSettings *settings, const Configuration *item, const Input *input,
                  Error *error) {
    const InvertSettings *own = invert_settings(settings);
    return sources_check(own->sources, own->source_count, item->header.size, item->path, input,
                         error);
}

const Measurement INVERSION = {INVERT_KEYS,
                               {"corr", "lqcd correlators"},
                               (const char *const[]){"corr", "prop", "partial", NULL},
                               "columns",
                               .read = invert_settings_read,
                               .check = check,
                               .units = units,
                               .disk_bytes = disk_bytes,
                               .rehearse = rehearse,
                               .has_the_rest = has_all_propagators,
                               .measure = measure};
