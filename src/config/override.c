// Changes to a parsed tree: --set and defaults.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "config/tree.h"

static void copy_setting(config_setting_t *parent, const char *name, const config_setting_t *from) {
    config_setting_t *to = config_setting_add(parent, name, config_setting_type(from));
    switch (to ? config_setting_type(from) : CONFIG_TYPE_NONE) {
    case CONFIG_TYPE_NONE:
        break;
    case CONFIG_TYPE_INT:
        config_setting_set_int(to, config_setting_get_int(from));
        break;
    case CONFIG_TYPE_INT64:
        config_setting_set_int64(to, config_setting_get_int64(from));
        break;
    case CONFIG_TYPE_FLOAT:
        config_setting_set_float(to, config_setting_get_float(from));
        break;
    case CONFIG_TYPE_BOOL:
        config_setting_set_bool(to, config_setting_get_bool(from));
        break;
    case CONFIG_TYPE_STRING:
        config_setting_set_string(to, config_setting_get_string(from));
        break;
    default:
        for (int i = 0; i < config_setting_length(from); i++) {
            const config_setting_t *element = config_setting_get_elem(from, (unsigned)i);
            copy_setting(to, config_setting_name(element), element);
        }
    }
}

static bool assign(config_setting_t *group, const char *name, const char *value, void *hook,
                   Error *error) {
    config_t parsed;
    config_init(&parsed);
    char *text = text_format("value = %s;", value);
    int line = 0;
    bool ok = tree_parse(&parsed, text, &line, error);
    const config_setting_t *root = config_root_setting(&parsed);
    if (ok && config_setting_length(root) != 1)
        ok = FAIL(error, STATUS_INPUT, "give one value");
    if (ok) {
        config_setting_remove(group, name);
        copy_setting(group, name, config_setting_get_elem(root, 0));
        config_setting_t *added = config_setting_get_member(group, name);
        if (added)
            config_setting_set_hook(added, hook);
        else
            ok = FAIL(error, STATUS_INPUT, "\"%s\" is not a key", name);
    }
    free(text);
    config_destroy(&parsed);
    return ok;
}

bool tree_assign(config_setting_t *group, const char *name, const char *value, void *hook) {
    Error ignored;
    return assign(group, name, value, hook, &ignored);
}

void input_assign(Input *input, const char *name, const char *value) {
    tree_assign(config_root_setting(&input->config), name, value, NULL);
}

// A shell strips quotes, so a bare word that is no libconfig value is taken as text.
static bool assign_typed_or_text(config_setting_t *group, const char *name, const char *value,
                                 void *hook, Error *error) {
    if (assign(group, name, value, hook, error))
        return true;
    if (*value && strchr("[({\"", *value))
        return false;
    TextBuilder builder;
    text_begin(&builder);
    text_print_quoted(builder.stream, value);
    char *quoted = text_end(&builder);
    const bool ok = assign(group, name, quoted, hook, error);
    free(quoted);
    return ok;
}

// The member or numbered element `step` of a setting. A missing member is added as a group.
static config_setting_t *descend(config_setting_t *parent, const char *step, void *hook) {
    if (isdigit((unsigned char)*step)) {
        char *end = NULL;
        const long index = strtol(step, &end, 10);
        const bool valid =
            !*end && config_setting_is_list(parent) && index < config_setting_length(parent);
        return valid ? config_setting_get_elem(parent, (unsigned)index) : NULL;
    }
    if (!config_setting_is_group(parent))
        return NULL;
    config_setting_t *child = config_setting_get_member(parent, step);
    if (!child && (child = config_setting_add(parent, step, CONFIG_TYPE_GROUP)))
        config_setting_set_hook(child, hook);
    return child;
}

static bool override(Input *input, char *path, const char *value, void *hook, Error *error) {
    config_setting_t *group = config_root_setting(&input->config);
    char *rest = NULL;
    const char *name = strtok_r(path, ".[] ", &rest);
    for (const char *next; group && name && (next = strtok_r(NULL, ".[] ", &rest)); name = next)
        group = descend(group, name, hook);
    if (!group || !name || !config_setting_is_group(group))
        return FAIL(error, STATUS_INPUT,
                    "no such key; name a group in a list by its place, as in quarks[0].kappa, "
                    "and give an array whole");
    return assign_typed_or_text(group, name, value, hook, error);
}

bool input_override(Input *input, const char *assignment, Error *error) {
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return FAIL(error, STATUS_INPUT, "--set %s: expected key=value", assignment);
    char *hook = input_own(input, text_format("%s", assignment));
    char *path = text_format("%.*s", (int)(equals - assignment), assignment);
    const bool ok = override(input, path, equals + 1, hook, error);
    free(path);
    return ok || FAIL_WITHIN(error, "--set %s", assignment);
}
