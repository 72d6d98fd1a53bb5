#include "gauge/path.h"

#include <stdbool.h>
#include <stdlib.h>
#include <sys/param.h>

Path path_from_steps(const int *steps, int count) {
    Path path = 0;
    for (int i = count - 1; i >= 0; i--)
        path = path << STEP_BITS | path_of_step(abs(steps[i]) - 1, steps[i]);
    return path;
}

int path_length(Path path) {
    return path ? 1 + path_length(path >> STEP_BITS) : 0;
}

Path path_reversed(Path path) {
    Path reversed = 0;
    for (; path; path >>= STEP_BITS)
        reversed = reversed << STEP_BITS | path_of_step(path_direction(path), -path_sign(path));
    return reversed;
}

Path path_rotated(Path path) {
    const Path rest = path >> STEP_BITS;
    return rest | (path & STEP_MASK) << STEP_BITS * path_length(rest);
}

void path_displacement(Path path, int displacement[4]) {
    for (int mu = 0; mu < 4; mu++)
        displacement[mu] = 0;
    for (; path; path >>= STEP_BITS)
        path_advance(displacement, path);
}

void path_widen_reach(Path path, Reach *reach) {
    int x[4] = {0}, lowest[4] = {0}, highest[4] = {0}, axes = 0;
    for (; path; path >>= STEP_BITS) {
        const int mu = path_direction(path);
        axes += lowest[mu] == highest[mu];
        path_advance(x, path);
        lowest[mu] = MIN(lowest[mu], x[mu]);
        highest[mu] = MAX(highest[mu], x[mu]);
        reach->depth = MAX(reach->depth, highest[mu] - lowest[mu]);
    }
    reach->axes = MAX(reach->axes, axes);
}

// An element of the hypercubic group: a step along mu goes along axis[mu], backwards if that bit of
// `mirrors` is set.
typedef struct {
    int axis[4], mirrors;
} Motion;

static Path moved(Path path, const Motion *motion) {
    if (!path)
        return 0;
    const int mu = path_direction(path), sign = motion->mirrors >> mu & 1 ? -1 : 1;
    return path_of_step(motion->axis[mu], sign * path_sign(path)) | moved(path >> STEP_BITS, motion)
                                                                        << STEP_BITS;
}

Path path_turned_to(Path path, int mu) {
    Motion exchange = {{mu, 1, 2, 3}};
    exchange.axis[mu] = 0;
    return moved(path, &exchange);
}

// The lowest of all the ways to write a loop.
static Path standard_form(Path loop) {
    Path lowest = loop, forwards = loop, backwards = path_reversed(loop);
    for (int i = path_length(loop); i > 0; i--) {
        forwards = path_rotated(forwards);
        backwards = path_rotated(backwards);
        lowest = MIN(lowest, MIN(forwards, backwards));
    }
    return lowest;
}

// Adds what an image stands for to the list, and returns the new count.
static int add_image(Path image, Path *images, int count) {
    int end[4];
    path_displacement(image, end);
    if (end[0])
        images[count++] = end[0] > 0 ? image : path_reversed(image);
    else if (!end[1] && !end[2] && !end[3])
        images[count++] = standard_form(image);
    return count;
}

static int rising(const void *left, const void *right) {
    const Path a = *(const Path *)left, b = *(const Path *)right;
    return (a > b) - (a < b);
}

int path_images(Path path, int axes, Path images[MAX_IMAGES]) {
    int count = 0, distinct = 0;
    for (int code = 0; code < 256; code++) {
        Motion motion = {{code & 3, code >> 2 & 3, code >> 4 & 3, code >> 6}};
        const int *to = motion.axis;
        const bool permutes = (1 << to[0] | 1 << to[1] | 1 << to[2] | 1 << to[3]) == 15;
        for (; permutes && (axes == 4 || to[3] == 3) && motion.mirrors < 1 << axes;
             motion.mirrors++)
            count = add_image(moved(path, &motion), images, count);
    }
    qsort(images, (size_t)count, sizeof *images, rising);
    for (int i = 0; i < count; i++)
        if (i == 0 || images[i] != images[i - 1])
            images[distinct++] = images[i];
    return distinct;
}
