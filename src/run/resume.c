#include "run/resume.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "campaign/ensemble.h"
#include "run/history_file.h"
#include "run/start.h"

#define WAY_OUT "put a sound one back, or set another output.directory to start anew"
#define OTHER_HISTORY "it is of another ensemble or replica than the saved states"

typedef struct {
    char *path;
    const char *sequel;
    Error fault;
} Damaged;

// What is found before anything is changed.
typedef struct {
    const Comm *comm;
    const RunSettings *settings;
    Log *log;
    Chain *chain;       // receives the state; NULL if that is only verified
    Tuner *tuner;       // receives its part of that in any case; may be NULL
    GaugeHeader newest; // of the state; zeroed if there is none
    Damaged *damaged;
    int damaged_count;
    bool has_other_history; // of another chain; known only on the root
} Survey;

static void destroy_survey(Survey *survey) {
    for (int i = 0; i < survey->damaged_count; i++)
        free(survey->damaged[i].path);
    free(survey->damaged);
}

// Takes over the path. False if the fault is no damage.
static bool note_damage(Survey *survey, char *path, const char *sequel, const Error *fault) {
    if (!error_is_damage(fault)) {
        free(path);
        return false;
    }
    survey->damaged = reallocate(survey->damaged, survey->damaged_count + 1U, sizeof(Damaged));
    survey->damaged[survey->damaged_count++] = (Damaged){path, sequel, *fault};
    return true;
}

static bool try_state(Survey *survey, State state, Error *error) {
    GaugeHeader header = {0};
    if (checkpoint_inspect(survey->comm, survey->settings, state, &header, error) &&
        checkpoint_load_tuning(survey->comm, survey->settings, state, survey->tuner, error) &&
        (survey->chain ? checkpoint_load(survey->chain, state, &header, survey->log, error)
                       : checkpoint_verify(survey->comm, survey->settings, state, error))) {
        survey->newest = header;
        return true;
    }
    return note_damage(survey, checkpoint_path(survey->settings->output.directory, state),
                       "the run falls back to the one before", error);
}

// A run that has had states never falls back to its start.
static bool check_start(const Survey *survey, const History *history, Error *error) {
    const char *directory = survey->settings->output.directory;
    if (survey->damaged_count)
        return FAIL(error, STATUS_FILE,
                    "%s; %s has no sound configuration or checkpoint, so " WAY_OUT,
                    survey->damaged[0].fault.text, directory);
    return history->last_saved == 0 ||
           FAIL(error, STATUS_FILE,
                "%s: the run had reached trajectory %" PRId64 ", but no configuration or "
                "checkpoint is left; " WAY_OUT,
                directory, history->last_saved);
}

static void drop_other_history(Survey *survey, History *history) {
    Lineage lineage = {0};
    free(history->settings ? ensemble_of_run(history->settings, 0, &lineage) : NULL);
    survey->has_other_history = lineages_contradict(&lineage, &survey->newest.lineage);
    if (survey->has_other_history)
        history_destroy(history);
}

// Only the root gets the history.
static bool take_survey(Survey *survey, History *history, Error *error) {
    const Comm *comm = survey->comm;
    const char *directory = survey->settings->output.directory;
    States states;
    bool ok = checkpoints_list(comm, directory, &states, error);
    for (int i = 0; ok && i < states.count && !survey->newest.trajectory; i++)
        ok = try_state(survey, states.items[i], error);
    free(states.items);
    ok = ok && (ON_ROOT(comm, history_load(history, directory, error), error) ||
                note_damage(survey, text_format("%s/" HISTORY_NAME, directory),
                            "a new history begins", error));
    drop_other_history(survey, history);
    return ok &&
           (survey->newest.trajectory || ON_ROOT(comm, check_start(survey, history, error), error));
}

static void doubt_thermalising(const Survey *survey, const History *history, const Input *input) {
    const GaugeHeader *newest = &survey->newest;
    const int thermalise = survey->settings->chain.thermalise;
    const bool is_hmc = survey->settings->algorithm == ALGORITHM_HMC;
    const char *key = is_hmc ? "hmc.thermalise" : "heatbath.thermalise";
    if (thermalise <= newest->trajectory && history_value(history, "thermalising", thermalise) == 0)
        input_notice(input, key,
                     "trajectories that are done keep their marks; to leave out more of them, give "
                     "the analysis a number to skip");
    if (!newest->lineage.has_thermalising || newest->lineage.is_thermalising ||
        thermalise <= newest->trajectory)
        return;
    char *text =
        text_format("the run was past thermalising at trajectory %" PRId64 ", and now %s up "
                    "to %d; lqcd status and the analysis will leave out all until then",
                    newest->trajectory,
                    is_hmc ? "skips the accept test again" : "thermalises again", thermalise);
    input_notice(input, key, text);
    free(text);
}

static bool rename_damaged(const Directory *directory, const Damaged *file, Error *error) {
    char *kept = text_format("%s.damaged", file->path);
    bool is_taken = false, ok = true;
    for (int copy = 2; (ok = file_exists(kept, &is_taken, error)) && is_taken; copy++) {
        free(kept);
        kept = text_format("%s.%d.damaged", file->path, copy);
    }
    ok = ok && directory_move(directory, file->path, kept, error);
    if (ok)
        log_notice(directory->log, "%s; it is kept as %s, and %s", file->fault.text,
                   file_name(kept), file->sequel);
    free(kept);
    return ok;
}

static Milestone milestone_of(const Survey *survey) {
    return (Milestone){survey->newest.trajectory, survey->newest.plaquette};
}

// A journal is of no use without the history that it continues.
static bool mend(const Survey *survey, Records *records, Error *error) {
    Directory *directory = records->directory;
    bool ok = true;
    for (int i = 0; ok && i < survey->damaged_count; i++)
        ok = rename_damaged(directory, &survey->damaged[i], error);
    char *history = text_format("%s/" HISTORY_NAME, directory->path);
    ok = ok && (!survey->has_other_history ||
                directory_set_aside(directory, history, OTHER_HISTORY, error));
    free(history);
    char *journal = text_format("%s/" JOURNAL_NAME, directory->path);
    ok = ok && (records->history->rows ||
                directory_set_aside(directory, journal, "its history is gone", error));
    free(journal);
    return ok && records_rewind(records, milestone_of(survey), error);
}

bool resume_run(RunDirectory *directory, Chain *chain, Records *records, const Input *input,
                Log *log, Error *error) {
    Survey survey = {directory->comm, chain->settings, log, chain, chain->tuner};
    const bool ok =
        take_survey(&survey, records->history, error) &&
        (chain->done || start_links(chain->gauge, chain->settings, input, log, error)) &&
        ON_ROOT(survey.comm, mend(&survey, records, error), error);
    records->history->last_saved = chain->done;
    if (ok)
        doubt_thermalising(&survey, records->history, input);
    destroy_survey(&survey);
    return ok;
}

bool resume_foresee(const Comm *comm, const RunSettings *settings, const Input *input, Log *log,
                    Tuner *tuner, int64_t *trajectory, Error *error) {
    const char *directory = settings->output.directory;
    Survey survey = {comm, settings, log, .tuner = tuner};
    History history = {0};
    bool ok = take_survey(&survey, &history, error) &&
              (survey.newest.trajectory || start_verify(comm, settings, log, error));
    for (int i = 0; ok && i < survey.damaged_count; i++)
        log_notice(log, "%s; it would be kept under another name, and %s",
                   survey.damaged[i].fault.text, survey.damaged[i].sequel);
    if (ok && survey.has_other_history)
        log_notice(log, "%s/" HISTORY_NAME " would be set aside, since " OTHER_HISTORY, directory);
    if (ok && comm_any(comm, comm_is_root(comm) && run_directory_is_locked(directory) == 1))
        log_notice(log,
                   "%s: another job is running there, and until it ends this one would be refused",
                   directory);
    else if (ok)
        ok = ON_ROOT(comm, records_foresee(directory, &history, milestone_of(&survey), log, error),
                     error);
    if (ok)
        doubt_thermalising(&survey, &history, input);
    *trajectory = survey.newest.trajectory;
    history_destroy(&history);
    destroy_survey(&survey);
    return ok;
}

// Where every state is damaged, the history may still tell of other physics.
static bool check_history(const RunSettings *settings, Error *error) {
    char *path = text_format("%s/" HISTORY_NAME, settings->output.directory);
    const bool ok =
        checkpoint_check_physics(path, settings, error) || error->status != STATUS_INPUT;
    free(path);
    return ok;
}

bool resume_check(const Comm *comm, const RunSettings *settings, const Input *input, Error *error) {
    States states;
    bool ok = checkpoints_list(comm, settings->output.directory, &states, error), matches = false;
    for (int i = 0; ok && !matches && i < states.count; i++) {
        matches = checkpoint_inspect(comm, settings, states.items[i], &(GaugeHeader){0}, error);
        ok = matches || error_is_damage(error);
    }
    free(states.items);
    if (!ok || matches)
        return ok;
    return states.count ? ON_ROOT(comm, check_history(settings, error), error)
                        : start_check(comm, settings, input, error);
}
