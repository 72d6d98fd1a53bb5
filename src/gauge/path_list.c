#include "gauge/path_list.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"

const Key PATH_KEYS[] = {
    {KEY(PathSettings, steps, KEY_INT), KEY_LIST(PathSettings, step_count, MAX_PATH_STEPS),
     .min = -4, .max = 4, .physics = true, .help = "1 to 4 for x to t, and negative for backwards"},
    {KEY(PathSettings, coefficient, KEY_REAL), .min = -1e6, .max = 1e6, .fallback = "1.0",
     .physics = true, .help = "the weight of each of its images"},
    {0},
};

int path_distance(Path path) {
    int end[4];
    path_displacement(path, end);
    return abs(end[0]) + abs(end[1]) + abs(end[2]) + abs(end[3]);
}

static int axes_of(PathUse use) {
    return use == PATHS_SPATIAL_LINKS ? 3 : 4;
}

// These return NULL if all is well. The caller frees the text.
static char *fault_in_steps(const PathSettings *entry, PathUse use) {
    const int *steps = entry->steps, count = entry->step_count;
    for (int i = 0; i < count; i++) {
        if (steps[i] == 0)
            return text_format("step %d is 0; x, y, z and t are 1, 2, 3 and 4", i + 1);
        if (abs(steps[i]) > axes_of(use))
            return text_format("step %d goes in time, and this smearing stays in a time slice",
                               i + 1);
        if (i > 0 && steps[i] == -steps[i - 1])
            return text_format("step %d only undoes step %d; leave both out", i + 1, i);
    }
    return NULL;
}

static char *fault_in_end(const PathSettings *entry, PathUse use) {
    static const char *const NEEDS[] = {"does not close", "must end one step from its start",
                                        "must end one or three steps along an axis"};
    const Path path = path_from_steps(entry->steps, entry->step_count);
    const int distance = path_distance(path);
    int end[4];
    path_displacement(path, end);
    const bool is_long = distance == 3 && (abs(end[0]) == 3 || abs(end[1]) == 3 ||
                                           abs(end[2]) == 3 || abs(end[3]) == 3);
    if (distance != (use != PATHS_CLOSED) && !(use == PATHS_QUARK_LINKS && is_long))
        return text_format("this path %s: it ends at [%d, %d, %d, %d]", NEEDS[use], end[0], end[1],
                           end[2], end[3]);
    if (use == PATHS_CLOSED && entry->steps[0] == -entry->steps[entry->step_count - 1])
        return text_format("%s", "the first step only undoes the last; leave both out");
    return NULL;
}

static char *fault_in_repeat(const Path *lowest_images, int index) {
    for (int other = 0; other < index; other++)
        if (lowest_images[other] == lowest_images[index])
            return text_format("this is an image of paths[%d], which already stands for all its "
                               "rotations and reflections",
                               other);
    return NULL;
}

// What is projected to the group must not vanish on smooth links.
static bool check_sum(PathList list, const char *key, const Input *input, Error *error) {
    double sum = 0, sizes = 0;
    for (int i = 0; i < list.count; i++) {
        Path images[MAX_IMAGES];
        const double weight =
            list.entries[i].coefficient * path_images(path_at(list, i), 3, images);
        sum += weight;
        sizes += fabs(weight);
    }
    return sum > 1e-9 * sizes ||
           REFUSE(input, key, error,
                  "over all images the coefficients add up to %g, which must be positive", sum);
}

bool paths_check(PathList list, PathUse use, const char *key, const Input *input, Error *error) {
    if (list.count == 0)
        return !input_has(input, key) || REFUSE(input, key, error, "must not be empty");
    Path lowest_images[MAX_PATHS], images[MAX_IMAGES];
    for (int i = 0; i < list.count; i++) {
        char *cause = fault_in_steps(&list.entries[i], use);
        cause = cause ? cause : fault_in_end(&list.entries[i], use);
        if (!cause) {
            path_images(path_at(list, i), axes_of(use), images);
            lowest_images[i] = images[0];
            cause = fault_in_repeat(lowest_images, i);
        }
        if (cause) {
            char *whole = text_format("%s.[%d].steps", key, i);
            input_refuse(input, whole, error, "%s", cause);
            free(whole);
            free(cause);
            return false;
        }
    }
    return use != PATHS_SPATIAL_LINKS || check_sum(list, key, input, error);
}

Reach paths_reach(PathList list) {
    Reach reach = {0};
    for (int i = 0; i < list.count; i++)
        path_widen_reach(path_at(list, i), &reach);
    return reach;
}

bool paths_span(PathList list, int distance) {
    for (int i = 0; i < list.count; i++)
        if (path_distance(path_at(list, i)) == distance)
            return true;
    return false;
}
