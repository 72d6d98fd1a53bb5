#include "config/schema.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"

size_t key_value_size(const Key *key) {
    switch (key->type) {
    case KEY_LONG:
        return sizeof(int64_t);
    case KEY_REAL:
    case KEY_SECONDS:
        return sizeof(double);
    case KEY_BOOL:
        return sizeof(bool);
    case KEY_TEXT:
        return sizeof(const char *);
    case KEY_GROUP:
        return key->group_size;
    default:
        return sizeof(int);
    }
}

const Key *schema_find(const Key *schema, const char *name) {
    for (const Key *key = schema; key->name; key++)
        if (strcmp(key->name, name) == 0)
            return key;
    return NULL;
}

typedef struct {
    const Key *here;
    const char *name;
    int best_cost;
    char *best_path;
} Search;

// An abbreviation counts as two wrong letters.
static int wrong_letters(const char *written, const char *name) {
    const size_t length = strlen(written);
    const int distance = text_distance(written, name);
    if (length >= 3 && strncasecmp(written, name, length) == 0)
        return MIN(distance, 2);
    return distance <= MAX(length < 5 ? 1 : 2, (int)length / 3) ? distance : -1;
}

static int distance_to(const char *written, const Key *key) {
    for (const char *const *other = key->other_names; other && *other; other++)
        if (strcasecmp(written, *other) == 0)
            return 0;
    return wrong_letters(written, key->name);
}

static void search_group(Search *search, const Key *group, const char *prefix) {
    for (const Key *key = group; key->name; key++) {
        // Being in another group counts as one and a half wrong letters.
        const int wrong = key->hidden ? -1 : distance_to(search->name, key);
        const int cost = 2 * wrong + 3 * (group != search->here);
        if (wrong >= 0 && cost < search->best_cost) {
            free(search->best_path);
            search->best_path = text_format("%s%s", prefix, key->name);
            search->best_cost = cost;
        }
        if (key->members && !key->hidden) {
            char *inner = text_format("%s%s.", prefix, key->name);
            search_group(search, key->members, inner);
            free(inner);
        }
    }
}

char *schema_nearest(const Key *root, const Key *here, const char *name) {
    Search search = {here, name, INT_MAX, NULL};
    search_group(&search, root, "");
    return search.best_path;
}

void key_print_choices(FILE *stream, const Key *key) {
    const char *held = NULL, *separator = "";
    for (int i = 0; key->choices[i]; i++) {
        if (key->hidden_choices >> i & 1)
            continue;
        if (held) {
            fprintf(stream, "%s\"%s\"", separator, held);
            separator = ", ";
        }
        held = key->choices[i];
    }
    fprintf(stream, "%s\"%s\"", *separator ? " or " : "", held);
}

static void print_key_help(FILE *stream, const Key *key, const char *path) {
    fprintf(stream, "  %-26s %s", path, key->help);
    if (key->choices) {
        fputs(": ", stream);
        key_print_choices(stream, key);
    }
    if (key->fallback)
        fprintf(stream, " (default %s)", key->fallback);
    else if (!key->optional)
        fputs(" (required)", stream);
    fputc('\n', stream);
}

static void print_group_help(FILE *stream, const Key *group, const char *prefix) {
    for (const Key *key = group; key->name; key++) {
        if (key->hidden)
            continue;
        char *path = text_format("%s%s", prefix, key->name);
        if (key->help)
            print_key_help(stream, key, path);
        if (key->members) {
            char *inner = text_format("%s%s.", path, key->capacity ? "[i]" : "");
            print_group_help(stream, key->members, inner);
            free(inner);
        }
        free(path);
    }
}

void schema_print_help(FILE *stream, const Key *schema) {
    print_group_help(stream, schema, "");
}
