// The small dense problems of an eigensolver.
#pragma once

#include <complex.h>

#include "comm/comm.h"

// Collective. Replaces a Hermitian matrix, of which the upper triangle is given column by column,
// by its eigenvectors, in the order of the rising `values`. Every rank gets the root's result.
// Fails with STATUS_NUMERICAL.
bool dense_diagonalise(const Comm *comm, int size, double complex *matrix, double *values,
                       Error *error);
