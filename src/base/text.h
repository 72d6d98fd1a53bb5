// Building and comparing strings.
#pragma once

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

// A formatted string. The caller frees it.
PRINTF_LIKE(1) __attribute__((returns_nonnull)) char *text_format(const char *format, ...);
__attribute__((format(printf, 1, 0))) char *text_vformat(const char *format, va_list arguments);

// A string under construction: print to `stream`. It must not move between begin and end.
typedef struct {
    FILE *stream;
    char *bytes;
    size_t length;
} TextBuilder;

void text_begin(TextBuilder *builder);

// The finished string. The caller frees it.
char *text_end(TextBuilder *builder);

// Prints `text` in double quotes, escaped so that libconfig reads it back.
void text_print_quoted(FILE *stream, const char *text);

// Prints `text` as a JSON string.
void text_print_json(FILE *stream, const char *text);

// Prints lines of text, all but the first after `indent` blanks, without the last line end.
void text_print_indented(FILE *stream, const char *text, int indent);

// Prints hours, minutes and seconds, as 23:50:00.
void text_print_duration(FILE *stream, double seconds);

// A number of bytes for people and for scripts, as "1.21 GB (1207959552 bytes)".
typedef struct {
    char text[64];
} SizeText;

SizeText text_size(double bytes);

// A number for each direction that a lattice of this size has, as "8x8x16" or "8, 8, 16". It lacks
// the directions whose extent is 1.
typedef struct {
    char text[64];
} DirectionsText;

DirectionsText text_directions(const int values[4], const int size[4], const char *separator);

// The length of the UTF-8 byte-order mark that `text` begins with; 0 without one.
size_t text_mark_length(const char *text);

// The number of single-letter edits between two words, ignoring case.
int text_distance(const char *a, const char *b);

// Extends a 64-bit FNV-1a hash, begun with HASH_START, by a string and its terminator.
uint64_t text_hash(uint64_t hash, const char *text);
#define HASH_START UINT64_C(0xcbf29ce484222325)
