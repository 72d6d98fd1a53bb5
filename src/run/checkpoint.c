#include "run/checkpoint.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "campaign/ensemble.h"
#include "gauge/files.h"

enum { STATES_KEPT = 2 };

char *checkpoint_path(const char *directory, State state) {
    return text_format("%s/%s.%06" PRId64 ".h5", directory,
                       state.is_configuration ? "conf" : "checkpoint", state.trajectory);
}

static void add_if_state(States *states, const char *name) {
    const char *dot = strchr(name, '.');
    const State state = {dot ? strtoll(dot + 1, NULL, 10) : 0, strncmp(name, "conf.", 5) == 0};
    char *path = checkpoint_path("", state);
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

static bool list_states(const char *directory, States *states, Error *error) {
    *states = (States){allocate(1, sizeof(State)), 0};
    Names names;
    const bool ok = folder_list(directory, &names, error);
    for (int i = 0; i < names.count; i++)
        add_if_state(states, names.items[i]);
    names_destroy(&names);
    qsort(states->items, (size_t)states->count, sizeof(State), newest_first);
    return ok;
}

bool checkpoints_list(const Comm *comm, const char *directory, States *states, Error *error) {
    *states = (States){0};
    const bool ok = ON_ROOT(comm, list_states(directory, states, error), error);
    comm_broadcast(comm, &states->count, sizeof states->count);
    states->items = reallocate(states->items, (size_t)states->count, sizeof(State));
    comm_broadcast(comm, states->items, (size_t)states->count * sizeof(State));
    return ok;
}

bool checkpoints_find_newest(const char *directory, int64_t *trajectory, Error *error) {
    States states;
    const bool ok = list_states(directory, &states, error);
    *trajectory = states.count ? states.items->trajectory : 0;
    free(states.items);
    return ok;
}

bool checkpoint_check_physics(const char *path, const RunSettings *settings, Error *error) {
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

bool checkpoint_inspect(const Comm *comm, const RunSettings *settings, State state,
                        GaugeHeader *header, Error *error) {
    char *path = checkpoint_path(settings->output.directory, state), *couplings = NULL;
    const bool ok = ON_ROOT(comm,
                            checkpoint_check_physics(path, settings, error) &&
                                gauge_file_inspect(path, &(GaugeOptions){0}, header, error) &&
                                check_header(path, header, state, settings, error) &&
                                ensemble_of_file(path, header, &couplings, error),
                            error);
    comm_broadcast(comm, header, sizeof *header);
    free(couplings);
    free(path);
    return ok;
}

// The attribute that holds the range of a term's approximation.
static GaugeNote range_note(const Term *term) {
    const Spectrum range = term->approximation->range;
    GaugeNote note = {.values = {range.lowest, range.highest}};
    snprintf(note.name, sizeof note.name, "range.%s", term->name);
    return note;
}

// The attributes that say what the multigrid has taken over of a quark: the heaviest shift and the
// threshold, and for its poles 1 and the threshold.
static GaugeNote takeover_note(const Chain *chain, int quark, bool of_poles) {
    const Takeovers all = standby_takeovers(chain->action.standby);
    GaugeNote note = {.values = {of_poles ? 1 : all.of[quark].heaviest_shift, all.threshold}};
    snprintf(note.name, sizeof note.name, "multigrid_%s.%s", of_poles ? "poles" : "shift",
             chain->settings->action.quarks[quark].name);
    return note;
}

static int list_notes(const Chain *chain, GaugeNote *notes) {
    const Takeovers all = standby_takeovers(chain->action.standby);
    int count = 0;
    for (int i = 0; i < chain->action.term_count; i++)
        if (chain->action.terms[i]->methods->cover)
            notes[count++] = range_note(chain->action.terms[i]);
    for (int i = 0; i < chain->settings->action.quark_count; i++) {
        if (all.of[i].has_shifts)
            notes[count++] = takeover_note(chain, i, false);
        if (all.of[i].has_poles)
            notes[count++] = takeover_note(chain, i, true);
    }
    return count;
}

static bool read_note(Reader *reader, GaugeNote *note) {
    return reader_get_numbers(reader, note->name, VALUE_REAL, note->values, 2);
}

// Those of another threshold no longer hold.
static void read_takeovers(Reader *reader, const Chain *chain) {
    Takeovers all = standby_takeovers(chain->action.standby);
    for (int i = 0; i < chain->settings->action.quark_count; i++) {
        GaugeNote shift = takeover_note(chain, i, false), poles = takeover_note(chain, i, true);
        all.of[i].has_shifts = read_note(reader, &shift) && shift.values[1] == all.threshold;
        all.of[i].has_poles = read_note(reader, &poles) && poles.values[1] == all.threshold;
        all.of[i].heaviest_shift = shift.values[0];
    }
    standby_set_takeovers(chain->action.standby, &all);
}

static bool load_notes(const Chain *chain, const char *path, Error *error) {
    const Action *action = &chain->action;
    Reader *reader = reader_open(path, GAUGE_FORMAT);
    for (int i = 0; i < action->term_count; i++) {
        if (!action->terms[i]->methods->cover)
            continue;
        GaugeNote note = range_note(action->terms[i]);
        if (read_note(reader, &note))
            action->terms[i]->approximation->range = (Spectrum){note.values[0], note.values[1]};
    }
    read_takeovers(reader, chain);
    return comm_agree(chain->gauge->domain->comm, reader_close(reader, error), error) ||
           FAIL_WITHIN(error, "%s", path);
}

bool checkpoint_load_tuning(const Comm *comm, const RunSettings *settings, State state,
                            Tuner *tuner, Error *error) {
    if (!tuner)
        return true;
    char *path = checkpoint_path(settings->output.directory, state);
    Reader *reader = reader_open(path, GAUGE_FORMAT);
    char *text = reader_get_text(reader, "tuning");
    const bool is_read =
        reader_close(reader, error) && tuner_restore(tuner, text, (int)state.trajectory, error);
    const bool ok = comm_agree(comm, is_read, error) || FAIL_WITHIN(error, "%s", path);
    free(text);
    free(path);
    return ok;
}

static bool load_idle_tuning(Chain *chain, const char *path, Error *error) {
    Reader *reader = reader_open(path, GAUGE_FORMAT);
    free(chain->idle_tuning);
    chain->idle_tuning = reader_get_text(reader, "tuning");
    return comm_agree(chain->gauge->domain->comm, reader_close(reader, error), error) ||
           FAIL_WITHIN(error, "%s", path);
}

bool checkpoint_load(Chain *chain, State state, const GaugeHeader *header, Log *log, Error *error) {
    if (chain->tuner)
        tuner_rebuild(chain->tuner, &chain->action);
    char *path = checkpoint_path(chain->settings->output.directory, state);
    const bool ok = gauge_load(chain->gauge, path, header, NULL, &(StoredLoops){0}, log, error) &&
                    load_notes(chain, path, error) &&
                    (chain->tuner || load_idle_tuning(chain, path, error));
    if (ok)
        chain->done = state.trajectory;
    free(path);
    return ok;
}

static bool verify(const char *path, Error *error) {
    Reader *reader = reader_open(path, GAUGE_FORMAT);
    reader_verify(reader);
    return reader_close(reader, error) || FAIL_WITHIN(error, "%s", path);
}

bool checkpoint_verify(const Comm *comm, const RunSettings *settings, State state, Error *error) {
    char *path = checkpoint_path(settings->output.directory, state);
    const bool ok = ON_ROOT(comm, verify(path, error), error);
    free(path);
    return ok;
}

// Only a checkpoint of this run is superseded. What fails here is tried again after the next save.
static void remove_superseded(Directory *directory, const RunSettings *settings) {
    Error fault;
    States states;
    list_states(directory->path, &states, &fault);
    for (int i = STATES_KEPT; i < states.count; i++) {
        if (states.items[i].is_configuration)
            continue;
        char *path = checkpoint_path(directory->path, states.items[i]);
        if (checkpoint_check_physics(path, settings, &fault))
            directory_remove(directory, path, &fault);
        else if (!fault.may_be_sound)
            directory_set_aside(directory, path, "it is no checkpoint of this run", &fault);
        free(path);
    }
    free(states.items);
}

bool checkpoint_save(RunDirectory *directory, const Chain *chain, bool as_configuration,
                     const Provenance *provenance, Error *error) {
    GaugeNote notes[3 * MAX_QUARKS];
    const Provenance own = chain_provenance(chain, provenance);
    char *tuning = chain->tuner ? tuner_state(chain->tuner) : NULL;
    const GaugeRecord record = {chain->done, &own, notes, list_notes(chain, notes),
                                .tuning = tuning ? tuning : chain->idle_tuning};
    char *path = checkpoint_path(directory->path, (State){chain->done, as_configuration});
    const bool ok = gauge_save(chain->gauge, (Target){&directory->files, path}, record, error);
    free(tuning);
    free(path);
    if (ok && comm_is_root(directory->comm))
        remove_superseded(&directory->files, chain->settings);
    return ok;
}
