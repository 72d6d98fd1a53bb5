// How links are stored as bytes.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "formats/link.h"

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
