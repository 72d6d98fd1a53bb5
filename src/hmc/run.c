#include "hmc/run.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/progress.h"
#include "base/text.h"
#include "hmc/checkpoint.h"
#include "hmc/logbook.h"
#include "hmc/record.h"
#include "hmc/start.h"
#include "hmc/summary.h"

// The history is rewritten whole, so fast trajectories share a write.
enum { SECONDS_BETWEEN_HISTORIES = 5 };

typedef struct {
    const RunJob *job;
    RunDirectory directory;
    Chain chain;
    History history;
    char *history_path;
    double history_time;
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

// Brings links, history and log to the newest checkpoint, or to the start.
static bool resume(Run *run, Error *error) {
    const RunJob *job = run->job;
    Chain *chain = &run->chain;
    if (!load_history(run, error) || !checkpoint_load(&run->directory, chain, job->log, error) ||
        (chain->done == 0 &&
         !start_links(chain->gauge, job->settings, job->input, job->log, error)))
        return false;
    history_cut(&run->history, chain->done);
    return logbook_open(&run->directory, chain->done, job->log, error);
}

static bool save_history(Run *run, Error *error) {
    run->history_time = clock_seconds();
    return run->history.rows == 0 || history_save(&run->history, run->directory.comm,
                                                  run->history_path, run->job->provenance, error);
}

// The history goes first, so that it never lacks a row that a checkpoint has passed.
static bool save_what_is_due(Run *run, Error *error) {
    const RunSettings *settings = run->job->settings;
    const int64_t done = run->chain.done;
    const bool is_configuration = done % settings->output.save_every == 0;
    const bool links_due = is_configuration || done == settings->chain.trajectories;
    bool history_due = links_due || clock_seconds() > run->history_time + SECONDS_BETWEEN_HISTORIES;
    comm_broadcast(run->directory.comm, &history_due, sizeof history_due);
    if (history_due && !save_history(run, error))
        return false;
    if (!links_due)
        return true;
    if (!checkpoint_save(&run->directory, &run->chain, is_configuration, run->job->provenance,
                         error))
        return false;
    run->history.last_saved = done;
    return true;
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

static bool generate(Run *run, Error *error) {
    const ChainSettings *settings = &run->job->settings->chain;
    Log *log = run->job->log;
    const char *device = run->job->provenance->device;
    const int64_t first = run->chain.done;
    if (first >= settings->trajectories)
        return save_history(run, error);
    if (first)
        log_line(log, "continuing %s after trajectory %" PRId64 " on %s", run->directory.path,
                 first, device);
    else
        log_line(log, "starting %s from %s on %s", run->directory.path, settings->start, device);
    if (!chain_prepare(&run->chain, log, error))
        return false;
    logbook_heading(log);
    Progress progress = progress_begin(log, "trajectories", first, settings->trajectories);
    while (run->chain.done < settings->trajectories) {
        if (!next_trajectory(run, error) || !save_what_is_due(run, error))
            return false;
        progress_advance(&progress, 1);
    }
    summary_log(log, &run->history, &run->chain, first);
    return save_history(run, error);
}

static bool conclude(Run *run, bool ok, Error *error) {
    Log *log = run->job->log;
    if (ok) {
        log_line(log, "done: %s has %" PRId64 " trajectories", run->directory.path,
                 run->chain.done);
        return run_directory_set_state(&run->directory, "done", error);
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
               .history_path = text_format("%s/history.h5", path)};
    const bool ok = run_directory_open(&run.directory, job->domain->comm, path, job->log, error) &&
                    resume(&run, error) &&
                    run_directory_set_state(&run.directory, "running", error) &&
                    conclude(&run, generate(&run, error), error);
    logbook_close(job->log);
    run_directory_close(&run.directory);
    history_destroy(&run.history);
    free(run.history_path);
    chain_destroy(&run.chain);
    return ok;
}
