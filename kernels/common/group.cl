// Three functions of the gauge group: `determinant`, of any matrix; `exponential`, of a traceless
// anti-Hermitian one, to rounding; and `projected_to_group`, by Gram-Schmidt, which turns a
// Gaussian matrix into a Haar-distributed one.
#pragma once

#include "common/algebra.cl"
#include "common/compress.cl"

#if COLOURS == 3
#include "common/su3.cl"
#else
#include "common/sun.cl"
#endif
