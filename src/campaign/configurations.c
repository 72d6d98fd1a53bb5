#include "campaign/configurations.h"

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
#include "base/progress.h"
#include "base/text.h"
#include "campaign/ensemble.h"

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
static void set_stamp(Configuration *item, struct timespec modified) {
    const GaugeHeader *header = &item->header;
    const int *size = header->size;
    char *rest = item->stamp + snprintf(item->stamp, sizeof item->stamp, "%dx%dx%dx%d, ", size[0],
                                        size[1], size[2], size[3]);
    const size_t room = item->stamp + sizeof item->stamp - rest;
    item->date = file_date(modified);
    if (header->has_checksum && !header->options.unverified) {
        snprintf(rest, room, "checksum %08x %08x", header->checksum.sums[0],
                 header->checksum.sums[1]);
        item->needs_crc = !gauge_checksum_is_telling(header);
    } else if (gauge_plaquette_is_binding(header) && !header->options.unverified) {
        snprintf(rest, room, "plaquette %.17g", header->plaquette);
        item->needs_crc = true;
    } else {
        snprintf(rest, room, "modified %jd.%09ld", (intmax_t)modified.tv_sec, modified.tv_nsec);
    }
}

typedef struct {
    Configurations *found;
    const Selection *selection;
    Log *log;
    int pattern, listed;
    bool has_overruled; // the input's keys, and said so
} Search;

static bool is_in(Part part, int place) {
    return place % part.count == part.index;
}

// Some codes put a configuration's number into its label, which then names no ensemble.
static const char *label_of_ensemble(const Configuration *item) {
    const char *label = item->header.labels.ensemble_label;
    for (const char *c = label; *c; c++) {
        char *end = NULL;
        const bool begins_number =
            isdigit((unsigned char)*c) && (c == label || !strchr("0123456789.", c[-1]));
        if (begins_number && strtoll(c, &end, 10) == item->number &&
            !(*end == '.' && isdigit((unsigned char)end[1])))
            return "";
    }
    return label;
}

// What lqcd stored in a file comes first, then the input's keys, then another code's label.
static void complete_lineage(Search *search, Configuration *item) {
    const FileList *list = &search->selection->list;
    Lineage *lineage = &item->header.lineage;
    if (lineage->has_seed && (list->ensemble || list->replica_count) && !search->has_overruled) {
        log_notice(search->log,
                   "%s states its ensemble and replica, so the keys ensemble and replicas do not "
                   "apply to it or its like",
                   item->path);
        search->has_overruled = true;
    }
    if (!lineage->has_seed && list->replica_count) {
        lineage->replica = list->replicas[search->pattern];
        lineage->has_replica = true;
    }
    if (!*lineage->ensemble)
        snprintf(lineage->ensemble, sizeof lineage->ensemble, "%s",
                 list->ensemble ? list->ensemble : label_of_ensemble(item));
}

static bool inspect(Configuration *item, const char *path, const GaugeOptions *options,
                    Error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return FAIL_SYSTEM(error, "%s: cannot read", path);
    if (!gauge_file_inspect(path, options, &item->header, error) ||
        !ensemble_of_file(path, &item->header, &item->couplings, error))
        return false;
    item->path = text_format("%s", path);
    item->number = item->header.trajectory >= 0 ? item->header.trajectory : number_in_name(path);
    if (item->number < 0)
        item->number = item->place;
    set_stamp(item, status.st_mtim);
    return true;
}

static void add_file(Search *search, const char *path) {
    Configurations *found = search->found;
    Configuration item = {.place = search->listed++, .crc = -1};
    Error error;
    progress_heartbeat(search->log, "reading the header of %s", path);
    if (inspect(&item, path, &search->selection->options, &error)) {
        complete_lineage(search, &item);
        found->items = reallocate(found->items, (size_t)found->count + 1, sizeof item);
        found->items[found->count++] = item;
    } else if (is_in(search->selection->part, item.place)) {
        log_error(search->log, &error);
        found->unreadable++;
    }
}

// glob passes over what it cannot read, and leaves only errno to tell. Files would be missing from
// the list, and the others would move between its parts.
static bool check_expansion(const char *pattern, Log *log, Error *error) {
    if (errno == EACCES)
        log_notice(log, "%s: a directory that may not be read was passed over", pattern);
    return !errno || errno == EACCES || errno == ENOENT || errno == ENOTDIR ||
           FAIL_SYSTEM(error, "%s: cannot read", pattern);
}

// A file that exists is itself, even with brackets in its name. A pattern without a match stays as
// it is, and so is reported as missing.
static bool add_pattern(Search *search, const char *pattern, Error *error) {
    glob_t matches = {0};
    const bool exists = access(pattern, F_OK) == 0;
    errno = 0;
    if (!exists)
        glob(pattern, 0, NULL, &matches);
    const bool ok = check_expansion(pattern, search->log, error);
    if (ok && matches.gl_pathc == 0)
        add_file(search, pattern);
    for (size_t i = 0; ok && i < matches.gl_pathc; i++)
        add_file(search, matches.gl_pathv[i]);
    globfree(&matches);
    return ok;
}

static void name_folder(Configuration *item) {
    const Lineage *lineage = &item->header.lineage;
    if (lineage->has_replica && lineage->has_seed)
        snprintf(item->folder, sizeof item->folder, "/replica%" PRId64 ".seed%" PRId64,
                 lineage->replica, lineage->seed);
    else if (lineage->has_replica)
        snprintf(item->folder, sizeof item->folder, "/replica%" PRId64, lineage->replica);
}

static int by_number_and_folder(const void *left, const void *right) {
    const Configuration *a = *(Configuration *const *)left, *b = *(Configuration *const *)right;
    return a->number != b->number ? (a->number > b->number) - (a->number < b->number)
                                  : strcmp(a->folder, b->folder);
}

// Of two that have one number.
static bool check_pair(const Configuration *a, const Configuration *b, const Input *input,
                       Error *error) {
    const char *advice = NULL;
    if (!*a->folder || !*b->folder)
        advice = "if they are of different replicas, say so with the key replicas";
    else if (strcmp(a->header.lineage.ensemble, b->header.lineage.ensemble) != 0)
        advice = "they are of different ensembles, which need a job and a directory each";
    else if (strcmp(a->folder, b->folder) == 0)
        advice = "they are of the same replica and seed";
    return !advice || REFUSE(input, "configurations", error,
                             "%s and %s both have the number %" PRId64
                             ", so their results would overwrite each other; %s",
                             a->path, b->path, a->number, advice);
}

static bool check_numbers(const Configurations *found, bool *are_shared, const Input *input,
                          Error *error) {
    Configuration **sorted = allocate((size_t)found->count, sizeof(Configuration *));
    for (int i = 0; i < found->count; i++)
        sorted[i] = &found->items[i];
    qsort(sorted, (size_t)found->count, sizeof(Configuration *), by_number_and_folder);
    bool ok = true;
    for (int i = 1; ok && i < found->count; i++) {
        if (sorted[i - 1]->number != sorted[i]->number)
            continue;
        *are_shared = true;
        ok = check_pair(sorted[i - 1], sorted[i], input, error);
    }
    free(sorted);
    return ok;
}

// Replicas have folders of their own once they share a number, and keep them in later jobs.
static bool assign_folders(Configurations *found, const char *directory, const Input *input,
                           Error *error) {
    for (int i = 0; i < found->count; i++)
        name_folder(&found->items[i]);
    bool are_shared = false, ok = check_numbers(found, &are_shared, input, error);
    for (int i = 0; ok && i < found->count; i++) {
        Configuration *item = &found->items[i];
        item->is_among_replicas = are_shared;
        char *path = text_format("%s%s", directory, item->folder);
        bool has_folder = are_shared;
        ok = has_folder || !*item->folder || file_exists(path, &has_folder, error);
        if (!has_folder)
            *item->folder = '\0';
        free(path);
    }
    return ok;
}

static bool search_all(Search *search, const Input *input, Error *error) {
    const FileList *list = &search->selection->list;
    if (list->replica_count && list->replica_count != list->pattern_count)
        return REFUSE(input, "replicas", error,
                      "needs a number for each of the %d entries of configurations, not %d",
                      list->pattern_count, list->replica_count);
    for (; search->pattern < list->pattern_count; search->pattern++)
        if (!add_pattern(search, list->patterns[search->pattern], error))
            return false;
    return assign_folders(search->found, search->selection->directory, input, error);
}

static void share_text(const Comm *comm, char **text) {
    if (*text)
        comm_broadcast_text(comm, text, &(size_t){comm_is_root(comm) ? strlen(*text) : 0});
}

static void share(Configurations *found, const Comm *comm) {
    comm_broadcast(comm, found, sizeof *found);
    if (!comm_is_root(comm))
        found->items = allocate((size_t)found->count, sizeof *found->items);
    for (int i = 0; i < found->count; i++) {
        Configuration *item = &found->items[i];
        comm_broadcast(comm, item, sizeof *item);
        share_text(comm, &item->path);
        share_text(comm, &item->couplings);
    }
}

bool configurations_find(Configurations *found, const Comm *comm, const Selection *selection,
                         const Input *input, Log *log, Error *error) {
    *found = (Configurations){0};
    if (!ON_ROOT(comm, search_all(&(Search){found, selection, log}, input, error), error))
        return false;
    share(found, comm);
    return true;
}

static void destroy_item(Configuration *item) {
    free(item->path);
    free(item->couplings);
    free(item->source_stamp);
}

void configurations_keep_part(Configurations *found, Part part) {
    int kept = 0;
    for (int i = 0; i < found->count; i++) {
        if (is_in(part, found->items[i].place))
            found->items[kept++] = found->items[i];
        else
            destroy_item(&found->items[i]);
    }
    found->count = kept;
}

bool configuration_read_crc(Configuration *item, Error *error) {
    uint32_t crc = 0;
    if (!item->needs_crc || item->crc >= 0)
        return true;
    if (!file_crc(item->path, &crc, error))
        return false;
    item->crc = crc;
    return true;
}

void configurations_destroy(Configurations *configurations) {
    for (int i = 0; i < configurations->count; i++)
        destroy_item(&configurations->items[i]);
    free(configurations->items);
}
