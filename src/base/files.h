// Files that are either whole or absent. Failures have STATUS_FILE and name the file.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <time.h>

#include "base/log.h"

// Reads a file of at most `limit` bytes, and adds a terminating NUL. The caller frees `*bytes`.
bool file_read(const char *path, size_t limit, char **bytes, size_t *size, Error *error);

// The same for a file of any size. One that is absent gives NULL and a size of 0.
bool file_read_if_there(const char *path, char **bytes, size_t *size, Error *error);

// Tells a file that is absent from one that is out of reach. A broken symbolic link exists.
bool file_exists(const char *path, bool *exists, Error *error);

// A time of `struct stat`, in nanoseconds.
static inline int64_t file_date(struct timespec time) {
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

// The CRC-32 of all its bytes.
bool file_crc(const char *path, uint32_t *crc, Error *error);

// The last component of a path, and the directory that holds it. The caller frees the second.
const char *file_name(const char *path);
char *file_parent(const char *path);

// A name for `path` while it is written: in the same directory, starting with a dot, and unique
// among processes on all hosts. The caller frees it.
char *file_draft_path(const char *path);

// Whether a name is that of a draft, and if so of which file. The caller frees that; else NULL.
char *file_draft_target(const char *name);

// Writes a file, or adds to its end, and syncs it. Failures name no file.
typedef enum { WRITE_ANEW, WRITE_AT_END } WriteMode;
bool file_write(const char *path, WriteMode mode, const void *bytes, size_t size, Error *error);

// Syncs a finished draft and renames it to `path`. On failure the draft is removed.
bool file_publish(const char *draft, const char *path, Error *error);

// Makes the names in a file's directory outlast a crash of the host.
bool file_sync_name(const char *path, Error *error);

typedef struct {
    char **items;
    int count;
} Names;

// The names in a directory, in no order, without "." and "..". One that is absent has none, and so
// has a failure.
bool folder_list(const char *path, Names *names, Error *error);
void names_destroy(Names *names);

// Creates a directory and its parents, where missing.
bool folder_create(const char *path, Error *error);

// Whether files could be written there, once it is created. It leaves nothing behind.
bool folder_check_writable(const char *path, Error *error);

// Gives notice if its file system has fewer bytes free.
void folder_doubt_room(const char *path, double bytes, Log *log);
