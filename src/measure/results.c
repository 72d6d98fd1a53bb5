#include "measure/results.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"
#include "config/format.h"

char *result_path(const Campaign *campaign, const Configuration *item, ResultKind kind,
                  const char *suffix) {
    return text_format("%s/%s.%06" PRId64 "%s.h5", campaign->settings->output.directory, kind.name,
                       item->number, suffix);
}

// May be NULL. The caller frees it.
static char *source_stamp(const Campaign *campaign, const Configuration *item) {
    const Measurement *measurement = campaign->measurement;
    return measurement->other_files_stamp ? measurement->other_files_stamp(campaign->settings, item)
                                          : NULL;
}

Writer *result_begin(const Campaign *campaign, const Configuration *item, ResultKind kind,
                     const char *suffix) {
    char *path = result_path(campaign, item, kind, suffix);
    Writer *file = writer_begin(campaign->comm, path, kind.format, &campaign->provenance);
    writer_put_text(file, "/", "configuration", item->path);
    writer_put_text(file, "/", "configuration_stamp", item->stamp);
    writer_put_numbers(file, "/", "number", VALUE_LONG, &item->number, 1);
    writer_put_numbers(file, "/", "colours", VALUE_INT, &item->header.colours, 1);
    char *stamp = source_stamp(campaign, item);
    if (stamp)
        writer_put_text(file, "/", "source_stamp", stamp);
    free(stamp);
    free(path);
    return file;
}

static void check_settings(const Campaign *campaign, Reader *reader, const char *stored) {
    Error error;
    Input *input = input_parse("its stored settings", stored, strlen(stored), &error);
    const CampaignSettings *before = input ? campaign->measurement->read(input, &error) : NULL;
    char *change =
        before ? settings_physics_change(campaign->measurement->keys, before, campaign->settings)
               : NULL;
    if (change || !before)
        reader_fail(reader, change ? change : error.text);
    free(change);
    input_destroy(input);
}

static void check_sources(const Campaign *campaign, const Configuration *item, Reader *reader) {
    char *now = source_stamp(campaign, item), *before = reader_get_text(reader, "source_stamp");
    if (now && (!before || strcmp(now, before) != 0))
        reader_fail(reader, "its source files have changed");
    free(now);
    free(before);
}

static bool check_result(const Campaign *campaign, const Configuration *item, const char *path,
                         const char *format, CheckDepth depth, Error *error) {
    Reader *reader = reader_open(path, format);
    char *settings = reader_get_settings(reader);
    char *stamp = reader_get_text(reader, "configuration_stamp");
    if (reader_is_sound(reader) && strcmp(settings, campaign->provenance.settings) != 0)
        check_settings(campaign, reader, settings);
    if (!stamp || strcmp(stamp, item->stamp) != 0)
        reader_fail(reader, stamp ? "it came from other links" : "it does not identify its links");
    check_sources(campaign, item, reader);
    if (depth == CHECK_WHOLE)
        reader_verify(reader);
    free(stamp);
    free(settings);
    return reader_close(reader, error);
}

bool result_is_current(const Campaign *campaign, const Configuration *item, ResultKind kind,
                       const char *suffix, CheckDepth depth) {
    char *path = result_path(campaign, item, kind, suffix);
    bool is_current = false;
    if (comm_is_root(campaign->comm) && access(path, F_OK) == 0) {
        Error error;
        is_current = check_result(campaign, item, path, kind.format, depth, &error);
        if (!is_current)
            log_notice(campaign->log, "%s is to be computed again: %s", path, error.text);
    }
    free(path);
    comm_broadcast(campaign->comm, &is_current, sizeof is_current);
    return is_current;
}

static LockOutcome claim(const Campaign *campaign, const Configuration *item, Lock *lock,
                         Error *error) {
    const char *directory = campaign->settings->output.directory;
    const Measurement *measurement = campaign->measurement;
    char *path =
        text_format("%s/.%s.%06" PRId64 ".lock", directory, measurement->result.name, item->number);
    const LockOutcome outcome = lock_take(lock, path);
    if (outcome == LOCK_FAILED)
        error_set(error, STATUS_FILE, "%s: cannot write: %s", directory, strerror(errno));
    free(path);
    for (const char *const *name = measurement->file_names; lock->was_left && *name; name++) {
        char *stem = text_format("%s.%06" PRId64 ".", *name, item->number);
        directory_remove_drafts(directory, stem);
        free(stem);
    }
    return outcome;
}

LockOutcome results_claim(const Campaign *campaign, const Configuration *item, Lock *lock,
                          Error *error) {
    const Comm *comm = campaign->comm;
    LockOutcome outcome = comm_is_root(comm) ? claim(campaign, item, lock, error) : LOCK_TAKEN;
    comm_agree(comm, outcome != LOCK_FAILED, error);
    comm_broadcast(comm, &outcome, sizeof outcome);
    return outcome;
}
