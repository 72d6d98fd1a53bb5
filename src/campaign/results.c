#include "campaign/results.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "config/format.h"
#include "io/seal.h"

// The caller frees it.
static char *path_in(const Campaign *campaign, const char *folder, int64_t number, Result result) {
    return text_format("%s%s/%s.%06" PRId64 "%s.h5", campaign->settings->output.directory, folder,
                       result.kind.name, number, result.suffix ? result.suffix : "");
}

char *result_path(const Campaign *campaign, const Configuration *item, Result result) {
    return path_in(campaign, item->folder, item->number, result);
}

Writer *result_begin(Campaign *campaign, const Configuration *item, Result result) {
    char *path = result_path(campaign, item, result);
    Provenance provenance = campaign->provenance;
    provenance.lineage = item->header.lineage;
    provenance.couplings = item->couplings;
    Writer *file =
        writer_begin(campaign->comm, (Target){&campaign->directory, path, result.is_scratch},
                     result.kind.format, &provenance);
    writer_want_seal(file);
    writer_put_text(file, "/", "configuration", item->path);
    writer_put_text(file, "/", "configuration_stamp", item->stamp);
    if (item->needs_crc) {
        writer_put_numbers(file, "/", "configuration_date", VALUE_LONG, &item->date, 1);
        writer_put_numbers(file, "/", "configuration_crc", VALUE_LONG, &item->crc, 1);
    }
    writer_put_numbers(file, "/", "number", VALUE_LONG, &item->number, 1);
    writer_put_numbers(file, "/", "colours", VALUE_INT, &item->header.colours, 1);
    writer_put_numbers(file, "/", "extents", VALUE_INT, item->header.size, 4);
    if (item->source_stamp)
        writer_put_text(file, "/", "source_stamp", item->source_stamp);
    free(path);
    return file;
}

#define OTHER_LINKS "it came from other links"

// The date spares reading the gauge file, and its CRC lets it be copied. A result with neither must
// be the younger of the two.
static bool check_content(Configuration *item, const char *path, Reader *reader, Error *error) {
    int64_t date = 0, crc = 0;
    reader_get_numbers(reader, "configuration_date", VALUE_LONG, &date, 1);
    if (!reader_get_numbers(reader, "configuration_crc", VALUE_LONG, &crc, 1)) {
        struct stat status;
        if (stat(path, &status) != 0)
            return FAIL_SYSTEM(error, "%s: cannot read", path);
        if (file_date(status.st_mtim) < item->date)
            reader_fail(reader, "its gauge file is newer, and may have other links");
    } else if (date != item->date) {
        if (!configuration_read_crc(item, error))
            return false;
        if (crc != item->crc)
            reader_fail(reader, OTHER_LINKS);
    }
    return true;
}

// A result of other links is a failure of the reader.
static bool check_links(Configuration *item, const char *path, Reader *reader, Error *error) {
    const Lineage stored = reader_get_lineage(reader), *own = &item->header.lineage;
    if (*stored.ensemble && *own->ensemble && strcmp(stored.ensemble, own->ensemble) != 0)
        reader_fail(reader, "it is of another ensemble");
    if (lineages_contradict(&stored, own))
        reader_fail(reader,
                    "it is of another replica, and a job that lists both would give each a folder");
    char *stamp = reader_get_text(reader, "configuration_stamp");
    if (!stamp || strcmp(stamp, item->stamp) != 0)
        reader_fail(reader, stamp ? OTHER_LINKS : "it does not identify its links");
    free(stamp);
    return !item->needs_crc || !reader_is_sound(reader) || check_content(item, path, reader, error);
}

static void check_settings(const Campaign *campaign, Reader *reader) {
    char *stored = reader_get_settings(reader);
    if (reader_is_sound(reader) && strcmp(stored, campaign->provenance.settings) != 0) {
        Error error;
        Input *input = input_parse("its stored settings", stored, strlen(stored), &error);
        const CampaignSettings *before =
            input ? campaign_settings_read(campaign->kind, input, &error) : NULL;
        char *change =
            before ? settings_physics_change(before->measurements.keys, before, campaign->settings)
                   : NULL;
        if (change || !before)
            reader_fail(reader, change ? change : error.text);
        free(change);
        input_destroy(input);
    }
    free(stored);
}

static void check_sources(const Configuration *item, Reader *reader) {
    char *before = reader_get_text(reader, "source_stamp");
    if (item->source_stamp && (!before || strcmp(item->source_stamp, before) != 0))
        reader_fail(reader, "its source files have changed");
    free(before);
}

static bool check_numbers(const char *path, Reader *reader, Error *error) {
    bool is_sealed = false;
    if (reader_is_sound(reader) && !seal_check(path, &is_sealed, error))
        return false;
    if (!is_sealed)
        reader_verify(reader);
    return true;
}

// What a file is asked. Without a campaign, only whether it came from the configuration's links.
typedef struct {
    const Campaign *campaign;
    const char *format;
    CheckDepth depth;
} Question;

static bool ask(Question question, Configuration *item, const char *path, bool *answer,
                Error *error) {
    if (!file_exists(path, answer, error))
        return false;
    if (!*answer)
        return true;
    const Campaign *campaign = question.campaign;
    Reader *reader = reader_open(path, question.format);
    bool ok = check_links(item, path, reader, error);
    if (ok && campaign) {
        check_settings(campaign, reader);
        check_sources(item, reader);
        ok = question.depth == CHECK_HEADER || check_numbers(path, reader, error);
    }
    Error fault;
    *answer = reader_close(reader, &fault) && ok;
    if (!ok || *answer)
        return ok;
    if (!error_is_damage(&fault)) {
        *error = fault;
        return FAIL_WITHIN(error, "%s", path);
    }
    if (campaign && question.depth != CHECK_WHOLE_QUIETLY)
        log_notice(campaign->log, "%s is to be computed again: %s", path, fault.text);
    return true;
}

bool result_check(const Campaign *campaign, Configuration *item, Result result, CheckDepth depth,
                  bool *is_current, Error *error) {
    char *path = result_path(campaign, item, result);
    const Question question = {campaign, result.kind.format, depth};
    const bool ok = ON_ROOT(campaign->comm, ask(question, item, path, is_current, error), error);
    comm_broadcast(campaign->comm, is_current, sizeof *is_current);
    free(path);
    return ok;
}

// For fnmatch, the names of all its files of one kind. The caller frees it.
static char *name_pattern(const char *kind, const Configuration *item) {
    return text_format("%s.%06" PRId64 ".*h5", kind, item->number);
}

#define LOCK_NOTE ", for the links "

// Another job's work can stand in for this one's only if it has the same links.
static LockOutcome lock_for(Directory *directory, const char *path, const Configuration *item,
                            Error *error) {
    char *note = text_format(LOCK_NOTE "%s", item->stamp);
    LockOutcome outcome = directory_lock(directory, path, note, error);
    const char *other = strstr(directory->lock.holder, LOCK_NOTE);
    if (outcome == LOCK_BUSY && other && strcmp(other, note) != 0) {
        outcome = LOCK_FAILED;
        error_set(
            error, STATUS_FILE,
            "%s: another job is writing results of other links under the names of %s; list all "
            "replicas in one job, or give each its own output.directory",
            directory->path, item->path);
    }
    free(note);
    return outcome;
}

static LockOutcome claim(Campaign *campaign, const Configuration *item, Error *error) {
    Directory *directory = &campaign->directory;
    char *folder = text_format("%s%s", directory->path, item->folder);
    char *path = text_format("%s/.%s.%06" PRId64 ".lock", folder, campaign->kind->result->name,
                             item->number);
    const LockOutcome outcome = directory_check(directory, error) && folder_create(folder, error)
                                    ? lock_for(directory, path, item, error)
                                    : LOCK_FAILED;
    const bool may_have_drafts = directory->lock.path && directory->lock.was_left;
    for (const char *const *kind = campaign->kind->file_names; may_have_drafts && *kind; kind++) {
        char *pattern = name_pattern(*kind, item);
        directory_remove_drafts(directory, folder, pattern);
        free(pattern);
    }
    free(path);
    free(folder);
    return outcome;
}

LockOutcome results_claim(Campaign *campaign, const Configuration *item, Error *error) {
    const Comm *comm = campaign->comm;
    LockOutcome outcome = comm_is_root(comm) ? claim(campaign, item, error) : LOCK_TAKEN;
    comm_agree(comm, outcome != LOCK_FAILED, error);
    comm_broadcast(comm, &outcome, sizeof outcome);
    return outcome;
}

bool results_release(Campaign *campaign) {
    Lock *lock = &campaign->directory.lock;
    const bool was_lost = lock->path && lock_review(lock) == LOCK_BUSY;
    lock_remove(lock);
    return !comm_any(campaign->comm, was_lost);
}

static bool look_outside(const Campaign *campaign, Configuration *item, bool *found, Error *error) {
    bool ok = true;
    for (const char *const *kind = campaign->kind->file_names; ok && !*found && *kind; kind++) {
        char *path = path_in(campaign, "", item->number, (Result){{*kind}});
        ok = ask((Question){0}, item, path, found, error);
        free(path);
    }
    return ok;
}

bool results_lie_outside(const Campaign *campaign, Configuration *item, bool *they_do,
                         Error *error) {
    *they_do = false;
    const bool ok = !*item->folder ||
                    ON_ROOT(campaign->comm, look_outside(campaign, item, they_do, error), error);
    comm_broadcast(campaign->comm, they_do, sizeof *they_do);
    return ok;
}

static bool gather_file(Campaign *campaign, Configuration *item, const char *name, Error *error) {
    Directory *directory = &campaign->directory;
    char *from = text_format("%s/%s", directory->path, name);
    char *to = text_format("%s%s/%s", directory->path, item->folder, name);
    bool is_own = false, is_taken = false;
    bool ok = ask((Question){0}, item, from, &is_own, error) && file_exists(to, &is_taken, error);
    if (ok && is_own && is_taken)
        ok = directory_set_aside(directory, from, "its replica's folder has that name too", error);
    else if (ok && is_own && (ok = directory_move(directory, from, to, error)))
        log_notice(campaign->log, "%s is now %s, since each replica has a folder", from, to);
    free(to);
    free(from);
    return ok;
}

// The file that is written last also moves last, so that the next job takes up a broken move.
static bool gather_all(Campaign *campaign, Configuration *item, Error *error) {
    Names names;
    bool ok = folder_list(campaign->directory.path, &names, error);
    for (const char *const *kind = campaign->kind->file_names; ok && *kind; kind++) {
        char *pattern = name_pattern(*kind, item);
        for (int i = 0; ok && i < names.count; i++)
            ok = fnmatch(pattern, names.items[i], 0) != 0 ||
                 gather_file(campaign, item, names.items[i], error);
        free(pattern);
    }
    names_destroy(&names);
    return ok;
}

bool results_gather(Campaign *campaign, Configuration *item, Error *error) {
    bool lie_outside = false;
    return results_lie_outside(campaign, item, &lie_outside, error) &&
           (!lie_outside || ON_ROOT(campaign->comm, gather_all(campaign, item, error), error));
}
