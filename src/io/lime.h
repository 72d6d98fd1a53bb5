// The LIME container: a run of typed records. Nothing here is collective.
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

#define LIME_MAGIC "\x45\x67\x89\xab"

typedef struct {
    char type[129];
    uint64_t offset, length; // of the data
} LimeRecord;

// Steps from a record, zeroed at first, to the next. At the end of the file, the type is empty.
// Message boundaries are ignored, since many writers get them wrong.
bool lime_next(FILE *file, LimeRecord *record, Error *error);

// The start of a record's data, as text. The caller frees it.
char *lime_text(FILE *file, const LimeRecord *record);
