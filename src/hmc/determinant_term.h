#pragma once

#include "dirac/dirac.h"
#include "hmc/term.h"

// The part of a clover quark's determinant that the Schur complement leaves out, as the term
// S = -flavours log |det A_ee|.
Term *determinant_term_create(Dirac dirac, int flavours);
