#include "eigen/dense.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

// LAPACK's, as Fortran passes its arguments: the lengths of the texts come last.
// NOLINTNEXTLINE(readability-identifier-naming)
void zheev_(const char *job, const char *triangle, const int *size, double complex *matrix,
            const int *stride, double *values, double complex *work, const int *work_size,
            double *real_work, int *status, size_t job_length, size_t triangle_length);

static bool diagonalise(int size, double complex *matrix, double *values, Error *error) {
    for (int i = 0; i < size * size; i++)
        if (!isfinite(cabs(matrix[i])))
            return FAIL(error, STATUS_NUMERICAL, "the operator gives numbers that are not finite");
    const int work_size = 64 * size;
    double complex *work = allocate((size_t)work_size, sizeof *work);
    double *real_work = allocate(3 * (size_t)size, sizeof *real_work);
    int status = 0;
    zheev_("V", "U", &size, matrix, &size, values, work, &work_size, real_work, &status, 1, 1);
    free(work);
    free(real_work);
    return !status || FAIL(error, STATUS_NUMERICAL, "LAPACK's zheev failed with %d", status);
}

bool dense_diagonalise(const Comm *comm, int size, double complex *matrix, double *values,
                       Error *error) {
    if (!ON_ROOT(comm, diagonalise(size, matrix, values, error), error))
        return false;
    comm_broadcast(comm, matrix, (size_t)size * size * sizeof *matrix);
    comm_broadcast(comm, values, (size_t)size * sizeof *values);
    return true;
}
