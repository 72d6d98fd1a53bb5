#include "tuner/state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "config/format.h"
#include "config/input.h"
#include "hmc/levels.h"

// The state, with its lists as the keys need them.
typedef struct {
    TuningState state;
    const double *masses;
    const Splitting *splittings;
    const Level *levels;
    const int *level_of_term;
    int mass_count, splitting_count;
} Stored;

static const Key SPLITTING_KEYS[] = {{KEY(Splitting, shifts, KEY_REAL), .length = MAX_TUNED_SHIFTS},
                                     {KEY(Splitting, pole_split, KEY_REAL)},
                                     {0}};

static const Key SCHEME_KEYS[] = {{KEY(Level, scheme, KEY_CHOICE), .choices = SCHEME_NAMES},
                                  {KEY(Level, steps, KEY_INT), .min = 1, .max = MAX_STEPS},
                                  {0}};

static const Key TERM_KEYS[] = {
    {KEY(TermModel, identity, KEY_LONG)},
    {KEY(TermModel, quark, KEY_INT)},
    {KEY(TermModel, pace, KEY_INT), .max = PACE_FAST},
    {KEY(TermModel, shift, KEY_REAL)},
    {KEY(TermModel, trajectory, KEY_INT)},
    {KEY(TermModel, scheme, KEY_CHOICE), .choices = SCHEME_NAMES},
    {KEY(TermModel, other_cost, KEY_REAL)},
    {KEY(TermModel, step, KEY_REAL), .length = SCHEME_COUNT},
    {KEY(TermModel, deviation, KEY_REAL), .length = SCHEME_COUNT},
    {KEY(TermModel, step_cost, KEY_REAL), .length = SCHEME_COUNT},
    {KEY(TermModel, weight, KEY_REAL), .length = SCHEME_COUNT},
    {0},
};

#define STATE_KEY(name, member, type) NAMED_KEY(name, Stored, state.member, type)
#define LIST(count, limit) KEY_LIST(Stored, count, limit), .optional = true
#define GROUPS(keys, Struct) .members = (keys), .group_size = sizeof(Struct)

static const Key KEYS[] = {
    {STATE_KEY("first", first, KEY_INT)},
    {STATE_KEY("frozen_after", frozen_after, KEY_INT)},
    {STATE_KEY("caution", caution, KEY_INT)},
    {STATE_KEY("has_chosen_splittings", has_chosen_splittings, KEY_BOOL)},
    {KEY(Stored, masses, KEY_REAL), LIST(mass_count, MAX_QUARKS)},
    {KEY(Stored, splittings, KEY_GROUP), LIST(splitting_count, MAX_QUARKS),
     GROUPS(SPLITTING_KEYS, Splitting)},
    {STATE_KEY("force_tolerance", choice.force_tolerance, KEY_REAL)},
    {STATE_KEY("length", choice.integrator.length, KEY_REAL)},
    {KEY(Stored, levels, KEY_GROUP), LIST(state.choice.integrator.level_count, MAX_LEVELS),
     GROUPS(SCHEME_KEYS, Level)},
    {KEY(Stored, level_of_term, KEY_INT), LIST(state.term_count, MAX_TERMS), .max = MAX_LEVELS - 1},
    {STATE_KEY("terms", terms, KEY_LONG)},
    {STATE_KEY("acceptance", choice.acceptance, KEY_REAL), .optional = true},
    {STATE_KEY("cost", choice.cost, KEY_REAL), .optional = true},
    {STATE_KEY("upkeep", model.upkeep, KEY_REAL)},
    {STATE_KEY("whole_deviation", model.whole_deviation, KEY_REAL)},
    {STATE_KEY("parts_deviation", model.parts_deviation, KEY_REAL)},
    {STATE_KEY("model", model.terms, KEY_GROUP), LIST(state.model.count, 100 * MAX_TERMS),
     GROUPS(TERM_KEYS, TermModel)},
    {0},
};

// HDF5 has no checksum of text, so the first line is one of the rest.
static char *with_checksum(const char *keys) {
    return text_format("# %016" PRIx64 "\n%s", text_hash(HASH_START, keys), keys);
}

char *tuning_state_format(const TuningState *state, int quark_count) {
    const Integrator *integrator = &state->choice.integrator;
    const Stored stored = {*state,
                           state->masses,
                           state->choice.quarks,
                           integrator->levels,
                           integrator->level_of_term,
                           quark_count,
                           quark_count};
    char *keys = settings_format(KEYS, &stored), *text = with_checksum(keys);
    free(keys);
    return text;
}

static bool is_whole(const char *text) {
    const char *end = strchr(text, '\n');
    char *expected = with_checksum(end ? end + 1 : "");
    const bool agrees = strcmp(expected, text) == 0;
    free(expected);
    return agrees;
}

static void unpack(TuningState *state, const Stored *stored) {
    *state = stored->state;
    Integrator *integrator = &state->choice.integrator;
    for (int i = 0; i < stored->mass_count; i++)
        state->masses[i] = stored->masses[i];
    for (int i = 0; i < stored->splitting_count; i++)
        state->choice.quarks[i] = stored->splittings[i];
    for (int i = 0; i < integrator->level_count; i++)
        integrator->levels[i] = stored->levels[i];
    for (int i = 0; i < state->term_count; i++)
        integrator->level_of_term[i] = stored->level_of_term[i];
    state->model = model_copy(&stored->state.model);
}

bool tuning_state_parse(TuningState *state, const char *text, Error *error) {
    Stored stored = {0};
    Input *input = is_whole(text) ? input_parse("", text, strlen(text), error) : NULL;
    const bool ok = input && input_read_part(input, KEYS, &stored, error);
    if (ok)
        unpack(state, &stored);
    input_destroy(input);
    return ok || FAIL(error, STATUS_FILE, "the state of its tuning is damaged");
}
