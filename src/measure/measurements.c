#include "measure/measurements.h"

#include <assert.h>
#include <sys/param.h>

#include "base/memory.h"
#include "eigen/eigenpairs.h"

// In a command's table, and in the group of an online measurement.
enum { MAX_KEYS = 64 };

static size_t slot_offset(int index) {
    return offsetof(Measurements, slots) + (size_t)index * sizeof(MeasurementSlot);
}

// A run may change its measurements, so their keys are no physics there.
static void make_online(Key *group, Key *members) {
    members[0] = (Key){.name = "every",
                       .type = KEY_INT,
                       .offset = MAX_SETTINGS_BYTES,
                       .min = 1,
                       .max = 1e9,
                       .fallback = "10",
                       .help = "trajectories between measurements"};
    for (int i = 0; group->members && group->members[i].name; i++) {
        assert(i + 2 < MAX_KEYS);
        members[i + 1] = group->members[i];
    }
    group->members = members;
    group->may_change = true;
}

// Returns their number.
static int copy_keys(Key *to, const Key *from, size_t offset) {
    int count = 0;
    for (; from[count].name; count++) {
        to[count] = from[count];
        to[count].offset += offset;
        to[count].count_offset += offset;
    }
    return count;
}

// The command's table is followed by room for the members of each online group.
Key *measurements_keys(const Key *outline, unsigned use) {
    Key *keys = allocate((size_t)(1 + MAX_MEASUREMENTS) * MAX_KEYS, sizeof *keys), *next = keys;
    for (const Key *key = outline; key->name; key++) {
        if (*key->name)
            *next++ = *key;
        for (int i = 0; !*key->name && REGISTRY[i]; i++) {
            if (!(REGISTRY[i]->uses & use))
                continue;
            assert(REGISTRY[i]->settings_size <= MAX_SETTINGS_BYTES);
            const int count = copy_keys(next, REGISTRY[i]->keys, key->offset + slot_offset(i));
            if (use & ONLINE)
                make_online(next, keys + (size_t)(1 + i) * MAX_KEYS);
            next += count;
        }
    }
    assert(next < keys + MAX_KEYS);
    return keys;
}

bool measurements_read(Measurements *set, const Key *outline, unsigned use, void *settings,
                       Input *input, Error *error) {
    set->use = use;
    set->keys = input_own(input, measurements_keys(outline, use));
    return input_read(input, set->keys, settings, error);
}

static bool is_wanted(const Measurements *set, int i) {
    return REGISTRY[i]->uses & set->use &&
           *(const int *)(set->slots[i].settings + REGISTRY[i]->keys->count_offset);
}

bool measurements_resolve(Measurements *set, Input *input, Error *error) {
    for (int i = 0; REGISTRY[i]; i++)
        if (is_wanted(set, i) && REGISTRY[i]->resolve &&
            !REGISTRY[i]->resolve(set->slots[i].settings, &set->quarks, input, error))
            return false;
    return true;
}

static int place_of(const Measurement *measurement) {
    int i = 0;
    while (REGISTRY[i] != measurement)
        i++;
    return i;
}

const void *measurements_settings(const Measurements *set, const Measurement *measurement) {
    return set->slots[place_of(measurement)].settings;
}

int measurements_every(const Measurements *set, const Measurement *measurement) {
    const int i = place_of(measurement);
    return is_wanted(set, i) ? set->slots[i].every : 0;
}

static Subject with_quarks(const Measurements *set, const Subject *subject) {
    Subject whole = *subject;
    whole.quarks = &set->quarks;
    return whole;
}

static bool quarks_fit_dimensions(const Quarks *quarks, const Subject *subject, const Input *input,
                                  Error *error) {
    const int dimensions = dimensions_of(subject->size);
    for (int i = 0; dimensions < 4 && i < quarks->count; i++) {
        const QuarkSettings *quark = &quarks->items[i];
        const bool is_staggered = quark->action == QUARK_STAGGERED;
        char key[32];
        snprintf(key, sizeof key, "quarks.[%d].%s", i, is_staggered ? "links" : "action");
        if (!is_staggered || quark->links.scheme != LINKS_PLAIN)
            return REFUSE(
                input, key, error, "%s has %d dimensions, and %s", subject->name, dimensions,
                is_staggered ? "improved links are only built for four; use plain or stout ones"
                             : "quarks with four spin components need four; use staggered ones");
    }
    return true;
}

static bool modes_fit(const Quarks *quarks, const Subject *subject, const Input *input,
                      Error *error) {
    const double dimension =
        vector_space_dimension(subject->size, false, 4 * subject->colours, false);
    for (int i = 0; i < quarks->count; i++) {
        const int modes = quarks->items[i].modes;
        char key[32];
        snprintf(key, sizeof key, "quarks.[%d].modes", i);
        if (modes && eigenpairs_least_dimension(modes) > dimension)
            return REFUSE(input, key, error, "needs a space of %d dimensions, and %s has only %.0f",
                          eigenpairs_least_dimension(modes), subject->name, dimension);
    }
    return true;
}

bool measurements_check(const Measurements *set, const Subject *subject, const Input *input,
                        Error *error) {
    if (!quarks_fit_dimensions(&set->quarks, subject, input, error) ||
        !modes_fit(&set->quarks, subject, input, error) ||
        !quarks_fit(set->quarks.items, set->quarks.count, subject->is_open, subject->name, input,
                    error))
        return false;
    const Subject whole = with_quarks(set, subject);
    for (int i = 0; REGISTRY[i]; i++)
        if (is_wanted(set, i) && REGISTRY[i]->check &&
            !REGISTRY[i]->check(set->slots[i].settings, &whole, input, error))
            return false;
    return true;
}

int measurements_reach(const Measurements *set) {
    int reach = 0;
    for (int i = 0; REGISTRY[i]; i++) {
        if (!is_wanted(set, i))
            continue;
        if (REGISTRY[i]->reach)
            reach = MAX(reach, REGISTRY[i]->reach(set->slots[i].settings));
        for (int quark = 0; REGISTRY[i]->uses_quarks && quark < set->quarks.count; quark++)
            reach = MAX(reach, quark_reach(&set->quarks.items[quark]));
    }
    return reach;
}

bool measurements_solve(const Measurements *set) {
    for (int i = 0; REGISTRY[i]; i++)
        if (is_wanted(set, i) && REGISTRY[i]->solves)
            return true;
    return false;
}

void measurements_rehearse(const Measurements *set, Gauge *gauge, int batch) {
    Task task = {.gauge = gauge,
                 .fixed = &(FixedGauge){0},
                 .quarks = &set->quarks,
                 .batch = batch,
                 .log = &(Log){0},
                 .indent = "",
                 .occasion = ""};
    for (int i = 0; REGISTRY[i]; i++) {
        task.settings = set->slots[i].settings;
        if (is_wanted(set, i) && REGISTRY[i]->rehearse)
            REGISTRY[i]->rehearse(&task);
        else if (is_wanted(set, i))
            REGISTRY[i]->measure(&task, &(Error){0});
    }
}

Chosen measurements_wanted(const Measurements *set) {
    Chosen chosen = 0;
    for (int i = 0; REGISTRY[i]; i++)
        chosen |= (Chosen)is_wanted(set, i) << i;
    return chosen;
}

static bool goes_online_into(const Measurement *measurement, const ResultKind *result) {
    return measurement->uses & ONLINE &&
           result == (measurement->online_result ? measurement->online_result : &GAUGE_RESULT);
}

Chosen measurements_due(const Measurements *set, const ResultKind *result, int64_t trajectory) {
    Chosen chosen = 0;
    for (int i = 0; REGISTRY[i]; i++)
        if (is_wanted(set, i) && goes_online_into(REGISTRY[i], result) &&
            trajectory % set->slots[i].every == 0)
            chosen |= (Chosen)1 << i;
    return chosen;
}

const char *measurements_online_group(const ResultKind *result, int index) {
    for (int i = 0; REGISTRY[i]; i++)
        if (goes_online_into(REGISTRY[i], result) && index-- == 0)
            return REGISTRY[i]->keys->name;
    return NULL;
}

// Online, each is counted with a file of its own.
double measurements_bytes(const Measurements *set, const Subject *subject, int count) {
    const bool is_online = set->use & ONLINE;
    const Subject whole = with_quarks(set, subject);
    double bytes = is_online ? 0 : (double)count * SMALL_FILE_BYTES;
    for (int i = 0; REGISTRY[i]; i++) {
        if (!is_wanted(set, i))
            continue;
        const double own =
            REGISTRY[i]->bytes ? REGISTRY[i]->bytes(set->slots[i].settings, &whole) : 0;
        const int files = is_online ? count / set->slots[i].every : count;
        bytes += files * (own + is_online * SMALL_FILE_BYTES);
    }
    return bytes;
}

bool measurements_run(const Measurements *set, Chosen chosen, Task task, Error *error) {
    task.quarks = &set->quarks;
    for (int i = 0; REGISTRY[i]; i++) {
        task.settings = set->slots[i].settings;
        if (chosen >> i & 1 && !REGISTRY[i]->measure(&task, error)) {
            writer_discard(task.file);
            return false;
        }
    }
    return !task_file(&task) || writer_publish(task.file, error);
}
