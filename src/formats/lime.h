// The LIME container: a run of typed records. Nothing here is collective.
#pragma once

#include "formats/private.h"

#define LIME_MAGIC "\x45\x67\x89\xab"

typedef struct {
    char type[129];
    uint64_t offset, length; // of the data
} LimeRecord;

// Steps from a record, zeroed at first, to the next. At the end of the file, the type is empty.
// Message boundaries are ignored, since many writers get them wrong.
bool lime_next(const Specimen *specimen, LimeRecord *record, Error *error);

// The start of a record's data, as text. The caller frees it.
char *lime_text(const Specimen *specimen, const LimeRecord *record);

// Flags of a record that begins or ends a message.
enum { LIME_BEGINS = 0x8000, LIME_ENDS = 0x4000 };

// Begins a record whose data, a multiple of 8 bytes, the caller adds.
void lime_put_header(FILE *file, const char *type, unsigned flags, uint64_t length);

// A whole record of text. QIO's own records end in a NUL, and ILDG's do not.
PRINTF_LIKE(4)
void lime_put_text(FILE *file, const char *type, unsigned flags, const char *format, ...);
