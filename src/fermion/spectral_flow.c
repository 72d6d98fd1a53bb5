#include "fermion/spectral_flow.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "fermion/kind.h"

bool quark_may_change_sign(const QuarkSettings *quark) {
    if (quark_is_doublet(quark))
        return fabs(quark->epsilon) >= fabs(quark->mu);
    return !quark_kind(quark)->is_positive && quark->mu == 0;
}

// A step is this share of the highest known eigenvalue, so that a mode which crosses is known at
// both its ends. Their residuals are a smaller share.
static const double STEP = 0.25, LOOSE = 0.01, LOOSEST_AT_START = 1e-8;

// A count of crossings must be so near to a whole number.
static const double NEARLY_WHOLE = 0.25;

enum { MOST_STEPS = 1000 };

static double size_of(const Eigenpairs *pairs, int i) {
    return fabs(pairs->values[i]);
}

// No eigenvalue moves faster than the shift, so none can vanish within this.
static double safe_step(const Eigenpairs *pairs) {
    return size_of(pairs, 0) - pairs->residual;
}

// The change in the trace of the projector on positive modes, from the overlaps of the lowest ones
// (as in Mohler and Schaefer, arXiv:2003.13359).
static double crossings_between(const Eigenpairs *before, const Eigenpairs *after) {
    double sum = 0;
    for (int j = 0; j < FLOWING_MODES; j++) {
        double complex overlaps[FLOWING_MODES];
        vectors_overlaps(before->vectors, FLOWING_MODES, &after->vectors[j], overlaps);
        for (int i = 0; i < FLOWING_MODES; i++)
            sum += pow(cabs(overlaps[i]), 2) * ((after->values[j] > 0) - (before->values[i] > 0));
    }
    return sum;
}

static void record(SpectralFlow *flow, double shift, const Eigenpairs *pairs) {
    const int at = flow->count++;
    flow->shifts = reallocate(flow->shifts, (size_t)flow->count, sizeof *flow->shifts);
    flow->values = reallocate(flow->values, (size_t)flow->count, sizeof *flow->values);
    flow->shifts[at] = shift;
    for (int i = 0; i < FLOWING_MODES; i++)
        flow->values[at][i] = pairs->values[i];
}

// Replaces the pairs by those at the next shift. The step is halved until its crossings are clear.
static bool take_step(SpectralFlow *flow, const Dirac *dirac, EigenSettings settings,
                      Eigenpairs *pairs, Error *error) {
    const double highest = size_of(pairs, FLOWING_MODES - 1), from = flow->shifts[flow->count - 1];
    settings.tolerance = LOOSE * highest;
    Eigenpairs next = {0};
    double step = 2 * fmax(safe_step(pairs), STEP * highest), crossings = 0;
    bool ok = true;
    do {
        step /= 2;
        eigenpairs_destroy(&next);
        ok = low_modes_find_shifted(&next, dirac, from + step, &settings, error);
        flow->iterations += next.iterations;
        crossings = ok && step > safe_step(pairs) ? crossings_between(pairs, &next) : 0;
    } while (fabs(crossings - round(crossings)) > NEARLY_WHOLE);
    flow->crossings += (int)lround(crossings);
    record(flow, from + step, &next);
    eigenpairs_destroy(pairs);
    *pairs = next;
    return ok;
}

// D + shift has no zero mode once the shift exceeds the norm of D. A rehearsal takes one step.
bool spectral_flow_follow(SpectralFlow *flow, Hopping *hopping, const QuarkSettings *quark,
                          EigenSettings settings, Error *error) {
    *flow = (SpectralFlow){0};
    settings.count = FLOWING_MODES;
    settings.tolerance = fmin(settings.tolerance, LOOSEST_AT_START);
    Dirac dirac = dirac_create(hopping, quark);
    Eigenpairs pairs;
    bool ok = low_modes_find_shifted(&pairs, &dirac, 0, &settings, error);
    if (ok && safe_step(&pairs) < 0)
        ok = FAIL(error, STATUS_NUMERICAL,
                  "the lowest is too near to zero to tell its sign; tighten the tolerance");
    const double end = pairs.norm;
    flow->iterations = pairs.iterations;
    record(flow, 0, &pairs);
    while (ok && (flow->count == 1 || flow->shifts[flow->count - 1] + safe_step(&pairs) < end))
        ok = flow->count < MOST_STEPS
                 ? take_step(flow, &dirac, settings, &pairs, error)
                 : FAIL(error, STATUS_NUMERICAL, "too many modes are near zero to follow them");
    eigenpairs_destroy(&pairs);
    dirac_destroy(&dirac);
    return ok;
}

void spectral_flow_destroy(SpectralFlow *flow) {
    free(flow->shifts);
    free(flow->values);
}
