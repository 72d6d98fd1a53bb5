// Settings structs as text.
#pragma once

#include <stdint.h>

#include "config/schema.h"

// The settings as an input file that reads back to the same values. The caller frees it.
char *settings_format(const Key *schema, const void *settings);

// One key of them for people: without defaults, and with a line for each group in a list.
char *settings_format_briefly(const Key *key, const void *settings);

// Whether a key is absent, or has its default.
bool settings_have_default(const Key *key, const void *settings);

// A hash of the physics keys. Those at their default do not count, so that it stays the same when
// a later release adds keys.
uint64_t settings_physics_hash(const Key *schema, const void *settings);

// NULL if all physics keys agree, else the first difference, as "key was 1 and is now 2".
// The caller frees it.
char *settings_physics_change(const Key *schema, const void *before, const void *now);
