#include "formats/encoding.h"

#include <endian.h>
#include <string.h>

typedef union {
    uint32_t word;
    float value;
} Narrow;

typedef union {
    uint64_t word;
    double value;
} Wide;

size_t encoded_link_bytes(Encoding encoding) {
    return (size_t)encoding.rows * FOREIGN_COLOURS * 2 * encoding.bits / 8;
}

uint32_t decode_word(Encoding encoding, const char *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return encoding.big_endian ? be32toh(word) : le32toh(word);
}

void encode_word(Encoding encoding, char *bytes, uint32_t word) {
    word = encoding.big_endian ? htobe32(word) : htole32(word);
    memcpy(bytes, &word, sizeof word);
}

double decode_real(Encoding encoding, const char *bytes) {
    if (encoding.bits == 32)
        return (Narrow){decode_word(encoding, bytes)}.value;
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return (Wide){encoding.big_endian ? be64toh(word) : le64toh(word)}.value;
}

void encode_real(Encoding encoding, char *bytes, double value) {
    if (encoding.bits == 32) {
        encode_word(encoding, bytes, (Narrow){.value = (float)value}.word);
        return;
    }
    uint64_t word = (Wide){.value = value}.word;
    word = encoding.big_endian ? htobe64(word) : htole64(word);
    memcpy(bytes, &word, sizeof word);
}

// The last row is the conjugate cross product of the first two.
static void complete(Link *u) {
    for (int k = 0; k < 3; k++) {
        const int i = (k + 1) % 3, j = (k + 2) % 3;
        u->at[2][k] = conj(u->at[0][i] * u->at[1][j] - u->at[0][j] * u->at[1][i]);
    }
}

Link decode_link(Encoding encoding, const char *bytes) {
    Link link;
    double *reals = (double *)link.at;
    for (int i = 0; i < encoding.rows * FOREIGN_COLOURS * 2; i++, bytes += encoding.bits / 8)
        reals[i] = decode_real(encoding, bytes);
    if (encoding.rows < FOREIGN_COLOURS)
        complete(&link);
    return link;
}

void encode_link(Encoding encoding, char *bytes, const Link *link) {
    const double *reals = (const double *)link->at;
    for (int i = 0; i < encoding.rows * FOREIGN_COLOURS * 2; i++, bytes += encoding.bits / 8)
        encode_real(encoding, bytes, reals[i]);
}
