#include "gauge/smearing.h"

#include <math.h>

#include "field/sweep.h"

static const char *const TYPES[] = {"ape", "stout", NULL};

const Key LINK_SMEARING_KEYS[] = {
    {KEY(LinkSmearing, type, KEY_CHOICE), .choices = TYPES, .fallback = "\"ape\"", .physics = true,
     .help = "how the spatial links are smeared"},
    {KEY(LinkSmearing, steps, KEY_INT), .max = 10000, .fallback = "20", .physics = true,
     .help = "how often; 0 leaves them as they are"},
    {KEY(LinkSmearing, weight, KEY_REAL), .positive = true, .max = 1, .optional = true,
     .physics = true, .help = "APE's alpha, 0.5 if absent, or stout's rho, 0.1 if absent"},
    {0},
};

void link_smearing_resolve(LinkSmearing *smearing) {
    if (isnan(smearing->weight))
        smearing->weight = smearing->type == SMEARING_APE ? 0.5 : 0.1;
}

Gauge *gauge_create_smeared(const Gauge *gauge, const LinkSmearing *smearing) {
    Gauge *smeared = gauge_create_copy(gauge);
    Field next = field_like(&gauge->links);
    for (int step = 0; step < smearing->steps; step++) {
        const GaugeGhosts *ghosts = gauge_ghosts(smeared, 1);
        Kernel kernel = gauge_kernel(gauge, ghosts, "gauge/smear.cl", "smear_links");
        kernel_define(&kernel, "STOUT", smearing->type == SMEARING_STOUT);
        SWEEP(sweep_over(&next), kernel, ARG_FIELD(&next), ARG_FIELD(&smeared->links),
              ARG_FIELD(&ghosts->links), ARG_VALUE(smearing->weight));
        field_swap(&smeared->links, &next);
        gauge_changed(smeared);
    }
    field_destroy(&next);
    return smeared;
}
