// Building and comparing strings.
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

// A formatted string. The caller frees it.
PRINTF_LIKE(1) __attribute__((returns_nonnull)) char *text_format(const char *format, ...);

// A string under construction: print to `stream`. It must not move between begin and end.
typedef struct {
    FILE *stream;
    char *bytes;
    size_t length;
} TextBuilder;

void text_begin(TextBuilder *builder);

// The finished string. The caller frees it.
char *text_end(TextBuilder *builder);

// Prints `text` in double quotes, escaped so that both JSON and libconfig read it back.
void text_print_quoted(FILE *stream, const char *text);

// The number of single-letter edits between two words, ignoring case.
int text_distance(const char *a, const char *b);

// Extends a 64-bit FNV-1a hash, begun with HASH_START, by a string and its terminator.
uint64_t text_hash(uint64_t hash, const char *text);
#define HASH_START UINT64_C(0xcbf29ce484222325)
