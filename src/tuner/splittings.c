#include "tuner/splittings.h"

#include <math.h>
#include <sys/param.h>

#include "fermion/kind.h"

// The shifts rise in a geometric series from the mass to the top, at which CG needs some tens of
// iterations (Luescher and Schaefer, arXiv:1206.2809). Its usual ratio is that of runs that were
// tuned by hand.
static const double TOP = 0.3, USUAL_RATIO = 7, LEAST_TOP_OVER_MASS = 2.5;

static const struct {
    int more_shifts;
    double top, pole_split;
} OPTIONS[SPLITTING_OPTIONS] = {{0, 1, 0}, {1, 1, 0.8}, {-1, 1, 0}, {0, 2, 0.4}, {0, 0.5, 0.15}};

// If Lanczos has not converged by then, the lowest mode lies some way below its estimate.
enum { MOST_LANCZOS_STEPS = 1500 };
static const double BELOW_ESTIMATE = 5, LEAST_MASS = 1e-4;

void splitting_set_shifts(Splitting *splitting, double mass, int option) {
    const double usual_top = fmax(TOP, LEAST_TOP_OVER_MASS * mass),
                 top = usual_top * OPTIONS[option].top;
    const int usual =
        MIN((int)lround(log(usual_top / mass) / log(USUAL_RATIO)), MAX_TUNED_SHIFTS - 1);
    const int count = top == usual_top ? usual + OPTIONS[option].more_shifts : MAX(1, usual);
    for (int k = 0; k < MAX_TUNED_SHIFTS; k++)
        splitting->shifts[k] =
            k < count ? rounded(mass * pow(top / mass, (k + 1.0) / count), 2) : 0;
}

void splitting_set_poles(Splitting *splitting, int option) {
    splitting->pole_split = OPTIONS[option].pole_split;
}

static bool find_gap(const Dirac *dirac, double *gap, Error *error) {
    const Operator m = dirac_schur(dirac);
    Field noise = dirac_field(dirac, ODD, 1);
    field_gaussian(&noise, stream_for((RandomStream){0}, RANDOM_SPECTRUM, 0), 1);
    Spectrum spectrum;
    const bool has_converged = spectrum_estimate(&spectrum, &m, &noise, MOST_LANCZOS_STEPS, error);
    field_destroy(&noise);
    *gap = sqrt(spectrum.lowest) / dirac->kind->twist(dirac).unit /
           (has_converged ? 1 : BELOW_ESTIMATE);
    return has_converged || error->status != STATUS_PAUSED;
}

// A positive operator has modes close to its mass. A twisted mass acts on both parities, and so
// counts twice.
bool splitting_find_mass(Gauge *gauge, const ActionSettings *action, int quark, double *mass,
                         Error *error) {
    const QuarkSettings *own = &action->quarks[quark];
    if (quark_kind(own)->is_positive) {
        *mass = own->mass;
        return true;
    }
    Hopping *hopping = hopping_create(gauge, action->boundary);
    Dirac dirac = dirac_create(hopping, own);
    double gap = 0;
    const bool ok = find_gap(&dirac, &gap, error);
    *mass = hypot(fmax(fmax(gap, 2 * fabs(own->mu)), LEAST_MASS), own->regulator);
    dirac_destroy(&dirac);
    hopping_destroy(hopping);
    return ok;
}
