#include "dslash/smearing.h"

#include <math.h>

#include "dslash/boundary.h"
#include "dslash/hop_links.h"
#include "field/sweep.h"

const Key QUARK_SMEARING_KEYS[] = {
    {KEY(QuarkSmearing, width, KEY_REAL), .positive = true, .max = 100, .physics = true,
     .help = "w of the profile exp(-r^2 / w^2), in lattice spacings"},
    {KEY(QuarkSmearing, steps, KEY_INT), .min = 1, .max = 1e5, .optional = true, .physics = true,
     .help = "2 width^2 if absent"},
    {KEY(QuarkSmearing, links, KEY_GROUP), .members = LINK_SMEARING_KEYS},
    {0},
};

// The Laplacian's eigenvalues reach -12.
bool quark_smearing_resolve(QuarkSmearing *smearing, const Input *input, Error *error) {
    const double width2 = smearing->width * smearing->width;
    if (!link_smearing_resolve(&smearing->links, "smearing.links", input, error))
        return false;
    if (!smearing->steps)
        smearing->steps = (int)ceil(2 * width2);
    return !smearing->given || smearing->steps > 1.5 * width2 ||
           REFUSE(input, "smearing.steps", error,
                  "must be more than 1.5 width^2 = %g, or short waves grow and do not fade",
                  1.5 * width2);
}

Smearer smearer_create(Gauge *gauge, const QuarkSmearing *settings) {
    const LinkPipeline pipeline = smearing_pipeline(&settings->links);
    Gauge *smeared = pipeline_forward(&pipeline, gauge).links;
    const Smearer smearer = {
        *settings,
        {hop_links_create(smeared, 64, EVEN), hop_links_create(smeared, 64, ODD)},
        gauge->colours};
    gauge_destroy(smeared);
    return smearer;
}

void smearer_destroy(Smearer *smearer) {
    field_destroy(&smearer->links[EVEN]);
    field_destroy(&smearer->links[ODD]);
}

static const Halo *halo_for(const Field *psi) {
    return halo_of(psi->domain, (Stencil){1, .crossings = 1, psi->subset, .is_spatial = true});
}

static void step(const Smearer *smearer, Phases phases, Spinor *out, const Spinor *in) {
    const Field *even = &in->parity[EVEN], *odd = &in->parity[ODD];
    Spinor ghosts = {{halo_ghosts_of(halo_for(even), even), halo_ghosts_of(halo_for(odd), odd)}};
    Kernel kernel = layout_kernel(even->layout, "dslash/smear.cl", "smear_quarks");
    kernel.preamble = halo_for(even)->definitions; // they are those of the odd sites too
    kernel_define(&kernel, "COLOURS", smearer->colours);
    const QuarkSmearing *settings = &smearer->settings;
    const Sweep sweep = {even->domain, ALL_SITES, even->layout.columns, .few_registers = 128};
    SWEEP(sweep, kernel, ARG_FIELD(&out->parity[EVEN]), ARG_FIELD(&out->parity[ODD]),
          ARG_FIELD(even), ARG_FIELD(odd), ARG_FIELD(&ghosts.parity[EVEN]),
          ARG_FIELD(&ghosts.parity[ODD]), ARG_FIELD(&smearer->links[EVEN]),
          ARG_FIELD(&smearer->links[ODD]),
          ARG_DOUBLE(settings->width * settings->width / (4 * settings->steps)), ARG_VALUE(phases));
    spinor_destroy(&ghosts);
}

void smearer_apply(const Smearer *smearer, const double boundary[4], Spinor *psi) {
    const Phases phases = boundary_phases(&psi->parity[EVEN].domain->lattice, boundary);
    Spinor next = spinor_like(psi);
    for (int i = 0; i < smearer->settings.steps; i++) {
        step(smearer, phases, &next, psi);
        for (Subset parity = EVEN; parity <= ODD; parity++)
            field_swap(&psi->parity[parity], &next.parity[parity]);
    }
    spinor_destroy(&next);
}
