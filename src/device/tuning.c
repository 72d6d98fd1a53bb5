#include "device/tuning.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "device/cache.h"
#include "device/private.h"

// The first trial of a candidate may build its kernel. Below so many items, time is all overhead.
enum { TRIALS = 3, LEAST_ITEMS = 4096 };

// A candidate must win by more than noise.
static const double LEAST_GAIN = 0.01;

struct Tuning {
    Device *device;
    uint64_t key, disk_key;
    Choice counts, best, tried;
    int axis, trials; // `axis` is TUNING_AXES once it is settled
    double started, best_seconds, tried_seconds;
    Tuning *next;
};

static bool load(Tuning *tuning) {
    const Comm *comm = tuning->device->comm;
    size_t size = 0;
    unsigned char *stored = comm_is_root(comm) ? cache_load(tuning->disk_key, &size) : NULL;
    const bool found = stored && size == sizeof tuning->best;
    if (found)
        memcpy(&tuning->best, stored, size);
    free(stored);
    comm_broadcast(comm, &tuning->best, sizeof tuning->best);
    return comm_any(comm, found);
}

static uint64_t disk_key(const Tuning *tuning, const Kernel *kernel) {
    const int *counts = tuning->counts.of;
    char *source = kernel_source(tuning->device, kernel);
    char *problem = text_format("tuning %016jx %d %d %d %d", (uintmax_t)tuning->key, counts[0],
                                counts[1], counts[2], counts[3]);
    const uint64_t key = text_hash(device_cache_key(tuning->device, source), problem);
    free(problem);
    free(source);
    return key;
}

// Whether it needs no trials.
static bool settle_at_once(Tuning *tuning, const Kernel *kernel, const int items[2]) {
    const Device *device = tuning->device;
    const int forced = device->settings.tuning;
    for (int axis = 0; forced && axis < TUNING_AXES; axis++)
        tuning->best.of[axis] = (forced - 1) % tuning->counts.of[axis];
    if (forced || (int64_t)items[0] * items[1] < LEAST_ITEMS)
        return true;
    if (device_is_rehearsing(device))
        return false;
    tuning->disk_key = disk_key(tuning, kernel);
    return load(tuning);
}

Tuning *tuning_of(Device *device, const Kernel *kernel, const int items[2], Choice counts) {
    const uint64_t key = text_hash(text_hash(kernel_key(kernel) + items[0], "") + items[1], "");
    for (Tuning *known = device->tunings; known; known = known->next)
        if (known->key == key)
            return known;
    Tuning *tuning = allocate(1, sizeof *tuning);
    *tuning = (Tuning){device,
                       key,
                       .counts = counts,
                       .best_seconds = INFINITY,
                       .tried_seconds = INFINITY,
                       .next = device->tunings};
    tuning->axis = settle_at_once(tuning, kernel, items) ? TUNING_AXES : 0;
    return device->tunings = tuning;
}

void tunings_close(Device *device) {
    for (Tuning *tuning = device->tunings, *next; tuning; tuning = next) {
        next = tuning->next;
        free(tuning);
    }
}

bool tuning_is_settled(const Tuning *tuning) {
    return tuning->axis == TUNING_AXES;
}

Choice tuning_choice(const Tuning *tuning) {
    return *(tuning_is_settled(tuning) ? &tuning->best : &tuning->tried);
}

void tuning_begin(Tuning *tuning) {
    if (tuning_is_settled(tuning))
        return;
    device_finish(tuning->device);
    tuning->started = clock_seconds();
}

static void next_candidate(Tuning *tuning) {
    int index = tuning->tried.of[tuning->axis] + 1;
    for (; !tuning_is_settled(tuning) && index >= tuning->counts.of[tuning->axis]; index = 1)
        tuning->axis++;
    tuning->tried = tuning->best;
    tuning->tried_seconds = INFINITY;
    tuning->trials = 0;
    if (!tuning_is_settled(tuning))
        tuning->tried.of[tuning->axis] = index;
    else if (comm_is_root(tuning->device->comm))
        cache_store(tuning->disk_key, (const unsigned char *)&tuning->best, sizeof tuning->best);
}

// A rehearsal must ask for the memory and the programs of all trials.
static void next_program(Tuning *tuning) {
    int *tried = tuning->tried.of;
    for (int axis = 0; axis < BUILDING_AXES; tried[axis++] = 0)
        if (++tried[axis] < tuning->counts.of[axis])
            return;
    tuning->axis = TUNING_AXES;
    tuning->best.of[0] = tuning->counts.of[0] - 1;
}

void tuning_end(Tuning *tuning) {
    if (tuning_is_settled(tuning))
        return;
    if (device_is_rehearsing(tuning->device)) {
        next_program(tuning);
        return;
    }
    device_finish(tuning->device);
    tuning->tried_seconds = fmin(tuning->tried_seconds, clock_seconds() - tuning->started);
    if (++tuning->trials < TRIALS)
        return;
    comm_maximum(tuning->device->comm, &tuning->tried_seconds, 1);
    if (tuning->tried_seconds < (1 - LEAST_GAIN) * tuning->best_seconds) {
        tuning->best = tuning->tried;
        tuning->best_seconds = tuning->tried_seconds;
    }
    next_candidate(tuning);
}
