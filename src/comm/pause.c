#include "comm/pause.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

static const char *const CAUSES[] = {"", "wall time", "SIGUSR1", "SIGTERM", "stop file"};

// A cautious guess for a shared file system.
static const double BYTES_PER_SECOND = 1e8;

void pause_hold_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGUSR1);
    sigprocmask(SIG_BLOCK, &signals, NULL);
}

static double slurm_deadline(void) {
    const char *text = getenv("SLURM_JOB_END_TIME");
    const double end = text ? strtod(text, NULL) : 0;
    return end > 0 ? clock_seconds() + end - (double)time(NULL) : INFINITY;
}

Pause pause_create(const Comm *comm, double started, double walltime, const char *directory) {
    const double end = fmin(started + walltime, slurm_deadline());
    const double margin = fmin(30, fmax(1, 0.05 * (end - started))); // for starting and ending MPI
    return (Pause){comm, end - margin, .step_began = NAN,
                   .stop_path = text_format("%s/stop", directory)};
}

void pause_destroy(Pause *pause) {
    free(pause->stop_path);
}

void pause_drop_step(Pause *pause) {
    pause->step_began = NAN;
}

// The first step also builds kernels, so it counts only until there is a second.
void pause_end_step(Pause *pause) {
    const double seconds = clock_seconds() - pause->step_began;
    pause->step_began = NAN;
    pause->step_seconds = ++pause->steps <= 2 ? seconds : fmax(pause->step_seconds, seconds);
}

void pause_note_save(Pause *pause, double seconds) {
    pause->save_seconds = pause->saves++ ? fmax(pause->save_seconds, seconds) : seconds;
}

void pause_expect_save(Pause *pause, double bytes) {
    pause->save_seconds = bytes / BYTES_PER_SECOND;
}

void pause_reserve(Pause *pause, double seconds) {
    pause->deadline -= 2 * seconds;
}

static PauseCause urgent_cause(const Pause *pause, double seconds_needed) {
    sigset_t pending;
    sigpending(&pending);
    if (sigismember(&pending, SIGTERM))
        return PAUSE_SIGTERM;
    if (sigismember(&pending, SIGUSR1))
        return PAUSE_SIGUSR1;
    const double end = clock_seconds() + seconds_needed + 2 * pause->save_seconds;
    return end > pause->deadline ? PAUSE_WALL_TIME : PAUSE_NONE;
}

static bool sees_stop_file(const Pause *pause) {
    return comm_is_root(pause->comm) && access(pause->stop_path, F_OK) == 0;
}

// True if no rank has a cause.
static bool agree_to_go_on(Pause *pause, PauseCause own) {
    double gravest = fmax(pause->cause, own);
    comm_maximum(pause->comm, &gravest, 1);
    pause->cause = (PauseCause)gravest;
    return pause->cause == PAUSE_NONE;
}

bool pause_allows_step(Pause *pause) {
    const double now = clock_seconds();
    pause->step_began = fmin(pause->step_began, now);
    const double left = fmax(0, pause->step_began + pause->step_seconds - now);
    return agree_to_go_on(pause, sees_stop_file(pause) ? PAUSE_STOP : urgent_cause(pause, left));
}

bool pause_allows_more(Pause *pause, Error *error) {
    return !pause || agree_to_go_on(pause, urgent_cause(pause, 0)) ||
           FAIL_LOGGED(error, STATUS_PAUSED);
}

void pause_conclude(Pause *pause, Log *log, const char *result) {
    if (!pause->cause) {
        log_line(log, "done: %s", result);
        return;
    }
    pause_allows_step(pause); // a graver cause may have come since
    if (pause->cause == PAUSE_STOP && !pause->shares_stop && comm_is_root(pause->comm))
        unlink(pause->stop_path);
    // Batch scripts go on only after the plain causes, lest they resubmit for ever.
    const bool futile = pause->steps == 0 && pause->cause <= PAUSE_SIGUSR1;
    log_line(log, "paused (%s%s): %s", CAUSES[pause->cause], futile ? ", with no progress" : "",
             result);
}
