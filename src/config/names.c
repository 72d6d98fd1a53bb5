// Keys that a schema does not have, and what the user may have meant by them.
#include <stdlib.h>

#include "base/text.h"
#include "config/tree.h"

// The table in which a schema would look for the members of a setting, or NULL.
static const Key *table_of(const Key *root, const config_setting_t *setting) {
    if (config_setting_is_root(setting))
        return root;
    const Key *outer = table_of(root, config_setting_parent(setting));
    if (!outer || !config_setting_name(setting))
        return outer;
    const Key *key = schema_find(outer, config_setting_name(setting));
    return key && !key->hidden ? key->members : NULL;
}

static void print_owners(FILE *stream, const Input *input, const config_setting_t *unknown) {
    const char *lead = "; it is only for lqcd ";
    for (const CommandKeys *other = input->commands; other && other->command; other++) {
        const Key *table = table_of(other->keys, config_setting_parent(unknown));
        const Key *key = table ? schema_find(table, config_setting_name(unknown)) : NULL;
        if (key && !key->hidden) {
            fprintf(stream, "%s%s", lead, other->command);
            lead = " and lqcd ";
        }
    }
}

static bool refuse(const Input *input, const Key *root, const Key *here,
                   const config_setting_t *unknown, Error *error) {
    TextBuilder advice;
    text_begin(&advice);
    print_owners(advice.stream, input, unknown);
    char *nearest = schema_nearest(root, here, config_setting_name(unknown));
    if (nearest)
        fprintf(advice.stream, "; the nearest valid one is %s", nearest);
    text_end(&advice);
    tree_fault(input, unknown, error, "unknown key%s",
               advice.length ? advice.bytes : "; --help lists the valid ones");
    free(nearest);
    free(advice.bytes);
    return false;
}

static bool check_group(const Input *input, const Key *root, const Key *here,
                        const config_setting_t *parent, Error *error) {
    for (int i = 0; i < config_setting_length(parent); i++) {
        const config_setting_t *child = config_setting_get_elem(parent, (unsigned)i);
        const char *name = config_setting_name(child);
        const Key *key = name ? schema_find(here, name) : NULL;
        if (name && !key)
            return refuse(input, root, here, child, error);
        const Key *inner = key ? key->members : here;
        if (inner && !check_group(input, root, inner, child, error))
            return false;
    }
    return true;
}

bool tree_check_names(const Input *input, const Key *schema, Error *error) {
    return check_group(input, schema, schema, config_root_setting(&input->config), error);
}
