#include "config/format.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"

// The entries of one key in a settings struct.
typedef struct {
    const char *first;
    int count;
} Values;

static Values values_of(const Key *key, const char *settings) {
    const char *member = settings + key->offset;
    if (key->capacity)
        return (Values){*(const char *const *)member, *(const int *)(settings + key->count_offset)};
    return (Values){member,
                    key_is_optional_group(key) ? *(const int *)(settings + key->count_offset) : 1};
}

static bool is_absent(const Key *key, Values values) {
    if (key->capacity && key->keeps_empty && values.first)
        return false;
    if (!key->optional || key->capacity || key->members)
        return values.count == 0 && !key->fallback;
    switch (key->type) {
    case KEY_INT:
        return *(const int *)values.first == 0;
    case KEY_BOOL:
        return !*(const bool *)values.first;
    case KEY_CHOICE:
        return *(const int *)values.first < 0;
    case KEY_REAL:
    case KEY_SECONDS:
        return isnan(*(const double *)values.first);
    case KEY_TEXT:
        return !*(const char *const *)values.first;
    default:
        return false;
    }
}

// The fewest digits that read back exactly, in a form that libconfig takes as a float.
static void print_real(FILE *stream, double value) {
    char digits[32];
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value + 0.0); // -0 becomes 0
        if (strtod(digits, NULL) == value)
            break;
    }
    fprintf(stream, "%s%s", digits, strpbrk(digits, ".e") ? "" : ".0");
}

static void print_members(FILE *stream, const Key *schema, const char *settings, char separator);

static void print_value(FILE *stream, const Key *key, const char *value) {
    switch (key->type) {
    case KEY_INT:
        fprintf(stream, "%d", *(const int *)value);
        break;
    case KEY_LONG:
        fprintf(stream, "%" PRId64 "L", *(const int64_t *)value);
        break;
    case KEY_REAL:
    case KEY_SECONDS:
        print_real(stream, *(const double *)value);
        break;
    case KEY_BOOL:
        fputs(*(const bool *)value ? "true" : "false", stream);
        break;
    case KEY_TEXT:
        text_print_quoted(stream, *(const char *const *)value);
        break;
    case KEY_CHOICE:
        text_print_quoted(stream, key->choices[*(const int *)value]);
        break;
    case KEY_GROUP:
        fputs("{ ", stream);
        print_members(stream, key->members, value, ' ');
        fputc('}', stream);
        break;
    }
}

// An entry for a direction that the lattice lacks, which could not be read back.
static bool is_unwritable(const Key *key, const char *value) {
    return key->by_direction && key->type == KEY_INT && *(const int *)value == key->lacking &&
           key->lacking < key->min;
}

static void print_entry(FILE *stream, const Key *key, const char *entry) {
    if (!key->length) {
        print_value(stream, key, entry);
        return;
    }
    for (int i = 0; i < key->length; i++) {
        const char *value = entry + (size_t)i * key_value_size(key);
        if (is_unwritable(key, value))
            continue;
        fputs(i ? ", " : "[", stream);
        print_value(stream, key, value);
    }
    fputc(']', stream);
}

static void print_values(FILE *stream, const Key *key, Values values) {
    const char *brackets = key->type == KEY_GROUP || key->length ? "()" : "[]";
    if (key->capacity)
        fputc(brackets[0], stream);
    for (int i = 0; i < values.count; i++) {
        fputs(i ? ", " : "", stream);
        print_entry(stream, key, values.first + i * key_value_size(key) * MAX(1, key->length));
    }
    if (key->capacity)
        fputc(brackets[1], stream);
}

static void print_members(FILE *stream, const Key *schema, const char *settings, char separator) {
    for (const Key *key = schema; key->name; key++) {
        const Values values = values_of(key, settings);
        if (is_absent(key, values))
            continue;
        fprintf(stream, "%s = ", key->name);
        print_values(stream, key, values);
        fprintf(stream, ";%c", separator);
    }
}

char *settings_format(const Key *schema, const void *settings) {
    TextBuilder text;
    text_begin(&text);
    print_members(text.stream, schema, settings, '\n');
    return text_end(&text);
}

static char *format_values(const Key *key, Values values) {
    if (!key->capacity && is_absent(key, values))
        return text_format("%s", "absent");
    TextBuilder text;
    text_begin(&text);
    print_values(text.stream, key, values);
    return text_end(&text);
}

bool settings_have_default(const Key *key, const void *settings) {
    const Values values = values_of(key, settings);
    char *text = format_values(key, values);
    const bool has_default =
        is_absent(key, values) || (key->fallback && strcmp(text, key->fallback) == 0);
    free(text);
    return has_default;
}

static void print_briefly(FILE *stream, const Key *key, const char *settings, int depth) {
    const Values values = values_of(key, settings);
    fprintf(stream, "%s = %s", key->name, key->members && key->capacity ? "(" : "");
    if (!key->members)
        print_values(stream, key, values);
    for (int i = 0; key->members && i < values.count; i++) {
        const char *group = values.first + i * key->group_size;
        if (key->capacity)
            fprintf(stream, "%s\n%*s", i ? "," : "", 2 * depth + 2, "");
        fputs("{ ", stream);
        for (const Key *member = key->members; member->name; member++)
            if (!settings_have_default(member, group))
                print_briefly(stream, member, group, depth + 1);
        fputc('}', stream);
    }
    fprintf(stream, "%s;%s", key->members && key->capacity ? " )" : "", depth ? " " : "");
}

char *settings_format_briefly(const Key *key, const void *settings) {
    TextBuilder text;
    text_begin(&text);
    print_briefly(text.stream, key, settings, 0);
    return text_end(&text);
}

static uint64_t extend_hash(uint64_t hash, const Key *schema, const char *settings) {
    for (const Key *key = schema; key->name; key++) {
        const Values values = values_of(key, settings);
        for (int i = 0; key->members && i < values.count; i++)
            hash = extend_hash(text_hash(hash, key->name), key->members,
                               values.first + i * key->group_size);
        if (key->members || !key->physics || settings_have_default(key, settings))
            continue;
        char *text = format_values(key, values);
        hash = text_hash(text_hash(hash, key->name), text);
        free(text);
    }
    return hash;
}

uint64_t settings_physics_hash(const Key *schema, const void *settings) {
    return extend_hash(HASH_START, schema, settings);
}

static char *value_change(const Key *key, Values before, Values now) {
    char *old_text = format_values(key, before), *new_text = format_values(key, now);
    char *change = strcmp(old_text, new_text) == 0
                       ? NULL
                       : text_format("%s was %s and is now %s", key->name, old_text, new_text);
    free(old_text);
    free(new_text);
    return change;
}

static char *group_change(const Key *key, Values before, Values now) {
    for (int i = 0; i < MIN(before.count, now.count); i++) {
        const size_t offset = (size_t)i * key->group_size;
        char *inner =
            settings_physics_change(key->members, before.first + offset, now.first + offset);
        if (inner) {
            char *change = key->capacity ? text_format("%s[%d].%s", key->name, i, inner)
                                         : text_format("%s.%s", key->name, inner);
            free(inner);
            return change;
        }
    }
    return key->physics && before.count != now.count ? value_change(key, before, now) : NULL;
}

char *settings_physics_change(const Key *schema, const void *before, const void *now) {
    char *change = NULL;
    for (const Key *key = schema; key->name && !change; key++) {
        if (key->may_change)
            continue;
        if (key->members)
            change = group_change(key, values_of(key, before), values_of(key, now));
        else if (key->physics)
            change = value_change(key, values_of(key, before), values_of(key, now));
    }
    return change;
}
