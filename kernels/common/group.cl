// The gauge group:
//   determinant(u)         of any matrix
//   projected_to_group(u)  by Gram-Schmidt, which turns a Gaussian matrix into a Haar-distributed
//   one exponential(x)         of a traceless anti-Hermitian matrix, to rounding
#pragma once

#include "common/algebra.cl"
#include "common/compress.cl"

#if COLOURS == 3
#include "common/su3.cl"
#else
#include "common/sun.cl"
#endif
