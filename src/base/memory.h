// Host memory. Running out of it ends the process, so no caller checks.
#pragma once

#include <stddef.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

// Zeroed memory for `count` items. Release it with free().
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);

// Resizes an allocation, which may be NULL, to `count` items. New items are not initialised.
__attribute__((returns_nonnull)) void *reallocate(void *memory, size_t count, size_t size);

// Returns `memory`, a C library function's allocation, unless that failed.
__attribute__((returns_nonnull)) void *allocated(void *memory);
