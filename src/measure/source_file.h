// Sources that the user wrote: the array /source of an HDF5 file, shaped like a propagator.
// Failures have STATUS_FILE and name the file.
#pragma once

#include "dslash/spinor.h"
#include "io/array.h"
#include "measure/source.h"

// That shape.
Shape propagator_shape(const int size[4], int spins, int colours);

// Checks the files of all sources of the configuration with this number against it.
bool source_files_check(const SourceList *list, int64_t number, const Shape *shape, Error *error);

// Gives a text that changes when those files do; NULL if there are none, or if one is gone. The
// caller frees it.
bool source_files_stamp(const SourceList *list, int64_t number, char **stamp, Error *error);

// Whether each configuration has a file of its own.
bool source_files_are_numbered(const SourceList *list);

// Collective. Fills the columns of b with the file's from `first_column` on.
bool source_file_read(const Source *source, int colours, int first_column, Spinor *b, Error *error);
