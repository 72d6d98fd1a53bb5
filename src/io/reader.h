// Reading an HDF5 file. Nothing here is collective. The first failure is kept, later calls do
// nothing, and reader_close reports it. Only a fault of the content counts as damage: not an error
// of the operating system, a later format, or another program that is writing the file.
#pragma once

#include "base/error.h"
#include "io/array.h"
#include "io/provenance.h"

typedef struct Reader Reader;

// Fails if the file's `format` attribute names another kind, or its version is a later one.
// A `format` of NULL accepts any kind.
Reader *reader_open(const char *path, const char *format);

bool reader_is_sound(const Reader *reader);
bool reader_is_too_new(const Reader *reader);

// Records a fault that the caller found, unless there was one before.
void reader_fail(Reader *reader, const char *cause);

// Frees the reader. A failure has STATUS_FILE, and gives the cause without the path.
bool reader_close(Reader *reader, Error *error);

// Root attributes. These return false, or NULL, if there is none. The caller frees the text.
bool reader_get_numbers(Reader *reader, const char *name, ValueType type, void *values, int count);
char *reader_get_text(Reader *reader, const char *name);

// The stored settings, verified by their hash, since HDF5's checksums do not cover text.
// It is a failure if there are none. The caller frees them.
char *reader_get_settings(Reader *reader);

// As much of it as the file states.
Lineage reader_get_lineage(Reader *reader);

// Whether HDF5 keeps a checksum of an array.
bool reader_has_checksum(Reader *reader, const char *name);

// Fills in the extents of an array, and returns how many it has. It is a failure if the file is too
// small to hold that many values, so the caller may allocate them.
int reader_extents(Reader *reader, const char *name, size_t extents[MAX_AXES]);

// Where an array begins in the file, if it lies there just as it would in memory; else 0.
uint64_t reader_plain_offset(Reader *reader, const char *name, ValueType type);

// Whether there is an array with just these extents, and complex numbers if the shape has them.
bool reader_has_shape(Reader *reader, const char *name, const Shape *shape);

// Reads all of such an array.
void reader_get_array(Reader *reader, const char *name, const Shape *shape, void *values);

// Reads the part of an array that has `count` entries from `start` along each of its `rank` axes.
void reader_get_block(Reader *reader, const char *name, ValueType type, int rank,
                      const size_t *start, const size_t *count, void *values);

// Calls `visit` with the name of every array in the file, and the type that suits its numbers.
typedef void ArrayVisitor(Reader *reader, const char *name, ValueType type, void *context);
void reader_visit_arrays(Reader *reader, ArrayVisitor *visit, void *context);
