// A matrix in flavour, spin and colour at each site of one parity, which commutes with gamma5.
#pragma once

#include "dslash/hop_scalars.h"
#include "field/field.h"

// S + blocks, with S = scalar + i twist gamma5 tau3 + (mixing + i mixed_twist gamma5) tau1. For one
// flavour, both tau are 1. The blocks, if any, have the precision of the spinors and the layout of
// kernels/dslash/blocks.cl. With two parts the matrix is S + part 0 + i part 1 for one flavour, and
// part 0 + S part 1 for a doublet.
typedef struct {
    double scalar, twist;
    const Field *blocks;
    double mixing, mixed_twist;
} SiteMatrix;

// Whether it is just `scalar`.
static inline bool site_matrix_is_number(SiteMatrix m) {
    return m.twist == 0 && m.mixing == 0 && m.mixed_twist == 0 && !m.blocks;
}

static inline bool site_matrix_is_unit(SiteMatrix m) {
    return m.scalar == 1 && site_matrix_is_number(m);
}

// The value of the compile definition SITE_PARTS.
static inline int site_matrix_parts(SiteMatrix m) {
    return m.blocks ? m.blocks->layout.columns / 2 : 0;
}

// As a kernel for so many flavours takes S.
SiteScalars site_scalars(SiteMatrix m, int flavours);

// Collective. out = m in, for distinct fields.
void site_matrix_apply(SiteMatrix m, int colours, Field *out, const Field *in);
