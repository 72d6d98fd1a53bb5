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
};

// Parses text into an initialised config. On failure `*line` says where.
bool tree_parse(config_t *config, const char *text, int *line, Error *error);

// Sets the member `name` of a group from the text of a value; false if that is not one value.
bool tree_assign(config_setting_t *group, const char *name, const char *value, void *hook);

// Records a fault of a setting, as "file:line: path: cause", and returns false.
PRINTF_LIKE(4)
bool tree_fault(const Input *input, const config_setting_t *setting, Error *error,
                const char *format, ...);
