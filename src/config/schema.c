#include "config/schema.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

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

static void search_group(Search *search, const Key *group, const char *prefix) {
    for (const Key *key = group; key->name; key++) {
        // Being in another group counts as one and a half wrong letters.
        const int cost = 2 * text_distance(search->name, key->name) + 3 * (group != search->here);
        if (cost < search->best_cost) {
            free(search->best_path);
            search->best_path = text_format("%s%s", prefix, key->name);
            search->best_cost = cost;
        }
        if (key->members) {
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
    for (const char *const *choice = key->choices; *choice; choice++) {
        const char *separator = choice[1] ? ", " : " or ";
        fprintf(stream, "%s\"%s\"", choice == key->choices ? "" : separator, *choice);
    }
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
