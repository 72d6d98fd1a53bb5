// The right-hand sides of a propagator. Column number colours * spin + colour is the source with
// that spin and colour.
#pragma once

#include "config/input.h"
#include "dirac/spinor.h"

enum { MAX_SOURCES = 4096 };

typedef enum { SOURCE_POINT } SourceType;

typedef struct {
    SourceType type;
    int position[4];
} SourceSettings;

extern const Key SOURCE_KEYS[];

// Checks that every entry of an input's list `sources` lies within the extents of `file`.
bool sources_check(const SourceSettings *sources, int count, const int size[4], const char *file,
                   const Input *input, Error *error);

// Collective. Fills the columns of b with the source's columns from `first_column` on.
void source_fill(const SourceSettings *source, int first_column, Spinor *b);
