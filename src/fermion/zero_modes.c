#include "fermion/zero_modes.h"

#include <math.h>
#include <stdlib.h>

#include "fermion/overlap.h"

enum { FIRST_COUNT = 2, GROWTH = 4 };

typedef struct {
    const SignFunction *sign;
    int chirality;
    double tolerance;
} Sector;

// The other chirality gets the eigenvalue 1, which is the top of the spectrum.
static void apply(const void *context, Spinor *out, const Spinor *in) {
    const Sector *sector = context;
    Spinor part = spinor_like(in), image = spinor_like(in);
    chiral_multiply(&part, chiral_part(sector->chirality, 1), in, NULL);
    sign_apply(sector->sign, &image, &part, sector->tolerance / 4);
    chiral_multiply(out, chiral_part(sector->chirality, sector->chirality / 2.0), &image, in);
    vectors_combine(out, 1, &part, 1, &(double complex){-0.5});
    spinor_destroy(&part);
    spinor_destroy(&image);
}

static bool find_sector(ZeroModes *found, int side, int count, Sector sector, Error *error) {
    const Field *model = &sector.sign->modes.vectors->parity[ODD];
    const EigenProblem problem = {{model->domain, model->layout.components}, &sector, apply};
    const EigenSettings settings = {count, sector.tolerance, PRECISION_DOUBLE, 1000000};
    Eigenpairs pairs;
    const bool ok = eigenpairs_find(&pairs, &problem, &settings, error);
    free(found->values[side]);
    found->values[side] = pairs.values;
    found->counts[side] = count;
    found->iterations += pairs.iterations;
    pairs.values = NULL;
    eigenpairs_destroy(&pairs);
    return ok;
}

// Those that are linked to zero by steps of no more than twice the tolerance. Returns a side on
// which that leaves no eigenvalue, or else -1.
static int count_zeros(ZeroModes *found, double tolerance) {
    int *zeros = found->zeros;
    zeros[0] = zeros[1] = 0;
    for (double last = 0; zeros[0] < found->counts[0] && zeros[1] < found->counts[1];) {
        const int side = found->values[1][zeros[1]] < found->values[0][zeros[0]];
        const double next = found->values[side][zeros[side]];
        if (next > last + 2 * tolerance)
            return -1;
        last = fmax(last, next);
        zeros[side]++;
    }
    return zeros[0] < found->counts[0];
}

bool zero_modes_find(ZeroModes *found, const SignFunction *sign, double tolerance, Error *error) {
    const Sector sectors[] = {{sign, 1, tolerance}, {sign, -1, tolerance}};
    const Field *model = &sign->modes.vectors->parity[ODD];
    const double dimension =
        vector_space_dimension(model->domain->lattice.size, false, model->layout.components, false);
    *found = (ZeroModes){0};
    if (!find_sector(found, 0, FIRST_COUNT, sectors[0], error) ||
        !find_sector(found, 1, FIRST_COUNT, sectors[1], error))
        return false;
    for (int side; !device_is_rehearsing(model->domain->device) &&
                   (side = count_zeros(found, tolerance)) >= 0;) {
        const int count = GROWTH * found->counts[side];
        if (count > MOST_ZERO_MODES || eigenpairs_least_dimension(count) > dimension / 2)
            return FAIL(error, STATUS_NUMERICAL,
                        "one chirality has at least %d eigenvalues that index.tolerance cannot "
                        "tell from zero, and no more are sought",
                        found->counts[side]);
        if (!find_sector(found, side, count, sectors[side], error))
            return false;
    }
    return true;
}

void zero_modes_destroy(ZeroModes *found) {
    free(found->values[0]);
    free(found->values[1]);
}
