// Tree to settings struct, under a schema.
#include <ctype.h>
#include <glob.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "config/tree.h"

typedef struct {
    Input *input;
    Error *error;
    bool is_quiet;
} Reader;

#define FAULT(reader, setting, ...) \
    tree_fault((reader)->input, setting, (reader)->error, __VA_ARGS__)

static double number_of(const config_setting_t *setting) {
    return config_setting_type(setting) == CONFIG_TYPE_FLOAT
               ? config_setting_get_float(setting)
               : (double)config_setting_get_int64(setting);
}

static bool check_range(Reader *reader, const Key *key, const config_setting_t *setting,
                        double value) {
    if (!isfinite(value))
        return FAULT(reader, setting, "must be finite");
    if (key->positive && value <= 0)
        return FAULT(reader, setting, "must be greater than 0, not %.15g", value);
    if ((key->min != 0 || key->max != 0) && (value < key->min || value > key->max))
        return FAULT(reader, setting, "must be between %.15g and %.15g, not %.15g", key->min,
                     key->max, value);
    return true;
}

static bool check_number(Reader *reader, const Key *key, const config_setting_t *setting) {
    return config_setting_is_number(setting)
               ? check_range(reader, key, setting, number_of(setting))
               : FAULT(reader, setting, "must be a number, without quotes or brackets");
}

// NaN unless it is whole seconds, or [days-]hours:minutes:seconds.
static double parse_seconds(const char *text) {
    static const double UNITS[] = {86400, 3600, 60, 1};
    char pattern[8] = "";
    double fields[4];
    int count = 0;
    for (size_t digits; count < 4 && (digits = strspn(text, "0123456789")); text++) {
        fields[count] = 0;
        for (; digits > 0; digits--)
            fields[count] = 10 * fields[count] + (*text++ - '0');
        if (!(pattern[count++] = *text))
            break;
    }
    const bool is_whole = count > 0 && pattern[count - 1] == '\0';
    if (!is_whole || (*pattern && strcmp(pattern, "::") != 0 && strcmp(pattern, "-::") != 0))
        return NAN;
    double seconds = 0;
    for (int i = 0; i < count; i++)
        seconds += fields[i] * UNITS[4 - count + i];
    return seconds;
}

static bool read_seconds(Reader *reader, const Key *key, const config_setting_t *setting,
                         double *seconds) {
    const char *text = config_setting_get_string(setting);
    *seconds =
        config_setting_is_number(setting) ? number_of(setting) : parse_seconds(text ? text : "");
    return isnan(*seconds) ? FAULT(reader, setting,
                                   "must be seconds, or hours, minutes and seconds as in "
                                   "\"23:50:00\", or with days as in \"2-00:00:00\"")
                           : check_range(reader, key, setting, *seconds);
}

static bool read_integer(Reader *reader, const Key *key, const config_setting_t *setting,
                         void *value) {
    const double number = number_of(setting);
    const bool written_as_real = config_setting_type(setting) == CONFIG_TYPE_FLOAT;
    if (number != floor(number))
        return FAULT(reader, setting, "must be a whole number, not %.15g", number);
    if (key->type == KEY_INT && fabs(number) > INT_MAX)
        return FAULT(reader, setting, "is too large");
    if (written_as_real && fabs(number) >= 0x1p53)
        return FAULT(reader, setting, "is too large to be exact with a point or an exponent");
    if (key->type == KEY_INT)
        *(int *)value = (int)number;
    else
        *(int64_t *)value = written_as_real ? (int64_t)number : config_setting_get_int64(setting);
    return true;
}

static bool read_text(Reader *reader, const config_setting_t *setting, const char **text) {
    const char *assignment = config_setting_get_hook(setting);
    *text = config_setting_get_string(setting);
    if (!*text && assignment && config_setting_is_scalar(setting))
        *text = strchr(assignment, '=') + 1; // as in --set output.directory=2024
    if (!*text)
        return FAULT(reader, setting, "must be text in double quotes");
    for (const char *c = *text; *c; c++)
        if (iscntrl((unsigned char)*c))
            return FAULT(reader, setting, "holds a control character, such as a line break");
    return **text || FAULT(reader, setting, "must not be empty");
}

static void notice(const Reader *reader, const config_setting_t *setting, const char *text) {
    if (text && !reader->is_quiet)
        tree_notice(reader->input, setting, text);
}

// A path that exists as it is typed stands for itself, so that a run there is continued.
static void expand_path(Reader *reader, const config_setting_t *setting, const char **path) {
    if (strchr(*path, '$'))
        notice(reader, setting,
               "$ is taken as it stands, and names no variable; for that, let the shell expand it "
               "in --set");
    if (**path != '~')
        return;
    if (access(*path, F_OK) == 0) {
        notice(reader, setting, "it exists under this very name, so ~ is not a home directory");
        return;
    }
    const int length = (int)strcspn(*path, "/");
    char *user = text_format("%.*s", length, *path);
    glob_t home = {0};
    if (glob(user, GLOB_TILDE_CHECK, NULL, &home) == 0)
        *path = input_own(reader->input, text_format("%s%s", home.gl_pathv[0], *path + length));
    else
        notice(reader, setting, "no such home directory is known, so ~ is taken as it stands");
    globfree(&home);
    free(user);
}

static bool read_choice(Reader *reader, const Key *key, const config_setting_t *setting,
                        int *index) {
    const char *word = config_setting_get_string(setting);
    for (*index = 0; word && key->choices[*index]; ++*index)
        if (strcasecmp(word, key->choices[*index]) == 0)
            return true;
    TextBuilder builder;
    text_begin(&builder);
    key_print_choices(builder.stream, key);
    if (word)
        fprintf(builder.stream, ", not \"%s\"", word);
    char *choices = text_end(&builder);
    FAULT(reader, setting, "must be %s", choices);
    free(choices);
    return false;
}

static bool read_group(Reader *reader, const Key *schema, config_setting_t *group, char *settings);

static bool read_value(Reader *reader, const Key *key, config_setting_t *setting, void *value) {
    switch (key->type) {
    case KEY_INT:
    case KEY_LONG:
        return check_number(reader, key, setting) && read_integer(reader, key, setting, value);
    case KEY_REAL:
        *(double *)value = number_of(setting);
        return check_number(reader, key, setting);
    case KEY_SECONDS:
        return read_seconds(reader, key, setting, value);
    case KEY_BOOL:
        *(bool *)value = config_setting_get_bool(setting);
        return config_setting_type(setting) == CONFIG_TYPE_BOOL ||
               FAULT(reader, setting, "must be true or false, without quotes");
    case KEY_TEXT:
        if (!read_text(reader, setting, value))
            return false;
        if (key->is_path)
            expand_path(reader, setting, value);
        return true;
    case KEY_CHOICE:
        return read_choice(reader, key, setting, value);
    default:
        return config_setting_is_group(setting) ? read_group(reader, key->members, setting, value)
                                                : FAULT(reader, setting, "must be a group { ... }");
    }
}

static bool is_sequence(const config_setting_t *setting) {
    return config_setting_is_array(setting) || config_setting_is_list(setting);
}

// Of an array that is written for so many dimensions. One for four also fits fewer, if it has
// nothing to say about the other directions.
static void note_misfit(Reader *reader, const Key *key, const config_setting_t *setting,
                        int written, int dimensions) {
    Error *misfit = &reader->input->misfits[dimensions];
    if (reader->is_quiet || misfit->status != STATUS_OK || written == dimensions)
        return;
    bool fits = written == 4;
    for (int mu = dimensions - 1; fits && mu < 3; mu++)
        fits = number_of(config_setting_get_elem(setting, (unsigned)mu)) == key->lacking;
    if (!fits)
        tree_fault(reader->input, setting, misfit,
                   "needs %d values in [...], not %d, since the lattice has %d dimensions",
                   dimensions + key->length - 4, written + key->length - 4, dimensions);
}

// Moves t to the last place, and fills those before it.
static void spread_directions(Reader *reader, const Key *key, const config_setting_t *setting,
                              char *values) {
    const int written = config_setting_length(setting) + 4 - key->length;
    const size_t bytes = key_value_size(key);
    if (key->length == 4)
        memmove(values + 3 * bytes, values + (written - 1) * bytes, bytes);
    for (int mu = written - 1; mu < 3; mu++) {
        if (key->type == KEY_REAL)
            ((double *)values)[mu] = key->lacking;
        else
            ((int *)values)[mu] = key->lacking;
    }
    for (int dimensions = 2; dimensions <= 4; dimensions++)
        note_misfit(reader, key, setting, written, dimensions);
}

bool input_fits_dimensions(const Input *input, int dimensions, Error *error) {
    if (input->misfits[dimensions].status == STATUS_OK)
        return true;
    *error = input->misfits[dimensions];
    return false;
}

static bool read_array(Reader *reader, const Key *key, config_setting_t *setting, char *values) {
    const int count = is_sequence(setting) ? config_setting_length(setting) : 1;
    if (!is_sequence(setting) || count > key->length || count < key->length - 2 * key->by_direction)
        return FAULT(reader, setting, "needs %d values in [...], not %d%s", key->length, count,
                     key->by_direction
                         ? "; three dimensions need one fewer, and two dimensions two fewer"
                         : "");
    for (int i = 0; i < count; i++)
        if (!read_value(reader, key, config_setting_get_elem(setting, (unsigned)i),
                        values + (size_t)i * key_value_size(key)))
            return false;
    if (key->by_direction)
        spread_directions(reader, key, setting, values);
    return true;
}

// One value, or the array of a key with a length.
static bool read_entry(Reader *reader, const Key *key, config_setting_t *setting, char *values) {
    if (!(key->length ? read_array(reader, key, setting, values)
                      : read_value(reader, key, setting, values)))
        return false;
    notice(reader, setting, key->doubt ? key->doubt(values) : NULL);
    return true;
}

// The arrays of one list are for the same lattice.
static bool matches_first_entry(Reader *reader, const Key *key, const config_setting_t *list,
                                const config_setting_t *entry) {
    if (!key->by_direction || entry == list)
        return true;
    const int count = config_setting_length(entry),
              first = config_setting_length(config_setting_get_elem(list, 0));
    return count == first ||
           FAULT(reader, entry, "needs %d values in [...] as the first has, not %d", first, count);
}

// A lone entry stands for a list of one.
static bool read_list(Reader *reader, const Key *key, config_setting_t *setting, char *settings) {
    const bool lone = !is_sequence(setting) || (key->length && config_setting_is_array(setting));
    const int count = lone ? 1 : config_setting_length(setting);
    if (count > key->capacity)
        return FAULT(reader, setting, "has %d entries; the limit is %d", count, key->capacity);
    if (count == 0 && !key->optional)
        return FAULT(reader, setting, "must not be empty");
    const size_t bytes = key_value_size(key) * (key->length ? key->length : 1);
    char *entries = input_own(reader->input, allocate((size_t)count, bytes));
    *(void **)(settings + key->offset) = entries;
    *(int *)(settings + key->count_offset) = count;
    for (int i = 0; i < count; i++) {
        config_setting_t *entry = lone ? setting : config_setting_get_elem(setting, (unsigned)i);
        if (!read_entry(reader, key, entry, entries + (size_t)i * bytes) ||
            !matches_first_entry(reader, key, setting, entry))
            return false;
    }
    return true;
}

static bool mark_absent(const Key *key, void *value) {
    if ((key->type == KEY_REAL || key->type == KEY_SECONDS) && !key->capacity)
        *(double *)value = NAN;
    if (key->type == KEY_CHOICE && !key->capacity)
        *(int *)value = -1;
    return true;
}

static bool read_key(Reader *reader, const Key *key, config_setting_t *group, char *settings) {
    const char *fallback = key->members && !key->capacity && !key->optional ? "{}" : key->fallback;
    if (fallback && !config_setting_get_member(group, key->name))
        tree_assign(group, key->name, fallback, NULL);
    config_setting_t *setting = config_setting_get_member(group, key->name);
    if (!setting && key->optional)
        return mark_absent(key, settings + key->offset);
    if (!setting)
        return FAULT(reader, group, "%s is missing (%s)", key->name, key->help);
    if (key_is_optional_group(key))
        *(int *)(settings + key->count_offset) = 1;
    return key->capacity ? read_list(reader, key, setting, settings)
                         : read_entry(reader, key, setting, settings + key->offset);
}

static bool read_group(Reader *reader, const Key *schema, config_setting_t *group, char *settings) {
    for (const Key *key = schema; key && key->name; key++)
        if (!read_key(reader, key, group, settings))
            return false;
    return true;
}

// Names come first, since a misspelt or misplaced key explains a missing one.
bool input_read(Input *input, const Key *schema, void *settings, Error *error) {
    return tree_check_names(input, schema, error) &&
           read_group(&(Reader){input, error}, schema, config_root_setting(&input->config),
                      settings);
}

bool input_read_part(Input *input, const Key *schema, void *settings, Error *error) {
    return read_group(&(Reader){input, error, .is_quiet = true}, schema,
                      config_root_setting(&input->config), settings);
}
