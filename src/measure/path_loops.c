// The mean of Re tr / N around closed paths of the user's choice, and the action that they make.
#include <string.h>

#include "measure/measurement.h"

typedef struct {
    PathList paths;
} PathLoopSettings;

static const Key KEYS[] = {
    {PATHS_KEY(PathLoopSettings, paths), .help = "closed paths, as in gauge.paths; none if absent"},
    {0},
};

static PathList paths_of(const void *settings) {
    return ((const PathLoopSettings *)settings)->paths;
}

static bool resolve(void *settings, const Quarks *quarks, Input *input, Error *error) {
    (void)quarks;
    return paths_check(paths_of(settings), PATHS_CLOSED, "paths", input, error);
}

static bool check(const void *settings, const Subject *subject, const Input *input, Error *error) {
    (void)settings;
    return dimensions_of(subject->size) == 4 ||
           REFUSE(input, "paths", error,
                  "are only measured in four dimensions, and %s has %d; use wilson_loops",
                  subject->name, dimensions_of(subject->size));
}

static int reach(const void *settings) {
    return paths_reach(paths_of(settings)).depth;
}

static bool measure(Task *task, Error *error) {
    (void)error;
    const PathList paths = paths_of(task->settings);
    int steps[MAX_PATHS][MAX_PATH_STEPS] = {0}, images[MAX_PATHS]; // a site's loops for each path
    double loops[MAX_PATHS], action = 0;
    for (int i = 0; i < paths.count; i++) {
        const PathSettings alone = {paths.entries[i].steps, paths.entries[i].step_count, 1};
        memcpy(steps[i], alone.steps, alone.step_count * sizeof(int));
        images[i] = path_images(path_at(paths, i), 4, (Path[MAX_IMAGES]){0});
        const LoopSums sums = gauge_loop_sums(task->gauge, (PathList){&alone, 1}, 1);
        loops[i] = 1 - sums.action / sums.weight;
        action += paths.entries[i].coefficient * images[i] * (1 - loops[i]);
    }
    Writer *file = task_file(task);
    const Axis path = {"path", paths.count};
    writer_put_array(file, "paths/loop", &(Shape){VALUE_REAL, {path}}, loops);
    writer_put_array(file, "paths/images", &(Shape){VALUE_INT, {path}}, images);
    writer_put_array(file, "paths/steps", &(Shape){VALUE_INT, {path, {"step", MAX_PATH_STEPS}}},
                     steps);
    writer_put_numbers(file, "paths", "action", VALUE_REAL, &action, 1);
    return true;
}

const Measurement PATH_LOOPS = {
    .uses = IN_MEASURE,
    .keys = KEYS,
    .settings_size = sizeof(PathLoopSettings),
    .resolve = resolve,
    .check = check,
    .reach = reach,
    .measure = measure,
};
