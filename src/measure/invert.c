#include "measure/invert.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"
#include "gauge/files.h"
#include "measure/correlators.h"

enum { COLOURS = 3 };

// The work on one configuration.
typedef struct {
    const InvertJob *job;
    const Configuration *item;
    Progress *progress;
    Hopping *hopping;
    Correlators correlators;
} Inversion;

// Begins the file <kind>.<number><suffix>.h5.
static Writer *begin_result(const Inversion *inversion, const char *kind, const char *suffix,
                            const char *format) {
    const InvertJob *job = inversion->job;
    const Configuration *item = inversion->item;
    char *path = text_format("%s/%s.%06" PRId64 "%s.h5", job->settings->output.directory, kind,
                             item->number, suffix);
    Writer *file = writer_begin(device_comm(job->device), path, format, job->provenance);
    writer_put_text(file, "/", "configuration", item->path);
    writer_put_numbers(file, "/", "number", VALUE_LONG, &item->number, 1);
    free(path);
    return file;
}

static Writer *begin_propagator(const Inversion *inversion, const QuarkSettings *quark,
                                int source) {
    char *suffix = text_format(".%s.%d", quark->name, source);
    Writer *file = begin_result(inversion, "prop", suffix, "lqcd propagator");
    writer_put_text(file, "/", "quark", quark->name);
    writer_put_numbers(file, "/", "kappa", VALUE_REAL, &quark->kappa, 1);
    writer_put_numbers(file, "/", "mu", VALUE_REAL, &quark->mu, 1);
    writer_put_numbers(file, "/", "csw", VALUE_REAL, &quark->csw, 1);
    writer_put_numbers(file, "/", "source_position", VALUE_INT,
                       inversion->job->settings->sources[source].position, 4);
    free(suffix);
    return file;
}

static void log_solves(Log *log, const char *label, const PropagatorResult *result, int columns,
                       double seconds) {
    double iterations = 0, residual = 0;
    for (int column = 0; column < columns; column++) {
        iterations += (double)result->iterations[column] / columns;
        residual = fmax(residual, result->residuals[column]);
    }
    log_line(log, "  %s: %.0f iterations a column, residual %.2e, %.3f s", label, iterations,
             residual, seconds);
    solver_log_trouble(log, label, result->restarts, result->fallbacks);
}

static bool invert_source(Inversion *inversion, const Dirac *dirac, int quark, int source,
                          Error *error) {
    const InvertSettings *settings = inversion->job->settings;
    PropagatorTask task = {dirac, &settings->sources[source], &settings->solver,
                           .progress = inversion->progress};
    if (settings->output.propagators)
        task.file = begin_propagator(inversion, &settings->quarks[quark], source);
    char label[MAX_QUARK_NAME + 32];
    snprintf(label, sizeof label, "quark %s, source %d", settings->quarks[quark].name, source);
    PropagatorResult result = correlators_part(&inversion->correlators, quark, source);
    const double started = clock_seconds();
    if (!propagator_compute(&task, &result, error)) {
        writer_discard(task.file);
        return FAIL_WITHIN(error, "%s: %s", inversion->item->path, label);
    }
    if (task.file && !writer_publish(task.file, error))
        return false;
    log_solves(inversion->job->log, label, &result, inversion->correlators.columns,
               clock_seconds() - started);
    return true;
}

static bool invert_loaded(Inversion *inversion, Gauge *gauge, Loops loops, Error *error) {
    const InvertSettings *settings = inversion->job->settings;
    log_line(inversion->job->log, "configuration %" PRId64 ": %s, plaquette %.12f",
             inversion->item->number, inversion->item->path, loops.plaquette);
    inversion->hopping = hopping_create(gauge, settings->boundary);
    inversion->correlators = correlators_create(settings, gauge, loops);
    bool ok = true;
    for (int quark = 0; ok && quark < settings->quark_count; quark++) {
        Dirac dirac = dirac_create(inversion->hopping, &settings->quarks[quark]);
        for (int source = 0; ok && source < settings->source_count; source++)
            ok = invert_source(inversion, &dirac, quark, source, error);
        dirac_destroy(&dirac);
    }
    if (ok) {
        Writer *file = begin_result(inversion, "corr", "", "lqcd correlators");
        correlators_put(&inversion->correlators, file);
        ok = writer_publish(file, error);
    }
    correlators_destroy(&inversion->correlators);
    hopping_destroy(inversion->hopping);
    return ok;
}

typedef enum { INVERTED, LEFT_OUT, FATAL } Verdict;

static Verdict invert_configuration(Inversion *inversion, Error *error) {
    const InvertJob *job = inversion->job;
    const Configuration *item = inversion->item;
    Lattice lattice;
    if (!invert_plan(&lattice, job->settings, item, device_comm(job->device), job->input, error))
        return FATAL;
    Domain *domain = domain_create(job->device, &lattice);
    Gauge *gauge = gauge_create(domain, COLOURS);
    Loops loops;
    Verdict verdict = INVERTED;
    if (!gauge_load(gauge, item->path, &item->header, &loops, job->log, error))
        verdict = LEFT_OUT;
    else if (!invert_loaded(inversion, gauge, loops, error))
        verdict = error->status == STATUS_NUMERICAL ? LEFT_OUT : FATAL;
    gauge_destroy(gauge);
    domain_destroy(domain);
    return verdict;
}

bool invert_run(const InvertJob *job, Error *error) {
    const InvertSettings *settings = job->settings;
    const Configurations *all = job->configurations;
    const Comm *comm = device_comm(job->device);
    const bool ready = !comm_is_root(comm) || directory_create(settings->output.directory, error);
    if (!comm_agree(comm, ready, error))
        return false;
    const long columns = 4L * COLOURS * settings->quark_count * settings->source_count;
    Progress progress = progress_begin(job->log, "columns", 0, columns * all->count);
    int left_out = all->unreadable;
    Status status = left_out ? STATUS_FILE : STATUS_OK;
    for (int i = 0; i < all->count; i++) {
        Inversion inversion = {job, &all->items[i], &progress};
        const Verdict verdict = invert_configuration(&inversion, error);
        if (verdict == FATAL)
            return false;
        if (verdict == LEFT_OUT) {
            log_error(job->log, error);
            left_out++;
            status = MAX(status, error->status);
            progress.total = progress.done + columns * (all->count - i - 1);
        }
    }
    const int listed = all->count + all->unreadable;
    log_line(job->log, "done: results for %d of %d configurations are in %s", listed - left_out,
             listed, settings->output.directory);
    return !left_out || FAIL_LOGGED(error, status);
}
