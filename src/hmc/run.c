#include "hmc/run.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/progress.h"
#include "base/text.h"
#include "hmc/checkpoint.h"
#include "hmc/forecast.h"
#include "hmc/logbook.h"
#include "hmc/online.h"
#include "hmc/record.h"
#include "hmc/start.h"
#include "hmc/summary.h"

// The history is rewritten whole, so fast trajectories share a write.
enum { SECONDS_BETWEEN_HISTORIES = 5, SECONDS_BETWEEN_CHECKPOINTS = 600 };

typedef struct {
    const RunJob *job;
    RunDirectory directory;
    Chain chain;
    History history;
    char *history_path;
    double history_time, state_time; // of the last saves
    Pause pause;
    Online online;
} Run;

bool run_check(const Comm *comm, const RunSettings *settings, const Input *input, Error *error) {
    return checkpoints_exist(comm, settings->output.directory)
               ? checkpoints_match(comm, settings, error)
               : start_check(comm, settings, input, error);
}

static bool load_history(Run *run, Error *error) {
    const RunDirectory *directory = &run->directory;
    if (!run_directory_has(directory, run->history_path))
        return true;
    if (!history_load(&run->history, directory->comm, run->history_path, error))
        return run_directory_set_aside(directory, run->history_path, "a new history begins",
                                       run->job->log, error);
    if (run->history.last_saved > 0 && !checkpoints_exist(directory->comm, directory->path))
        return FAIL(error, STATUS_FILE,
                    "%s: the run had reached trajectory %" PRId64 ", but no configuration or "
                    "checkpoint is left; put the newest back, or set another output.directory",
                    directory->path, run->history.last_saved);
    return true;
}

// Brings links, history, measurements and log to the newest checkpoint, or to the start.
static bool resume(Run *run, Error *error) {
    const RunJob *job = run->job;
    Chain *chain = &run->chain;
    if (!load_history(run, error) || !checkpoint_load(&run->directory, chain, job->log, error) ||
        (chain->done == 0 &&
         !start_links(chain->gauge, job->settings, job->input, job->log, error)))
        return false;
    history_cut(&run->history, chain->done);
    online_cut(&run->online);
    return logbook_open(&run->directory, chain->done, job->log, error);
}

static bool save_history(Run *run, Error *error) {
    run->history_time = clock_seconds();
    return run->history.rows == 0 || history_save(&run->history, run->directory.comm,
                                                  run->history_path, run->job->provenance, error);
}

static bool is_configuration(const Run *run) {
    return run->chain.done % run->job->settings->output.save_every == 0;
}

// History and log go first, so that they never lack a row that a checkpoint has passed.
static bool save_state(Run *run, Error *error) {
    const double started = clock_seconds();
    if (!save_history(run, error) || !logbook_sync(&run->directory, run->job->log, error) ||
        !checkpoint_save(&run->directory, &run->chain, is_configuration(run), run->job->provenance,
                         error))
        return false;
    run->history.last_saved = run->chain.done;
    run->state_time = clock_seconds();
    pause_note_save(&run->pause, run->state_time - started);
    return true;
}

static bool has_passed(const Run *run, double time) {
    return comm_any(run->directory.comm, clock_seconds() > time);
}

static bool save_what_is_due(Run *run, Error *error) {
    const int every = run->job->settings->output.checkpoint_every;
    const bool is_checkpoint = every
                                   ? run->chain.done % every == 0
                                   : has_passed(run, run->state_time + SECONDS_BETWEEN_CHECKPOINTS);
    if (is_checkpoint || is_configuration(run))
        return save_state(run, error);
    return !has_passed(run, run->history_time + SECONDS_BETWEEN_HISTORIES) ||
           save_history(run, error);
}

static bool next_trajectory(Run *run, Error *error) {
    Chain *chain = &run->chain;
    Trajectory trajectory;
    if (!chain_step(chain, &trajectory, run->job->log, error))
        return false;
    const int64_t iterations = record_trajectory(&run->history, chain, &trajectory);
    return logbook_add(&run->directory, run->job->log, chain->done, &trajectory,
                       chain_task(chain, chain->done).thermalising, iterations, error);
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
        if (!save_what_is_due(run, error) || !online_measure(&run->online, error))
            return false;
        progress_advance(&progress, 1);
    }
    return true;
}

static bool generate(Run *run, Error *error) {
    const ChainSettings *settings = &run->job->settings->chain;
    Log *log = run->job->log;
    const char *device = run->job->provenance->device;
    const int64_t first = run->chain.done;
    if (!save_history(run, error)) // with this job's total, and without rows that were lost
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

static bool conclude(Run *run, bool ok, Error *error) {
    Log *log = run->job->log;
    if (ok) {
        if (!run_directory_set_state(&run->directory, run->pause.cause ? "paused" : "done", error))
            return false;
        char *result =
            text_format("%s has %" PRId64 " trajectories", run->directory.path, run->chain.done);
        pause_conclude(&run->pause, log, result);
        free(result);
        return true;
    }
    Error ignored; // the first failure is the one to report
    log_error(log, error);
    save_history(run, &ignored);
    run_directory_set_state(&run->directory, "failed", &ignored);
    return FAIL_LOGGED(error, error->status);
}

bool run_to_total(const RunJob *job, Error *error) {
    const char *path = job->settings->output.directory;
    Run run = {job, .chain = chain_create(job->domain, job->settings),
               .history_path = text_format("%s/history.h5", path), .state_time = clock_seconds(),
               .pause = pause_create(job->domain->comm, job->started, job->settings->chain.walltime,
                                     path)};
    run.online = (Online){&run.chain, job->provenance, job->log,
                          forecast_online_batch(job->domain, job->settings)};
    pause_expect_save(&run.pause, forecast_state_bytes(job->settings));
    job->domain->pause = &run.pause;
    const bool ok = run_directory_open(&run.directory, job->domain->comm, path, job->log, error) &&
                    resume(&run, error) &&
                    run_directory_set_state(&run.directory, "running", error) &&
                    conclude(&run, generate(&run, error), error);
    logbook_close(job->log);
    run_directory_close(&run.directory);
    history_destroy(&run.history);
    free(run.history_path);
    job->domain->pause = NULL;
    pause_destroy(&run.pause);
    chain_destroy(&run.chain);
    return ok;
}
