#include "hmc/checkpoint.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "gauge/files.h"
#include "io/reader.h"

enum { STATES_KEPT = 2 };

typedef struct {
    int64_t trajectory;
    bool is_configuration;
} State;

typedef struct {
    State *items; // the newest first
    int count;
} States;

static char *state_path(const char *directory, State state) {
    return text_format("%s/%s.%06" PRId64 ".h5", directory,
                       state.is_configuration ? "conf" : "checkpoint", state.trajectory);
}

static void add_if_state(States *states, const char *name) {
    const char *dot = strchr(name, '.');
    const State state = {dot ? strtoll(dot + 1, NULL, 10) : 0, strncmp(name, "conf.", 5) == 0};
    char *path = state_path("", state);
    if (state.trajectory > 0 && strcmp(file_name(path), name) == 0) {
        states->items = reallocate(states->items, (size_t)states->count + 1, sizeof state);
        states->items[states->count++] = state;
    }
    free(path);
}

static int newest_first(const void *left, const void *right) {
    const State *a = left, *b = right;
    return (a->trajectory < b->trajectory) - (a->trajectory > b->trajectory);
}

static States list_states(const Comm *comm, const char *directory) {
    States states = {allocate(1, sizeof(State)), 0};
    DIR *entries = comm_is_root(comm) ? opendir(directory) : NULL;
    if (entries) {
        for (const struct dirent *entry; (entry = readdir(entries));)
            add_if_state(&states, entry->d_name);
        closedir(entries);
        qsort(states.items, (size_t)states.count, sizeof(State), newest_first);
    }
    comm_broadcast(comm, &states.count, sizeof states.count);
    states.items = reallocate(states.items, (size_t)states.count, sizeof(State));
    comm_broadcast(comm, states.items, (size_t)states.count * sizeof(State));
    return states;
}

bool checkpoints_exist(const Comm *comm, const char *directory) {
    const States states = list_states(comm, directory);
    free(states.items);
    return states.count > 0;
}

// A file from a later version is not damaged, and must stop the run.
static bool check_settings(const char *path, const RunSettings *settings, Error *error) {
    Reader *reader = reader_open(path, NULL);
    const bool too_new = reader_is_too_new(reader);
    char *stored = reader_get_settings(reader);
    const bool ok = reader_close(reader, error) && run_settings_match(settings, stored, error);
    free(stored);
    if (too_new)
        error->status = STATUS_INPUT;
    return ok || FAIL_WITHIN(error, "%s", path);
}

static bool check_header(const char *path, const GaugeHeader *header, State state,
                         const RunSettings *settings, Error *error) {
    const bool fits = header->trajectory == state.trajectory && header->has_checksum &&
                      header->colours == settings->action.gauge.colours &&
                      memcmp(header->size, settings->lattice.size, sizeof header->size) == 0;
    return fits ||
           FAIL(error, STATUS_FILE, "%s: its content does not fit its name or its settings", path);
}

// Fails with STATUS_INPUT for other physics, and with STATUS_FILE for damage.
static bool inspect(const Comm *comm, const char *path, State state, const RunSettings *settings,
                    GaugeHeader *header, Error *error) {
    const bool ok =
        !comm_is_root(comm) || (check_settings(path, settings, error) &&
                                gauge_file_inspect(path, &(GaugeOptions){0}, header, error) &&
                                check_header(path, header, state, settings, error));
    comm_broadcast(comm, header, sizeof *header);
    return comm_agree(comm, ok, error);
}

static bool history_differs(const Comm *comm, const RunSettings *settings, Error *error) {
    char *path = text_format("%s/history.h5", settings->output.directory);
    const bool ok =
        comm_agree(comm, !comm_is_root(comm) || check_settings(path, settings, error), error);
    free(path);
    return !ok && error->status == STATUS_INPUT;
}

bool checkpoints_match(const Comm *comm, const RunSettings *settings, Error *error) {
    const States states = list_states(comm, settings->output.directory);
    bool matches = false, differs = false;
    for (int i = 0; i < states.count && !matches && !differs; i++) {
        char *path = state_path(settings->output.directory, states.items[i]);
        GaugeHeader header = {0};
        matches = inspect(comm, path, states.items[i], settings, &header, error);
        differs = !matches && error->status == STATUS_INPUT;
        free(path);
    }
    free(states.items);
    return matches || (!differs && !history_differs(comm, settings, error));
}

// The attribute that holds the range of a term's approximation.
static GaugeNote range_note(const Term *term) {
    GaugeNote note = {.values = {term->range.lowest, term->range.highest}};
    snprintf(note.name, sizeof note.name, "range.%s", term->name);
    return note;
}

static bool load_ranges(const Comm *comm, const char *path, const Action *action, Error *error) {
    Reader *reader = reader_open(path, GAUGE_FORMAT);
    for (int i = 0; i < action->term_count; i++) {
        GaugeNote note = range_note(action->terms[i]);
        if (reader_get_numbers(reader, note.name, VALUE_REAL, note.values, 2))
            action->terms[i]->range = (Spectrum){note.values[0], note.values[1]};
    }
    return comm_agree(comm, reader_close(reader, error), error) || FAIL_WITHIN(error, "%s", path);
}

// A file on a disk that is away, or that some rank may not read, is not damaged.
static bool is_within_reach(const Comm *comm, const char *path, Error *error) {
    return comm_agree(comm,
                      access(path, R_OK) == 0 ||
                          FAIL(error, STATUS_FILE, "%s: cannot read: %s", path, strerror(errno)),
                      error);
}

bool checkpoint_load(const RunDirectory *directory, Chain *chain, Log *log, Error *error) {
    const States states = list_states(directory->comm, directory->path);
    bool ok = true;
    for (int i = 0; ok && i < states.count && !chain->done; i++) {
        char *path = state_path(directory->path, states.items[i]);
        GaugeHeader header = {0};
        const char *sequel = i + 1 < states.count ? "the run falls back to the one before"
                                                  : "the run falls back to its start";
        if (inspect(directory->comm, path, states.items[i], chain->settings, &header, error) &&
            gauge_load(chain->gauge, path, &header, &(StoredLoops){0}, log, error) &&
            load_ranges(directory->comm, path, &chain->action, error))
            chain->done = header.trajectory;
        else
            ok = error->status == STATUS_FILE && is_within_reach(directory->comm, path, error) &&
                 run_directory_set_aside(directory, path, sequel, log, error);
        free(path);
    }
    free(states.items);
    return ok;
}

static void remove_superseded(const RunDirectory *directory) {
    const States states = list_states(directory->comm, directory->path);
    for (int i = STATES_KEPT; comm_is_root(directory->comm) && i < states.count; i++) {
        if (states.items[i].is_configuration)
            continue;
        char *path = state_path(directory->path, states.items[i]);
        unlink(path);
        free(path);
    }
    free(states.items);
}

bool checkpoint_save(const RunDirectory *directory, const Chain *chain, bool as_configuration,
                     const Provenance *provenance, Error *error) {
    GaugeNote ranges[MAX_QUARKS];
    GaugeRecord record = {chain->done, provenance, ranges};
    for (int i = 0; i < chain->action.term_count; i++)
        if (chain->action.terms[i]->methods->cover)
            ranges[record.note_count++] = range_note(chain->action.terms[i]);
    char *path = state_path(directory->path, (State){chain->done, as_configuration});
    const bool ok = gauge_save(chain->gauge, path, record, error);
    free(path);
    if (ok)
        remove_superseded(directory);
    return ok;
}
