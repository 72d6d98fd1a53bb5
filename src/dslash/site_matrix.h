// A matrix in spin and colour at each site of one parity, which commutes with gamma5.
#pragma once

#include "field/field.h"

// scalar + i twist gamma5 + blocks. The blocks, if any, have the precision of the spinors and the
// layout of kernels/dslash/blocks.cl.
typedef struct {
    double scalar, twist;
    const Field *blocks;
} SiteMatrix;

static inline bool site_matrix_is_unit(SiteMatrix m) {
    return m.scalar == 1 && m.twist == 0 && !m.blocks;
}

// The value of the compile definition SITE_PARTS.
static inline int site_matrix_parts(SiteMatrix m) {
    return m.blocks ? m.blocks->layout.columns / 2 : 0;
}

#define ARG_SITE_MATRIX(m)                                                      \
    ARG_BUFFER((m).blocks ? (m).blocks->buffer : NULL), ARG_DOUBLE((m).scalar), \
        ARG_DOUBLE((m).twist)

// Collective. out = m in, for distinct fields.
void site_matrix_apply(SiteMatrix m, Field *out, const Field *in);
