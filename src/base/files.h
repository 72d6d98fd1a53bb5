// Files that are either whole or absent. Failures have STATUS_FILE and name the file.
#pragma once

#include <stddef.h>

#include "base/error.h"

// Reads a file of at most `limit` bytes, and adds a terminating NUL. The caller frees `*bytes`.
bool file_read(const char *path, size_t limit, char **bytes, size_t *size, Error *error);

// The last component of a path.
const char *file_name(const char *path);

// A name for `path` while it is written: in the same directory, starting with a dot, and unique
// among processes on all hosts. The caller frees it.
char *file_draft_path(const char *path);

// Syncs a finished draft and renames it to `path`. On failure the draft is removed.
bool file_publish(const char *draft, const char *path, Error *error);

// Writes `path` through a draft.
bool file_replace(const char *path, const void *bytes, size_t size, Error *error);

// Removes the drafts that killed writers left of files whose names begin with `stem`.
// Only for files that nobody else is writing.
void directory_remove_drafts(const char *directory, const char *stem);

// Creates a directory and its parents, where missing.
bool directory_create(const char *path, Error *error);
