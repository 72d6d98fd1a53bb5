#include "measure/physical_basis.h"

#include <math.h>

#include "measure/terms.h"

const char *const HEAVY_FLAVOURS[] = {"strange", "charm"};

// The diagonal of R, times the flavour's eigenvector, which is real.
static void set_factors(double factors[2][2][2], const QuarkSettings *quark, double untwisted_mass,
                        HeavyFlavour heavy) {
    const double omega = quark->mu == 0 ? 0 : atan2(quark->mu, untwisted_mass);
    const double tau1 = (heavy == STRANGE) == (quark->epsilon >= 0) ? 1 : -1;
    for (int flavour = 0; flavour < 2; flavour++) {
        const double entry = quark_is_doublet(quark) ? M_SQRT1_2 * (flavour ? tau1 : 1) : 1;
        for (int chirality = 0; chirality < 2; chirality++) {
            factors[flavour][chirality][0] = entry * cos(omega / 2);
            factors[flavour][chirality][1] =
                entry * sin(omega / 2) * (flavour == chirality ? 1 : -1);
        }
    }
}

Spinor physical_propagator(const Spinor *twisted, const QuarkSettings *quark, double untwisted_mass,
                           FlavourBlock block) {
    FlavourFactors factors;
    set_factors(factors.sink, quark, untwisted_mass, block.sink);
    set_factors(factors.source, quark, untwisted_mass, block.source);
    const int spins = quark_spins(quark), colours = twisted->parity[EVEN].layout.components / spins;
    const Kernel kernel = {"measure/rotate.cl", "rotate_flavours",
                           .defines = {{"BITS", 64}, {"COLOURS", colours}, {"SPINS", spins}}};
    Spinor physical;
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        const Field *in = &twisted->parity[parity];
        Field *out = &physical.parity[parity];
        *out = field_create(in->domain, parity, (Layout){64, 4 * colours, 4 * colours});
        LAUNCH(in->domain->device, kernel, field_range(out), ARG_FIELD(out), ARG_FIELD(in),
               ARG_VALUE(factors), ARG_INT(in->sites));
    }
    return physical;
}
