#include "run/run.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/progress.h"
#include "base/text.h"
#include "run/forecast.h"
#include "run/history_file.h"
#include "run/logbook.h"
#include "run/online.h"
#include "run/record.h"
#include "run/resume.h"
#include "run/summary.h"

enum { SECONDS_BETWEEN_CHECKPOINTS = 600 };

typedef struct {
    const RunJob *job;
    const Comm *comm;
    RunDirectory directory;
    Chain chain;
    History history; // ranks other than the root have only this job's rows
    HistoryFile history_file;
    Records records;
    int64_t logged;    // the newest trajectory that history and log both have
    double state_time; // of the last save
    Pause pause;
    Online online;
} Run;

static bool is_configuration(const Run *run) {
    return run->chain.done % run->job->settings->output.save_every == 0;
}

// History and log go first, so that they never lack a row that a checkpoint has passed.
static bool save_state(Run *run, Error *error) {
    const double started = clock_seconds();
    if (!ON_ROOT(run->comm, history_secure(&run->history_file, error), error) ||
        !logbook_sync(&run->directory, run->job->log, error) ||
        !checkpoint_save(&run->directory, &run->chain, is_configuration(run), run->job->provenance,
                         error))
        return false;
    run->history.last_saved = run->chain.done;
    run->state_time = clock_seconds();
    pause_note_save(&run->pause, run->state_time - started);
    return true;
}

static bool save_what_is_due(Run *run, Error *error) {
    const int every = run->job->settings->output.checkpoint_every;
    const bool is_checkpoint =
        every
            ? run->chain.done % every == 0
            : comm_any(run->comm, clock_seconds() > run->state_time + SECONDS_BETWEEN_CHECKPOINTS);
    if (is_checkpoint || is_configuration(run))
        return save_state(run, error);
    return ON_ROOT(run->comm, history_refresh(&run->history_file, error), error);
}

static bool next_trajectory(Run *run, Error *error) {
    Chain *chain = &run->chain;
    Trajectory trajectory;
    if (!chain_step(chain, &trajectory, run->job->log, error))
        return false;
    const int64_t iterations = record_trajectory(&run->history, chain, &trajectory);
    if (!logbook_add(&run->directory, run->job->log, chain->done, &trajectory,
                     chain_task(chain, chain->done).thermalising, iterations, error))
        return false;
    run->logged = chain->done;
    if (chain->tuner && tuner_frozen_after(chain->tuner) == chain->done)
        tuning_log(chain->tuner, chain->settings, run->job->log, "");
    return true;
}

// Fails with STATUS_PAUSED if it does not reach the total.
static bool advance(Run *run, Error *error) {
    const int total = run->job->settings->chain.trajectories;
    Log *log = run->job->log;
    if (!online_measure(&run->online, error)) // the last job may have ended before it
        return false;
    if (!pause_allows_step(&run->pause))
        return FAIL_LOGGED(error, STATUS_PAUSED);
    if (!chain_prepare(&run->chain, log, error))
        return false;
    logbook_heading(log);
    Progress progress = progress_begin(log, "trajectories", run->chain.done, total);
    while (run->chain.done < total) {
        if (!pause_allows_step(&run->pause))
            return FAIL_LOGGED(error, STATUS_PAUSED);
        if (!next_trajectory(run, error))
            return false;
        pause_end_step(&run->pause);
        if (!save_what_is_due(run, error) ||
            !ON_ROOT(run->comm, records_recall(&run->records, error), error) ||
            !online_measure(&run->online, error))
            return false;
        progress_advance(&progress, 1);
    }
    return true;
}

// A job must leave time for the last of these, which the first foretells.
static bool save_history(Run *run, Error *error) {
    const double started = clock_seconds();
    const bool ok = ON_ROOT(run->comm, history_rewrite(&run->history_file, error), error);
    pause_reserve(&run->pause, clock_seconds() - started);
    return ok;
}

static bool generate(Run *run, Error *error) {
    const ChainSettings *settings = &run->job->settings->chain;
    Log *log = run->job->log;
    const char *device = run->job->provenance->device;
    const int64_t first = run->logged = run->chain.done;
    if (!save_history(run, error)) // with this job's total, and without the rows that were cut
        return false;
    if (first >= settings->trajectories)
        return online_measure(&run->online, error) || error->status == STATUS_PAUSED;
    if (first)
        log_line(log, "continuing %s after trajectory %" PRId64 " on %s", run->directory.path,
                 first, device);
    else
        log_line(log, "starting %s from %s on %s", run->directory.path, settings->start, device);
    if (!advance(run, error) && error->status != STATUS_PAUSED)
        return false;
    if (run->history.last_saved < run->chain.done && !save_state(run, error))
        return false;
    summary_log(log, &run->history, &run->chain, first);
    footprint_log_actual(run->job->domain->device, log);
    return save_history(run, error);
}

// A chain depends only on its input, so a numerical failure would come again.
static void add_advice(const Run *run, Error *error) {
    const Error cause = *error;
    const char *remedy =
        strstr(cause.text, "max_iterations")
            ? "raise solver.max_iterations, or take more steps"
            : "take more steps, add a Hasenbusch shift, or loosen a tolerance that "
              "rounding does not allow";
    error_set(error, cause.status,
              "%s. The run is saved at trajectory %" PRId64
              ", and the same input would fail again: %s",
              cause.text, run->history.last_saved, remedy);
}

// Keeps the finished trajectories where it can. The first failure is the one to report.
static bool conclude_failure(Run *run, Error *error) {
    Error ignored;
    if (run->history.last_saved < run->chain.done && run->logged == run->chain.done)
        save_state(run, &ignored);
    if (error->status == STATUS_NUMERICAL)
        add_advice(run, error);
    if (comm_is_root(run->comm) && !directory_check(&run->directory.files, &ignored))
        logbook_close(run->job->log);
    log_error(run->job->log, error);
    save_history(run, &ignored);
    run_directory_set_state(&run->directory, "failed", &ignored);
    return FAIL_LOGGED(error, error->status);
}

static bool conclude(Run *run, Error *error) {
    if (comm_is_root(run->comm))
        records_tidy(&run->records);
    if (!run_directory_set_state(&run->directory, run->pause.cause ? "paused" : "done", error))
        return false;
    char *result =
        text_format("%s has %" PRId64 " trajectories", run->directory.path, run->chain.done);
    pause_conclude(&run->pause, run->job->log, result);
    free(result);
    return true;
}

bool run_to_total(const RunJob *job, Error *error) {
    const char *path = job->settings->output.directory;
    const Comm *comm = job->domain->comm;
    Run run = {job, comm, .chain = chain_create(job->domain, job->settings),
               .state_time = clock_seconds(),
               .pause = pause_create(comm, job->started, job->settings->chain.walltime, path)};
    run.history_file =
        (HistoryFile){&run.history, &run.directory.files, comm_alone(comm), *job->provenance};
    run.records = (Records){&run.directory.files, &run.history, &run.history_file};
    run.online = (Online){&run.chain, &run.directory, job->provenance, job->log,
                          forecast_online_batch(job->domain, job->settings)};
    pause_expect_save(&run.pause, forecast_state_bytes(job->settings));
    job->domain->pause = &run.pause;
    const bool ok =
        run_directory_open(&run.directory, comm, path, job->log, error) &&
        resume_run(&run.directory, &run.chain, &run.records, job->input, job->log, error) &&
        logbook_open(&run.directory, job->log, error) &&
        run_directory_set_state(&run.directory, "running", error) &&
        (generate(&run, error) ? conclude(&run, error) : conclude_failure(&run, error));
    logbook_close(job->log);
    run_directory_close(&run.directory);
    records_destroy(&run.records);
    history_destroy(&run.history);
    job->domain->pause = NULL;
    pause_destroy(&run.pause);
    chain_destroy(&run.chain);
    return ok;
}
