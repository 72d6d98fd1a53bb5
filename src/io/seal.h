// Four bytes after the end of an HDF5 file, which make the CRC-32 of the whole a known constant.
// They tell in one pass that a file is as it was written, which through HDF5 takes a hundred times
// as long if there are thousands of arrays. HDF5 ignores them. Nothing here is collective.
#pragma once

#include "base/error.h"

// A failure gives the cause without the path.
bool seal_append(const char *path, Error *error);

// A file without a seal, or one that was edited, may still be sound.
bool seal_check(const char *path, bool *holds, Error *error);
