// How other codes store links as bytes. All their formats but FermiQCD's hold only SU(3).
#pragma once

#include <complex.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FOREIGN_COLOURS = 3 };

typedef struct {
    double complex at[FOREIGN_COLOURS][FOREIGN_COLOURS]; // [row][column]
} Link;

typedef Link SiteLinks[4];

typedef struct {
    int bits; // of a real number: 32 or 64
    bool big_endian;
    int rows; // 3, or 2 if the last is left out
} Encoding;

size_t encoded_link_bytes(Encoding encoding);

// A 32-bit word, and a real number, at any address.
uint32_t decode_word(Encoding encoding, const char *bytes);
double decode_real(Encoding encoding, const char *bytes);
void encode_word(Encoding encoding, char *bytes, uint32_t word);
void encode_real(Encoding encoding, char *bytes, double value);

Link decode_link(Encoding encoding, const char *bytes);
void encode_link(Encoding encoding, char *bytes, const Link *link);
