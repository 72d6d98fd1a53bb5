// The propagator in momentum space and its bilinear vertices, from a source that is a plane wave
// (Goeckeler et al., hep-lat/9807044).
#include <stdlib.h>

#include "dslash/boundary.h"
#include "measure/hadron_step.h"
#include "measure/slice_sums.h"

// The mean of exp(-i p (x - x0)) psi(x), whose columns are the source's.
static void add_propagator(double complex *out, const Spinor *psi, const Source *source,
                           const double *boundary) {
    const Lattice *lattice = &psi->parity[EVEN].domain->lattice;
    const int n = psi->parity[EVEN].layout.columns, times = lattice->size[3];
    double complex *slices =
        wave_amplitudes(psi, wave_of(lattice, source->momentum, boundary, source->position));
    for (int t = 0; t < times; t++) {
        const double complex phase = half_turns(-(2 * source->momentum[3] + boundary[3]) *
                                                (t - source->position[3]) / times);
        for (int k = 0; k < n * n; k++)
            out[k % n * n + k / n] +=
                phase * slices[(size_t)t * n * n + k] / (double)lattice->volume;
    }
    free(slices);
}

// The mean of gamma5 psi^+ gamma5 Gamma psi, for each Gamma.
static void add_vertices(double complex *out, const Spinor *psi) {
    const Lattice *lattice = &psi->parity[EVEN].domain->lattice;
    const int n = psi->parity[EVEN].layout.columns;
    double complex *slices = spin_overlaps(psi, psi, 4, ALL_COLUMN_PAIRS);
    for (Gamma gamma = 0; gamma < GAMMA_COUNT; gamma++, out += (size_t)n * n) {
        const SpinMatrix middle = spin_product(gamma_matrix(GAMMA_5), gamma_matrix(gamma));
        for (size_t k = 0; k < (size_t)lattice->size[3] * n * n; k++) {
            const int entry = (int)(k % ((size_t)n * n)), chirality = entry / n < n / 2 ? 1 : -1;
            out[entry] +=
                chirality * spin_sandwich(slices + 16 * k, 4, middle) / (double)lattice->volume;
        }
    }
    free(slices);
}

void step_vertices(Hadrons *hadrons, const Step *step) {
    const Spinor *psi = &hadrons->held[0][step->quark];
    const size_t entries = (size_t)hadrons->correlators.columns * hadrons->correlators.columns;
    double complex *out = vertices_at(&hadrons->correlators, step->index, step->quark);
    for (size_t k = 0; k < VERTEX_MATRICES * entries; k++)
        out[k] = 0;
    add_propagator(out, psi, &step->source,
                   boundary_of(&hadrons->plan.settings->quarks, step->quark));
    add_vertices(out + entries, psi);
}
