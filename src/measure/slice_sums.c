#include "measure/slice_sums.h"

#include <stdlib.h>

#include "base/memory.h"
#include "field/sums.h"

Wave wave_of(const Lattice *lattice, const int n[3], const double boundary[4],
             const int position[4]) {
    Wave wave = {0};
    for (int mu = 0; mu < 3; mu++) {
        wave.turns[mu] = (2 * n[mu] + boundary[mu]) / lattice->size[mu];
        wave.offset[mu] = lattice->origin[mu] - position[mu];
    }
    return wave;
}

static Kernel slice_kernel(const char *name, int spins, int colours) {
    return (Kernel){"measure/slices.cl", name,
                    .defines = {{"BITS", 64}, {"COLOURS", colours}, {"SPINS", spins}}};
}

static double complex *collect(Sums *sums) {
    double complex *totals =
        allocate((size_t)sums->domain->lattice.size[3] * sums->columns, sizeof *totals);
    sums_of_slices(sums, 2, (double *)totals);
    sums_destroy(sums);
    return totals;
}

static int numbers_of(const Spinor *psi) {
    return psi->parity[EVEN].layout.columns * psi->parity[EVEN].layout.components;
}

double complex *wave_amplitudes(const Spinor *psi, Wave wave) {
    Domain *domain = psi->parity[EVEN].domain;
    Sums sums = sums_by_slices(domain, numbers_of(psi));
    const Kernel kernel = slice_kernel("wave_amplitudes", 1, 1);
    LAUNCH(domain->device, kernel, slices_range(&sums), ARG_BUFFER(sums.partials),
           ARG_FIELD(&psi->parity[EVEN]), ARG_FIELD(&psi->parity[ODD]), ARG_WAVE(wave),
           ARG_VALUE(domain->lattice.local));
    return collect(&sums);
}

void project_on_wave(Spinor *psi, Wave wave) {
    const Domain *domain = psi->parity[EVEN].domain;
    const Lattice *lattice = &domain->lattice;
    const size_t numbers = (size_t)numbers_of(psi), count = numbers * lattice->local[3];
    double complex *amplitudes = wave_amplitudes(psi, wave),
                   *own = amplitudes + numbers * lattice->origin[3];
    for (size_t i = 0; i < count; i++)
        own[i] *= lattice->size[3] / (double)lattice->volume;
    Buffer *table = buffer_acquire(domain->device, count * sizeof *own);
    buffer_write(table, 0, count * sizeof *own, own);
    const Kernel kernel = slice_kernel("fill_with_wave", 1, 1);
    for (Field *part = psi->parity; part < psi->parity + 2; part++)
        LAUNCH(domain->device, kernel, ((Range){{part->sites, (int)numbers}, {GROUP, 1}}),
               ARG_FIELD(part), ARG_BUFFER(table), ARG_WAVE(wave), ARG_VALUE(lattice->local),
               ARG_INT(part->subset), ARG_INT(part->sites));
    buffer_release(table);
    free(amplitudes);
}

double complex *spin_overlaps(const Spinor *x, const Spinor *y, int spins, ColumnPairs pairs) {
    const Field *even = &x->parity[EVEN];
    const int columns = even->layout.columns;
    Sums sums = sums_by_slices(even->domain,
                               (pairs == EQUAL_COLUMNS ? 1 : columns) * columns * spins * spins);
    const Kernel kernel = slice_kernel("spin_overlaps", spins, even->layout.components / spins);
    LAUNCH(even->domain->device, kernel, slices_range(&sums), ARG_BUFFER(sums.partials),
           ARG_FIELD(even), ARG_FIELD(&x->parity[ODD]), ARG_FIELD(&y->parity[EVEN]),
           ARG_FIELD(&y->parity[ODD]), ARG_INT(columns), ARG_INT(pairs == EQUAL_COLUMNS),
           ARG_INT(even->sites / sums.groups));
    return collect(&sums);
}

double complex spin_sandwich(const double complex *overlaps, int stride, SpinMatrix m) {
    double complex sum = 0;
    for (int k = 0; k < 16; k++)
        sum += m.e[k / 4][k % 4] * overlaps[k / 4 * stride + k % 4];
    return sum;
}
