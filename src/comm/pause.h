// Ending a job cleanly before its work is done: at the end of its wall time, on a signal, or at a
// stop file. The work comes in steps, and what the finished steps gave is then saved.
#pragma once

#include "base/log.h"
#include "comm/comm.h"
#include "config/schema.h"

// Where there are several causes, the last of these is the one that is named.
typedef enum { PAUSE_NONE, PAUSE_WALL_TIME, PAUSE_SIGUSR1, PAUSE_SIGTERM, PAUSE_STOP } PauseCause;

typedef struct {
    const Comm *comm;
    double deadline; // by clock_seconds, less a margin; may be infinite
    double save_seconds, step_seconds;
    double step_began; // NaN between steps
    int steps, saves;
    char *stop_path;
    bool shares_stop; // other jobs must see the stop file too, so it stays
    PauseCause cause;
} Pause;

// The rules of a key that holds a wall time.
#define WALLTIME_RULES                      \
    .min = 1, .max = 1e9, .optional = true, \
    .help = "the most time for one job, as \"23:50:00\" or in seconds"

// Keeps SIGTERM and SIGUSR1 pending, in place of ending the process. It must precede all threads,
// and so MPI and OpenCL.
void pause_hold_signals(void);

// For a job that began at `started`, and ends after `walltime` seconds, unless that is NaN, or at
// SLURM's end time. It heeds a file named `stop` in `directory`.
Pause pause_create(const Comm *comm, double started, double walltime, const char *directory);
void pause_destroy(Pause *pause);

// Tell it how long a save takes. Until one is timed, its bytes give an estimate.
void pause_note_save(Pause *pause, double seconds);
void pause_expect_save(Pause *pause, double bytes);

// Tell it of work that will follow the last save.
void pause_reserve(Pause *pause, double seconds);

// Collective. Whether there is time for a step as long as the longest so far, and no other cause to
// pause. A step lasts from the first such call until it is ended, or dropped as a failure.
bool pause_allows_step(Pause *pause);
void pause_end_step(Pause *pause);
void pause_drop_step(Pause *pause);

// Collective. Whether the present step can go on; a stop file lets it finish. Fails with
// STATUS_PAUSED. Accepts NULL.
bool pause_allows_more(Pause *pause, Error *error);

// Collective. Logs a job's last line, "done: <result>" or "paused (<cause>): <result>", and removes
// a stop file that it has obeyed.
void pause_conclude(Pause *pause, Log *log, const char *result);
