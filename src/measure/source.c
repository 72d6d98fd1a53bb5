#include "measure/source.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"

const char *const SOURCE_NAMES[] = {"point", "gaussian", "wall",     "z2",
                                    "z4",    "file",     "momentum", NULL};

#define TYPE_KEY                                                                             \
    KEY(SourceSettings, type, KEY_CHOICE), .choices = SOURCE_NAMES, .fallback = "\"point\"", \
                                           .physics = true, .help = "the kind of source"
#define POSITION_KEY                                                                           \
    KEY(SourceSettings, position, KEY_INT), .length = 4, .by_direction = true,                 \
                                            .max = MAX_EXTENT - 1, .fallback = "[0, 0, 0, 0]", \
                                            .physics = true, .help = "x, y, z, t, counted from 0"
#define COUNT_KEY                                                       \
    KEY(SourceSettings, count, KEY_INT),                                \
        .min = 1, .max = MAX_SOURCES, .fallback = "1", .physics = true, \
        .help = "so many, evenly spaced in time from that position"
#define RANDOM_KEY                            \
    KEY(SourceSettings, random, KEY_BOOL),    \
        .fallback = "false", .physics = true, \
        .help = "whether a random shift moves them, on each configuration anew"
#define FILE_KEY                                            \
    KEY(SourceSettings, file, KEY_TEXT),                    \
        .is_path = true, .optional = true, .physics = true, \
        .help = "for that type: an HDF5 file, where {number} is the configuration's"
#define MOMENTUM_KEY                                                                    \
    KEY(SourceSettings, momentum, KEY_INT),                                             \
        .length = 4, .min = -MAX_EXTENT, .max = MAX_EXTENT, .fallback = "[0, 0, 0, 0]", \
        .physics = true, .help = "for that type: in units of 2 pi / L, beside the boundary phases"

const Key SOURCE_KEYS[] = {{TYPE_KEY}, {POSITION_KEY}, {COUNT_KEY}, {RANDOM_KEY},
                           {FILE_KEY}, {MOMENTUM_KEY}, {0}};

const Key ONLINE_SOURCE_KEYS[] = {
    {TYPE_KEY, .hidden_choices = 1 << SOURCE_GAUSSIAN | 1 << SOURCE_FILE | 1 << SOURCE_MOMENTUM},
    {POSITION_KEY},
    {COUNT_KEY},
    {RANDOM_KEY},
    {FILE_KEY, .hidden = true},
    {0},
};

bool source_refuse(const char *path, int entry, const char *key, const char *cause,
                   const Input *input, Error *error) {
    char *whole = text_format("%s.[%d].%s", path, entry, key);
    input_refuse(input, whole, error, "%s", cause);
    free(whole);
    return false;
}

static int copies_of(const SourceList *list, const SourceSettings *entry) {
    return entry->type == SOURCE_GAUSSIAN ? list->widths : 1;
}

static int size_of(const SourceList *list, const SourceSettings *entry) {
    return entry->count * copies_of(list, entry);
}

bool sources_resolve(SourceList *list, int widths, const char *path, const Input *input,
                     Error *error) {
    list->count = 0;
    list->widths = MAX(1, widths);
    for (int i = 0; i < list->entry_count; i++) {
        const SourceSettings *entry = &list->entries[i];
        if ((entry->type == SOURCE_FILE) != (entry->file != NULL))
            return source_refuse(path, i, entry->file ? "file" : "type",
                                 "type = \"file\" and the key file go together", input, error);
        if (entry->file && (entry->random || entry->count > 1))
            return source_refuse(path, i, entry->random ? "random" : "count",
                                 "a file holds one source, in one place", input, error);
        if (entry->type == SOURCE_MOMENTUM && (entry->random || entry->count > 1))
            return source_refuse(
                path, i, entry->random ? "random" : "count",
                "a momentum source fills the lattice; list an entry for each momentum", input,
                error);
        if (entry->type != SOURCE_MOMENTUM &&
            memcmp(entry->momentum, (int[4]){0}, sizeof entry->momentum) != 0)
            return source_refuse(
                path, i, "momentum",
                "is only for type = \"momentum\"; a wall gets a momentum from its quark's boundary",
                input, error);
        list->count += size_of(list, entry);
    }
    return list->count <= MAX_SOURCES ||
           REFUSE(input, path, error, "these are %d; the limit is %d", list->count, MAX_SOURCES);
}

// On an open lattice, a random source whose time is left at 0 begins where the quarks do.
static int open_time(const SourceSettings *entry) {
    return entry->random ? MAX(1, entry->position[3]) : entry->position[3];
}

// These two return NULL if all is well. The caller frees the text.
static char *open_misfit(const SourceSettings *entry, const Subject *subject, bool differ,
                         const char **key) {
    const int t = open_time(entry), last = subject->size[3] - 1;
    if (entry->type == SOURCE_MOMENTUM) {
        *key = "type";
        return text_format("%s is open, and so has no momentum in time", subject->name);
    }
    if (entry->count > 1 && !differ)
        return text_format("%s is open, where they keep their time, and so would be the same; "
                           "list an entry for each time",
                           subject->name);
    *key = "position";
    if (entry->type != SOURCE_FILE && last >= 3 && (t == 0 || t == last))
        return text_format("t = %d is a boundary of %s, which is open; quarks live from 1 to %d", t,
                           subject->name, last - 1);
    return NULL;
}

static char *misfit(const SourceSettings *entry, const Subject *subject, const char **key) {
    const int *size = subject->size;
    const char *lattice = subject->name;
    *key = "position";
    for (int mu = 0; mu < 4; mu++)
        if (entry->position[mu] >= size[mu])
            return text_format("%c = %d lies outside %s, where it runs from 0 to %d", "xyzt"[mu],
                               entry -> position[mu], lattice, size[mu] - 1);
    *key = "count";
    const bool differ =
        source_is_noise(entry->type) || (entry->random && entry->type != SOURCE_WALL);
    if (subject->is_open)
        return open_misfit(entry, subject, differ, key);
    if (entry->count > size[3] && !differ)
        return text_format("%s has only %d times, so some would be the same", lattice, size[3]);
    return NULL;
}

// Whether their distances from the nearer boundary differ.
static bool have_several_depths(const SourceList *list, int times) {
    const int first = open_time(list->entries);
    for (int i = 1; i < list->entry_count; i++) {
        const int t = open_time(&list->entries[i]);
        if (t != first && t != times - 1 - first)
            return true;
    }
    return false;
}

bool sources_fit(const SourceList *list, const char *path, const Subject *subject,
                 const Input *input, Error *error) {
    for (int i = 0; i < list->entry_count; i++) {
        const char *key = NULL;
        char *cause = misfit(&list->entries[i], subject, &key);
        const bool ok = !cause || source_refuse(path, i, key, cause, input, error);
        free(cause);
        if (!ok)
            return false;
    }
    if (subject->is_open && have_several_depths(list, subject->size[3]))
        input_notice(input, path,
                     "these lie at different distances from the open boundaries, and the analysis "
                     "uses only the separations at which the sinks of all are in the bulk");
    return true;
}

int source_of_type(const SourceList *list, SourceType type, int first) {
    for (int i = 0, start = 0; i < list->entry_count; start += size_of(list, &list->entries[i++]))
        if (list->entries[i].type == type && start + size_of(list, &list->entries[i]) > first)
            return MAX(start, first);
    return list->count;
}

int sources_before(const SourceList *list, SourceType type, int end) {
    int count = 0;
    for (int i = 0, start = 0; i < list->entry_count && start < end;
         start += size_of(list, &list->entries[i++]))
        count +=
            list->entries[i].type == type ? MIN(end - start, size_of(list, &list->entries[i])) : 0;
    return count;
}

// The sources of an entry share their shift in time, and so stay evenly spaced. Their random
// numbers go by a count that leaves out the widths.
Source source_at(const SourceList *list, int index, const Lattice *lattice, RandomStream stream) {
    const int *size = lattice->size;
    const SourceSettings *entry = list->entries;
    int first = 0;
    for (; index >= size_of(list, entry); first += entry++->count)
        index -= size_of(list, entry);
    const int place = index / copies_of(list, entry);
    Source source = {entry->type, .noise = stream_for(stream, RANDOM_SOURCE_NOISE, first + place),
                     .file = entry->file, .momentum = entry->momentum,
                     .width = index % copies_of(list, entry)};
    for (int mu = 0; mu < 4; mu++) {
        const int owner = mu == 3 ? first : first + place;
        const Word bits =
            random_block(stream_for(stream, RANDOM_SOURCE_POSITION, owner), 0, 0).w[mu];
        const int shift = entry->random ? (int)(bits % (Word)size[mu]) : 0;
        const int spacing = mu == 3 ? place * size[3] / entry->count : 0;
        source.position[mu] = (entry->position[mu] + shift + spacing) % size[mu];
    }
    if (lattice->is_open)
        source.position[3] = open_time(entry);
    return source;
}
