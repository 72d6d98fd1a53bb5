#include "run/rewind.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "io/reader.h"
#include "run/logbook.h"
#include "run/online.h"

static int by_version(const void *a, const void *b) {
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

// The paths of what is in <directory>/<folder>, in the order of their numbers.
static bool list_paths(const char *directory, const char *folder, Names *paths, Error *error) {
    char *parent = text_format("%s/%s", directory, folder);
    const bool ok = folder_list(parent, paths, error);
    for (int i = 0; i < paths->count; i++) {
        char *name = paths->items[i];
        paths->items[i] = text_format("%s/%s", parent, name);
        free(name);
    }
    if (paths->count)
        qsort(paths->items, (size_t)paths->count, sizeof(char *), by_version);
    free(parent);
    return ok;
}

// What a directory has of a run.
typedef struct {
    LogText log;
    Names online;
} Rest;

static bool read_rest(const char *directory, Rest *rest, Error *error) {
    *rest = (Rest){0};
    return logbook_read(directory, &rest->log, error) &&
           list_paths(directory, ONLINE_FOLDER, &rest->online, error);
}

static void destroy_rest(Rest *rest) {
    free(rest->log.bytes);
    names_destroy(&rest->online);
}

// Records that were set aside, and lead to the state.
typedef struct {
    char *folder; // NULL if there are none
    History history;
} Earlier;

// The oldest come first, since a job that was killed as it set them aside may have left only a
// part.
static bool find_earlier(const char *directory, const History *history, Milestone state,
                         Earlier *earlier, Error *error) {
    *earlier = (Earlier){0};
    if (!state.trajectory || history_has_links(history, state.trajectory, state.plaquette))
        return true;
    Names folders;
    bool ok = list_paths(directory, ASIDE_FOLDER, &folders, error);
    for (int i = 0; ok && !earlier->folder && i < folders.count; i++) {
        ok = history_load(&earlier->history, folders.items[i], error) || error_is_damage(error);
        if (history_has_links(&earlier->history, state.trajectory, state.plaquette))
            earlier->folder = text_format("%s", folders.items[i]);
        else
            history_destroy(&earlier->history);
    }
    names_destroy(&folders);
    return ok;
}

static void destroy_earlier(Earlier *earlier) {
    free(earlier->folder);
    history_destroy(&earlier->history);
}

// The trajectory after which the present records do not lead to the state.
static int64_t last_in_common(const History *history, const Earlier *earlier, Milestone state) {
    if (!earlier->folder)
        return state.trajectory;
    const double *numbers = history_column(history, "trajectory");
    int64_t last = 0;
    for (size_t row = 0; row < history->rows && numbers[row] <= (double)state.trajectory; row++) {
        const int64_t number = (int64_t)numbers[row];
        const double plaquette = history_value(&earlier->history, "plaquette", number);
        if (!isnan(plaquette) && !history_has_links(history, number, plaquette))
            break;
        last = number;
    }
    return last;
}

static int64_t last_recorded(const History *history, const Rest *rest) {
    int64_t last = MAX(history_last(history), logbook_last(rest->log));
    for (int i = 0; i < rest->online.count; i++)
        last = MAX(last, online_number(file_name(rest->online.items[i])));
    return last;
}

// Where the records are cut.
typedef struct {
    int64_t after;
    Milestone state; // it is later, if the records have branched off its way
} Cut;

static void log_cut(const char *directory, const History *history, const Rest *rest, Cut cut,
                    const char *fate, Log *log) {
    const int64_t last = last_recorded(history, rest);
    const char *cause = !cut.after                        ? "its start, since it has no saved state"
                        : history->last_saved > cut.after ? "since newer saved states are gone"
                                                          : "its newest saved state";
    if (last > cut.after && cut.after < cut.state.trajectory)
        log_notice(log,
                   "%s: its records of the trajectories %" PRId64 " to %" PRId64
                   " do not lead to the "
                   "saved state %" PRId64 "; they %s",
                   directory, cut.after + 1, last, cut.state.trajectory, fate);
    else if (last > cut.after)
        log_notice(log,
                   "%s: its records reach trajectory %" PRId64 ", but it goes on from %" PRId64
                   ", %s; the history, log and online results beyond that %s, and come back with "
                   "their configurations",
                   directory, last, cut.after, cause, fate);
}

static void log_faults(const char *directory, const History *history, Milestone state, Log *log) {
    char *holes = history_holes(history, state.trajectory);
    if (holes)
        log_notice(log, "%s: the history lacks the trajectories %s", directory, holes);
    free(holes);
    if (!isnan(history_value(history, "plaquette", state.trajectory) + state.plaquette) &&
        !history_has_links(history, state.trajectory, state.plaquette))
        log_notice(log, "%s: the saved state %" PRId64 " is not the one that the history led to",
                   directory, state.trajectory);
}

static bool copy_aside(Directory *directory, const char *name, Error *error) {
    char *path = text_format("%s/%s", directory->path, name), *bytes = NULL, *place = NULL;
    size_t size = 0;
    const bool ok = file_read_if_there(path, &bytes, &size, error) &&
                    (!bytes || ((place = directory_aside_path(directory, path, error)) &&
                                target_write((Target){directory, place}, bytes, size, error)));
    free(place);
    free(bytes);
    free(path);
    return ok;
}

static bool move_aside(Directory *directory, const char *path, Error *error) {
    char *place = directory_aside_path(directory, path, error);
    const bool ok = place && directory_move(directory, path, place, error);
    free(place);
    return ok;
}

static bool shorten_log(const Directory *directory, size_t length, Error *error) {
    char *path = text_format("%s/" LOGBOOK_NAME, directory->path);
    const bool ok =
        directory_check(directory, error) &&
        (truncate(path, (off_t)length) == 0 || FAIL_SYSTEM(error, "%s: cannot write", path));
    free(path);
    return ok;
}

// Log and history are copied whole.
static bool keep_beyond(const Records *records, const Rest *rest, Cut cut, Error *error) {
    const int64_t after = cut.after;
    Directory *directory = records->directory;
    const bool cuts_log = logbook_length_until(rest->log, after) < rest->log.size;
    bool ok =
        (!cuts_log || copy_aside(directory, LOGBOOK_NAME, error)) &&
        (history_last(records->history) <= after || (copy_aside(directory, JOURNAL_NAME, error) &&
                                                     copy_aside(directory, HISTORY_NAME, error)));
    for (int i = 0; ok && i < rest->online.count; i++)
        ok = online_number(file_name(rest->online.items[i])) <= after ||
             move_aside(directory, rest->online.items[i], error);
    if (!ok)
        return false;
    char *fate =
        text_format("are kept in %s/" ASIDE_FOLDER "/%d", directory->path, directory->aside);
    log_cut(directory->path, records->history, rest, cut, fate, directory->log);
    if (cuts_log && last_recorded(records->history, rest) <= after)
        log_notice(directory->log, "%s: the log's last line is unfinished, and its bytes %s",
                   directory->path, fate);
    free(fate);
    return true;
}

// The history goes first, since it alone decides whether earlier records come back.
static bool make_cut(const Records *records, const Rest *rest, Cut cut, Error *error) {
    const int64_t after = cut.after;
    const bool cuts_history = history_last(records->history) > after;
    const size_t length = logbook_length_until(rest->log, after);
    if (!keep_beyond(records, rest, cut, error))
        return false;
    history_cut(records->history, after);
    return (!cuts_history || history_rewrite(records->history_file, error)) &&
           (length == rest->log.size || shorten_log(records->directory, length, error));
}

static bool bring_back(const Records *records, const Earlier *earlier, int64_t after, int64_t until,
                       Error *error) {
    const Directory *directory = records->directory;
    LogText log;
    if (!logbook_read(earlier->folder, &log, error))
        return false;
    const size_t start = logbook_length_until(log, after), end = logbook_length_until(log, until);
    char *path = text_format("%s/" LOGBOOK_NAME, directory->path);
    const bool ok =
        start == end || (directory_check(directory, error) &&
                         (file_write(path, WRITE_AT_END, log.bytes + start, end - start, error) ||
                          FAIL_WITHIN(error, "%s", path)));
    history_extend(records->history, &earlier->history, until);
    if (ok)
        log_notice(directory->log,
                   "%s: the records of the trajectories %" PRId64 " to %" PRId64
                   " come back from %s",
                   directory->path, after + 1, until, earlier->folder);
    free(path);
    free(log.bytes);
    return ok;
}

static bool list_kept(Records *records, Error *error) {
    Names folders;
    bool ok = list_paths(records->directory->path, ASIDE_FOLDER, &folders, error);
    for (int i = 0; ok && i < folders.count; i++) {
        Names files;
        ok = list_paths(folders.items[i], ONLINE_FOLDER, &files, error);
        records->kept = reallocate(records->kept, (size_t)records->kept_count + files.count,
                                   sizeof(KeptResult));
        for (int k = 0; k < files.count; k++)
            records->kept[records->kept_count++] = (KeptResult){
                text_format("%s", files.items[k]), online_number(file_name(files.items[k]))};
        names_destroy(&files);
    }
    names_destroy(&folders);
    return ok;
}

// Stored settings have a line for each group. The caller frees it.
static char *group_line(const char *settings, const char *group) {
    char *start = text_format("\n%s = ", group);
    const char *line = settings ? strstr(settings, start) : NULL;
    free(start);
    return text_format("%.*s", line ? (int)strcspn(line + 1, "\n") + 1 : 0, line ? line : "");
}

// It must not stand in for a measurement that the input now asks for in another way.
static bool suits_settings(Reader *reader, const char *settings, const char *name) {
    char *stored = reader_get_text(reader, "settings");
    bool suits = true;
    for (int i = 0; online_group(name, i); i++) {
        char *before = group_line(stored, online_group(name, i)),
             *now = group_line(settings, online_group(name, i));
        suits &= !*now || strcmp(before, now) == 0;
        free(now);
        free(before);
    }
    free(stored);
    return suits;
}

static bool may_come_back(const Records *records, KeptResult kept, bool *it_may, Error *error) {
    const Provenance *run = &records->history_file->provenance;
    Reader *reader = reader_open(kept.path, NULL);
    double plaquette = NAN;
    reader_get_numbers(reader, "plaquette", VALUE_REAL, &plaquette, 1);
    const Lineage lineage = reader_get_lineage(reader);
    *it_may = history_has_links(records->history, kept.trajectory, plaquette) &&
              !lineages_contradict(&lineage, &run->lineage) &&
              (kept.trajectory <= records->resumed_at ||
               suits_settings(reader, run->settings, file_name(kept.path)));
    return reader_close(reader, error) || error_is_damage(error) ||
           FAIL_WITHIN(error, "%s", kept.path);
}

static bool recall(const Records *records, KeptResult kept, Error *error) {
    char *folder = text_format("%s/" ONLINE_FOLDER, records->directory->path);
    char *path = text_format("%s/%s", folder, file_name(kept.path));
    bool is_taken = false, is_there = false, fits = false;
    bool ok = file_exists(path, &is_taken, error) && file_exists(kept.path, &is_there, error);
    if (ok && !is_taken && is_there)
        ok = may_come_back(records, kept, &fits, error);
    if (ok && fits)
        ok = directory_check(records->directory, error) && folder_create(folder, error) &&
             directory_move(records->directory, kept.path, path, error);
    free(path);
    free(folder);
    return ok;
}

static bool recall_between(const Records *records, int64_t first, int64_t last, Error *error) {
    for (const KeptResult *kept = records->kept; kept && kept < records->kept + records->kept_count;
         kept++)
        if (kept->trajectory >= first && kept->trajectory <= last && !recall(records, *kept, error))
            return false;
    return true;
}

bool records_recall(const Records *records, Error *error) {
    const int64_t last = history_last(records->history);
    return recall_between(records, last, last, error);
}

bool records_rewind(Records *records, Milestone state, Error *error) {
    const char *path = records->directory->path;
    records->resumed_at = state.trajectory;
    Earlier earlier;
    Rest rest = {0};
    bool ok = find_earlier(path, records->history, state, &earlier, error) &&
              read_rest(path, &rest, error);
    const int64_t common = last_in_common(records->history, &earlier, state);
    ok = ok && make_cut(records, &rest, (Cut){common, state}, error) &&
         (!earlier.folder || bring_back(records, &earlier, common, state.trajectory, error)) &&
         list_kept(records, error) && recall_between(records, 1, state.trajectory, error);
    if (ok)
        log_faults(path, records->history, state, records->directory->log);
    destroy_rest(&rest);
    destroy_earlier(&earlier);
    return ok;
}

bool records_foresee(const char *directory, const History *history, Milestone state, Log *log,
                     Error *error) {
    Earlier earlier;
    Rest rest = {0};
    const bool ok = find_earlier(directory, history, state, &earlier, error) &&
                    read_rest(directory, &rest, error);
    if (ok)
        log_cut(directory, history, &rest, (Cut){last_in_common(history, &earlier, state), state},
                "would be set aside", log);
    if (ok && earlier.folder)
        log_notice(log, "%s: the records up to trajectory %" PRId64 " would come back from %s",
                   directory, state.trajectory, earlier.folder);
    else if (ok)
        log_faults(directory, history, state, log);
    destroy_rest(&rest);
    destroy_earlier(&earlier);
    return ok;
}

static bool is_within(const History *part, const History *whole) {
    const double *numbers = history_column(part, "trajectory");
    for (size_t row = part->rows; row > 0; row--) {
        const int64_t number = (int64_t)numbers[row - 1];
        if (!history_has_links(whole, number, history_value(part, "plaquette", number)))
            return false;
    }
    return true;
}

static void remove_within(const Records *records, const char *folder, const char *name) {
    char *path = text_format("%s/%s", folder, name);
    if (directory_check(records->directory, &(Error){0}))
        remove(path); // also a folder, if it is empty
    free(path);
}

void records_tidy(const Records *records) {
    static const char *const NAMES[] = {HISTORY_NAME, JOURNAL_NAME, LOGBOOK_NAME, ONLINE_FOLDER};
    Error ignored;
    Names folders;
    list_paths(records->directory->path, ASIDE_FOLDER, &folders, &ignored);
    for (int i = 0; i < folders.count; i++) {
        History history = {0};
        LogText log = {0};
        const char *folder = folders.items[i];
        directory_remove_drafts(records->directory, folder, "h*");
        if (logbook_read(folder, &log, &ignored) && logbook_is_within(log, records->history) &&
            history_load(&history, folder, &ignored) && is_within(&history, records->history)) {
            for (int k = 0; k < COUNT_OF(NAMES); k++)
                if (history.rows || strcmp(NAMES[k], JOURNAL_NAME) != 0)
                    remove_within(records, folder, NAMES[k]);
            rmdir(folder);
        }
        history_destroy(&history);
        free(log.bytes);
    }
    if (folders.count || records->directory->aside)
        remove_within(records, records->directory->path, ASIDE_FOLDER);
    names_destroy(&folders);
}

void records_destroy(Records *records) {
    for (int i = 0; i < records->kept_count; i++)
        free(records->kept[i].path);
    free(records->kept);
}
