// Private to src/eigen: thick-restart Lanczos (Wu and Simon, SIAM J. Matrix Anal. Appl. 22 (2000)
// 602) on a Chebyshev polynomial (Neff et al., hep-lat/0106016).
#pragma once

#include "eigen/filter.h"

// The vectors in its basis, and those that a restart keeps.
static inline int lanczos_size(int count) {
    return 2 * count + 20;
}

static inline int lanczos_kept(int count) {
    return count + (lanczos_size(count) - count) / 3;
}

// Collective. Sets the search's `top`, and gives the lowest eigenvectors of A in this precision,
// for vectors_destroy. NULL after a failure.
Spinor *lanczos_find(EigenSearch *search, int bits, Error *error);
