#include "base/memory.h"
#include "bench/problems.h"
#include "bench/timing.h"

static const PathSettings SYMANZIK[] = {PATH(5.0 / 3, 1, 2, -1, -2),
                                        PATH(-1.0 / 12, 1, 1, 2, -1, -1, -2)};

typedef struct {
    Gauge *gauge;
    GaugeSettings settings;
    Field force;
} TimedAction;

static void force_once(void *context) {
    TimedAction *timed = context;
    gauge_force(timed->gauge, &timed->settings, &timed->force);
}

static void action_once(void *context) {
    TimedAction *timed = context;
    gauge_action(timed->gauge, &timed->settings);
}

// A force's first calls are the trials of its tuning.
static void add_row(TimedAction *timed, Problem problem, BenchResults *results) {
    enum { TUNING_CALLS = 40 };
    Domain *domain = timed->gauge->domain;
    const bool is_force = problem == PROBLEM_GAUGE_FORCE;
    for (int i = 0; is_force && i < TUNING_CALLS; i++)
        force_once(timed);
    const double seconds = time_work(domain->device, is_force ? force_once : action_once, timed);
    results_add(results, domain,
                (BenchResult){problem, .bits = 64, .columns = 1, .seconds = seconds});
}

void bench_paths(Domain *domain, Problem problem, BenchResults *results) {
    Gauge *gauge = gauge_create(domain, 3);
    gauge_set_random(gauge, stream_for((RandomStream){0}, RANDOM_BENCH, 0));
    TimedAction timed = {gauge, {.beta = 3.9, .c1 = -1.0 / 12}, algebra_field(gauge)};
    add_row(&timed, problem, results);
    timed.settings.paths = (PathList){SYMANZIK, COUNT_OF(SYMANZIK)};
    results->variant = "as paths";
    add_row(&timed, problem, results);
    results->variant = NULL;
    field_destroy(&timed.force);
    gauge_destroy(gauge);
}
