#include "measure/configurations.h"

#include <ctype.h>
#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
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

// What a header states identifies the links only if it is verified.
static void set_stamp(Configuration *item) {
    const GaugeHeader *header = &item->header;
    const int *size = header->size;
    char *rest = item->stamp + snprintf(item->stamp, sizeof item->stamp, "%dx%dx%dx%d, ", size[0],
                                        size[1], size[2], size[3]);
    const size_t room = item->stamp + sizeof item->stamp - rest;
    if (header->has_checksum && !header->options.unverified) {
        snprintf(rest, room, "checksum %08x %08x", header->checksum.sums[0],
                 header->checksum.sums[1]);
    } else if (gauge_plaquette_is_binding(header) && !header->options.unverified) {
        snprintf(rest, room, "plaquette %.17g", header->plaquette);
    } else {
        struct stat status = {0};
        stat(item->path, &status);
        snprintf(rest, room, "modified %jd.%09ld", (intmax_t)status.st_mtim.tv_sec,
                 status.st_mtim.tv_nsec);
    }
}

typedef struct {
    Configurations *found;
    const Selection *selection;
    Log *log;
    int listed;
} Search;

static bool is_in(Part part, int place) {
    return place % part.count == part.index;
}

static void add_file(Search *search, const char *path) {
    Configurations *found = search->found;
    Configuration item = {.place = search->listed++};
    Error error;
    if (!gauge_file_inspect(path, &search->selection->options, &item.header, &error)) {
        if (is_in(search->selection->part, item.place)) {
            log_error(search->log, &error);
            found->unreadable++;
        }
        return;
    }
    item.path = text_format("%s", path);
    item.number = item.header.trajectory >= 0 ? item.header.trajectory : number_in_name(path);
    if (item.number < 0)
        item.number = item.place;
    set_stamp(&item);
    found->items = reallocate(found->items, (size_t)found->count + 1, sizeof item);
    found->items[found->count++] = item;
}

// A file that exists is itself, even with brackets in its name. A pattern without a match stays as
// it is, and so is reported as missing.
static void add_pattern(Search *search, const char *pattern) {
    glob_t matches = {0};
    if (access(pattern, F_OK) == 0 || glob(pattern, GLOB_TILDE, NULL, &matches) != 0)
        add_file(search, pattern);
    for (size_t i = 0; i < matches.gl_pathc; i++)
        add_file(search, matches.gl_pathv[i]);
    globfree(&matches);
}

static void share(Configurations *found, const Comm *comm) {
    comm_broadcast(comm, &found->count, sizeof found->count);
    comm_broadcast(comm, &found->unreadable, sizeof found->unreadable);
    if (!comm_is_root(comm))
        found->items = allocate((size_t)found->count, sizeof *found->items);
    for (int i = 0; i < found->count; i++) {
        Configuration *item = &found->items[i];
        comm_broadcast(comm, item, sizeof *item);
        comm_broadcast_text(comm, &item->path,
                            &(size_t){comm_is_root(comm) ? strlen(item->path) : 0});
    }
}

static void keep_part(Configurations *found, Part part) {
    int kept = 0;
    for (int i = 0; i < found->count; i++) {
        if (is_in(part, found->items[i].place))
            found->items[kept++] = found->items[i];
        else
            free(found->items[i].path);
    }
    found->count = kept;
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

bool configurations_find(Configurations *found, const Comm *comm, const Selection *selection,
                         const Input *input, Log *log, Error *error) {
    *found = (Configurations){0};
    Search search = {found, selection, log};
    for (int i = 0; comm_is_root(comm) && i < selection->pattern_count; i++)
        add_pattern(&search, selection->patterns[i]);
    share(found, comm);
    const bool ok = check_numbers(found, input, error);
    keep_part(found, selection->part);
    return ok;
}

void configurations_destroy(Configurations *configurations) {
    for (int i = 0; i < configurations->count; i++)
        free(configurations->items[i].path);
    free(configurations->items);
}
