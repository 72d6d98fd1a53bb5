#include "dslash/smearing.h"

#include <math.h>
#include <sys/param.h>

#include "dslash/boundary.h"
#include "dslash/hop_links.h"
#include "field/sweep.h"

const Key QUARK_SMEARING_KEYS[] = {
    {KEY(QuarkSmearing, width, KEY_REAL), .positive = true, .max = 100, .optional = true,
     .physics = true, .help = "w of the profile exp(-r^2 / w^2), in lattice spacings"},
    {KEY(QuarkSmearing, widths, KEY_REAL), KEY_LIST(QuarkSmearing, width_count, MAX_WIDTHS),
     .max = 100, .optional = true, .physics = true,
     .help = "several rising ones in its place, for a matrix of correlators"},
    {KEY(QuarkSmearing, steps, KEY_INT), .min = 1, .max = 1e5, .optional = true, .physics = true,
     .help = "2 width^2 if absent"},
    {KEY(QuarkSmearing, links, KEY_GROUP), .members = LINK_SMEARING_KEYS},
    {0},
};

static double width_of(const QuarkSmearing *smearing, int index) {
    return smearing->width_count ? smearing->widths[index] : smearing->width;
}

static int steps_of(const QuarkSmearing *smearing, int index) {
    const double width = width_of(smearing, index);
    return smearing->steps && width > 0 ? smearing->steps : (int)ceil(2 * (width * width));
}

// Widths name their correlators by six digits.
static bool check_widths(const QuarkSmearing *smearing, const Input *input, Error *error) {
    if (isnan(smearing->width) && !smearing->width_count)
        return REFUSE(
            input, "smearing", error,
            "width is missing (w of the profile exp(-r^2 / w^2)), or a list widths in its place");
    if (!isnan(smearing->width) && smearing->width_count)
        return REFUSE(input, "smearing.widths", error, "cannot be given together with width");
    for (int i = 1; i < smearing->width_count; i++)
        if (smearing->widths[i] <= 1.0001 * smearing->widths[i - 1])
            return REFUSE(input, "smearing.widths", error, "must rise");
    return true;
}

// The Laplacian's eigenvalues reach -12.
bool quark_smearing_resolve(QuarkSmearing *smearing, const Input *input, Error *error) {
    if (!link_smearing_resolve(&smearing->links, "smearing.links", input, error))
        return false;
    if (!smearing->given || !check_widths(smearing, input, error))
        return !smearing->given;
    if (!smearing->width_count)
        smearing->steps = steps_of(smearing, 0);
    const double least = 1.5 * pow(width_of(smearing, smearing_widths(smearing) - 1), 2);
    return !smearing->steps || smearing->steps > least ||
           REFUSE(input, "smearing.steps", error,
                  "must be more than 1.5 width^2 = %g, or short waves grow and do not fade", least);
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

// The same for all steps.
typedef struct {
    double weight;
    Phases phases;
    int sites[2]; // the first of each parity that is smeared, and the one after the last
} Diffusion;

static void step(const Smearer *smearer, const Diffusion *diffusion, Spinor *out,
                 const Spinor *in) {
    const Field *even = &in->parity[EVEN], *odd = &in->parity[ODD];
    Spinor ghosts = {{halo_ghosts_of(halo_for(even), even), halo_ghosts_of(halo_for(odd), odd)}};
    Kernel kernel = layout_kernel(even->layout, "dslash/smear.cl", "smear_quarks");
    kernel.preamble = halo_for(even)->definitions; // they are those of the odd sites too
    kernel_define(&kernel, "COLOURS", smearer->colours);
    const Sweep sweep = {even->domain, ALL_SITES, even->layout.columns, .registers = {.few = 128}};
    SWEEP(sweep, kernel, ARG_FIELD(&out->parity[EVEN]), ARG_FIELD(&out->parity[ODD]),
          ARG_FIELD(even), ARG_FIELD(odd), ARG_FIELD(&ghosts.parity[EVEN]),
          ARG_FIELD(&ghosts.parity[ODD]), ARG_FIELD(&smearer->links[EVEN]),
          ARG_FIELD(&smearer->links[ODD]), ARG_DOUBLE(diffusion->weight),
          ARG_VALUE(diffusion->phases), ARG_VALUE(diffusion->sites));
    spinor_destroy(&ghosts);
}

void smearer_apply(const Smearer *smearer, int width, const double boundary[4], int time,
                   Spinor *psi) {
    const Lattice *lattice = &psi->parity[EVEN].domain->lattice;
    const int steps = steps_of(&smearer->settings, width), slice = lattice_slice_sites(lattice) / 2;
    const int first =
        time == ALL_TIMES ? 0 : MAX(-1, MIN(time - lattice->origin[3], lattice->local[3]));
    const int end = time == ALL_TIMES ? lattice->local[3] : first + 1;
    const double size = width_of(&smearer->settings, width);
    const Diffusion diffusion = {size * size / (4 * steps),
                                 boundary_phases(lattice, boundary),
                                 {first * slice, end * slice}};
    Spinor next = spinor_like(psi);
    for (Subset parity = EVEN; time != ALL_TIMES && parity <= ODD; parity++)
        field_zero(&next.parity[parity]);
    for (int i = 0; i < steps; i++) {
        step(smearer, &diffusion, &next, psi);
        spinor_swap(psi, &next);
    }
    spinor_destroy(&next);
}
