// The prolongator of one parity. A fine site has FINE_ROWS rows, of which the first half is one
// chirality. It is an array [site][pair of vectors][pair of rows] of 16-byte words, each of which
// is [row][vector] in halves.
#pragma once

#include "multigrid/halves.cl"

enum { ROW_PAIRS = FINE_ROWS / 2, VECTOR_PAIRS = VECTORS / 2 };

INLINE size_t word_of(int site, int vector_pair, int row_pair) {
    return ((size_t)site * VECTOR_PAIRS + vector_pair) * ROW_PAIRS + row_pair;
}

INLINE size_t unit_of(int site, int vector, int row) {
    return 4 * word_of(site, vector / 2, row / 2) + row % 2 * 2 + vector % 2;
}
