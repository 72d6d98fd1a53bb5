// Private to src/config: the parsed tree, and what reading and overriding share.
#pragma once

#include <libconfig.h>

#include "config/input.h"

// A setting that --set made has the text of the assignment as its hook.
struct Input {
    config_t config;
    char *name, *text;
    void **owned;
    int owned_count;
    Log *log;                    // may be NULL
    const CommandKeys *commands; // the same
    Error misfits[5]; // for each number of dimensions, an array by direction that does not fit it
};

// Parses text into an initialised config. On failure `*line` says where.
bool tree_parse(config_t *config, const char *text, int *line, Error *error);

// Checks that the schema has every key of the input.
bool tree_check_names(const Input *input, const Key *schema, Error *error);

// Sets the member `name` of a group from the text of a value; false if that is not one value.
bool tree_assign(config_setting_t *group, const char *name, const char *value, void *hook);

// Records a fault of a setting, as "file:line: path: cause", and returns false.
PRINTF_LIKE(4)
bool tree_fault(const Input *input, const config_setting_t *setting, Error *error,
                const char *format, ...);

// Gives notice of a setting in the same form, if the input has a log.
void tree_notice(const Input *input, const config_setting_t *setting, const char *text);
