#include "measure/configurations.h"

#include <ctype.h>
#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"

// The last number in a file's name, not counting the 5 of ".h5"; -1 if there is none.
static int64_t number_in_name(const char *path) {
    const char *name = file_name(path), *ending = strrchr(name, '.');
    const bool is_hdf5 = ending && (strcmp(ending, ".h5") == 0 || strcmp(ending, ".hdf5") == 0);
    const char *digit = is_hdf5 ? ending : name + strlen(name);
    while (digit > name && !isdigit((unsigned char)digit[-1]))
        digit--;
    if (digit == name)
        return -1;
    while (digit > name && isdigit((unsigned char)digit[-1]))
        digit--;
    errno = 0;
    const int64_t number = strtoll(digit, NULL, 10);
    return errno ? -1 : number;
}

static void add_file(Configurations *found, const char *path, Log *log) {
    Configuration item = {0};
    Error error;
    if (!gauge_file_inspect(path, &item.header, &error)) {
        log_error(log, &error);
        found->unreadable++;
        return;
    }
    item.path = text_format("%s", path);
    item.number = item.header.trajectory >= 0 ? item.header.trajectory : number_in_name(path);
    if (item.number < 0)
        item.number = found->count + found->unreadable;
    found->items = reallocate(found->items, (size_t)found->count + 1, sizeof item);
    found->items[found->count++] = item;
}

// A file that exists is itself, even with brackets in its name. A pattern without a match stays as
// it is, and so is reported as missing.
static void add_pattern(Configurations *found, const char *pattern, Log *log) {
    glob_t matches = {0};
    if (access(pattern, F_OK) == 0 || glob(pattern, GLOB_TILDE, NULL, &matches) != 0)
        add_file(found, pattern, log);
    for (size_t i = 0; i < matches.gl_pathc; i++)
        add_file(found, matches.gl_pathv[i], log);
    globfree(&matches);
}

static void share(Configurations *found, const Comm *comm) {
    comm_broadcast(comm, &found->count, sizeof found->count);
    comm_broadcast(comm, &found->unreadable, sizeof found->unreadable);
    if (!comm_is_root(comm))
        found->items = allocate((size_t)found->count, sizeof *found->items);
    for (int i = 0; i < found->count; i++) {
        Configuration *item = &found->items[i];
        size_t length = item->path ? strlen(item->path) : 0;
        comm_broadcast_text(comm, &item->path, &length);
        comm_broadcast(comm, &item->header, sizeof item->header);
        comm_broadcast(comm, &item->number, sizeof item->number);
    }
}

static int by_number(const void *left, const void *right) {
    const Configuration *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

static bool check_numbers(const Configurations *found, const Input *input, Error *error) {
    Configuration *sorted = allocate((size_t)found->count, sizeof *sorted);
    for (int i = 0; i < found->count; i++)
        sorted[i] = found->items[i];
    qsort(sorted, (size_t)found->count, sizeof *sorted, by_number);
    bool ok = true;
    for (int i = 1; ok && i < found->count; i++)
        if (sorted[i - 1].number == sorted[i].number)
            ok = REFUSE(input, "configurations", error,
                        "%s and %s both have the number %" PRId64
                        ", so their results would overwrite each other",
                        sorted[i - 1].path, sorted[i].path, sorted[i].number);
    free(sorted);
    return ok;
}

bool configurations_find(Configurations *found, const Comm *comm, const char *const *patterns,
                         int pattern_count, const Input *input, Log *log, Error *error) {
    *found = (Configurations){0};
    for (int i = 0; comm_is_root(comm) && i < pattern_count; i++)
        add_pattern(found, patterns[i], log);
    share(found, comm);
    return check_numbers(found, input, error);
}

void configurations_destroy(Configurations *configurations) {
    for (int i = 0; i < configurations->count; i++)
        free(configurations->items[i].path);
    free(configurations->items);
}
