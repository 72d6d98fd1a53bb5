#include "dslash/clover.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "dslash/clover_scalars.h"
#include "field/sums.h"
#include "gauge/strength.h"

// The first two are C on each parity.
enum { INVERSE = 2, KINDS };

struct Clover {
    Gauge *gauge;
    CloverForm form;
    CloverScalars scalars;
    Field exponent[2];                   // T on each parity, for the exponential form
    Field wide[KINDS], narrow[KINDS][2]; // in 64 bit, and in 16 and 32 once they are asked for
    uint64_t version, narrow_versions[KINDS][2];
    Sums log_determinant;
    Dslash smeared; // may be zeroed
};

// For one flavour without a twist, the inverse is Hermitian.
static int inverse_parts(const Clover *clover) {
    return clover->form.twist == 0 && !clover->form.is_doublet ? 1 : 2;
}

// Each of the six F has a norm of at most 1.
static int series_order(double weight) {
    int order = 1;
    for (double term = 1; term > 1e-16 && order < 100; order++)
        term *= 6 * fabs(weight) / order;
    return order;
}

Clover *clover_create(Gauge *gauge, const Dslash *smeared, CloverForm form) {
    Clover *clover = allocate(1, sizeof *clover);
    const int slice_sites = lattice_slice_sites(&gauge->domain->lattice) / 2;
    *clover =
        (Clover){gauge,
                 form,
                 {form.weight, form.excess, gauge->edges, slice_sites, series_order(form.weight)}};
    if (smeared)
        clover->smeared = *smeared;
    Layout layout = {64, 2, 2 * gauge->colours * gauge->colours};
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        clover->wide[parity] = field_create(gauge->domain, parity, layout);
        if (form.is_exponential)
            clover->exponent[parity] = field_like(&clover->wide[parity]);
    }
    layout.columns *= inverse_parts(clover);
    clover->wide[INVERSE] = field_create(gauge->domain, EVEN, layout);
    clover->log_determinant = sums_create(gauge->domain, clover->wide[EVEN].sites, 2);
    return clover;
}

void clover_destroy(Clover *clover) {
    if (!clover)
        return;
    for (int kind = 0; kind < KINDS; kind++) {
        field_destroy(&clover->wide[kind]);
        field_destroy(&clover->narrow[kind][0]);
        field_destroy(&clover->narrow[kind][1]);
    }
    field_destroy(&clover->exponent[EVEN]);
    field_destroy(&clover->exponent[ODD]);
    sums_destroy(&clover->log_determinant);
    free(clover);
}

static int flavours_of(const Clover *clover) {
    return clover->form.is_doublet ? 2 : 1;
}

static Kernel clover_kernel(const Clover *clover, const char *file, const char *name, int columns,
                            int parts) {
    Kernel kernel = gauge_kernel(clover->gauge, NULL, file, name);
    kernel_define(&kernel, "COLUMNS", columns);
    kernel_define(&kernel, "INVERSE_PARTS", parts);
    return kernel;
}

static void build(Clover *clover) {
    Field strength = plane_field(clover->gauge);
    gauge_field_strength(clover->smeared.links ? dslash_links(&clover->smeared) : clover->gauge,
                         &strength);
    Kernel kernel = gauge_kernel(clover->gauge, NULL, "dslash/clover.cl", "clover_blocks");
    kernel_define(&kernel, "EXPONENTIAL", clover->form.is_exponential);
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        Field *blocks = &clover->wide[parity];
        LAUNCH(blocks->domain->device, kernel, field_range(blocks), ARG_FIELD(blocks),
               ARG_FIELD(&clover->exponent[parity]), ARG_FIELD(&strength),
               ARG_VALUE(clover->scalars), ARG_INT(parity), ARG_INT(blocks->sites));
    }
    field_destroy(&strength);
}

static void update(Clover *clover) {
    if (clover->version == clover->gauge->version)
        return;
    build(clover);
    const Field *even = &clover->wide[EVEN];
    Kernel invert = clover_kernel(clover, "dslash/clover_inverse.cl", "invert_blocks", 1,
                                  inverse_parts(clover));
    kernel_define(&invert, "FLAVOURS", flavours_of(clover));
    LAUNCH(even->domain->device, invert, summing_range(even->sites, 2),
           ARG_BUFFER(clover->log_determinant.partials), ARG_FIELD(&clover->wide[INVERSE]),
           ARG_FIELD(even), ARG_VALUE(clover->form.twist), ARG_VALUE(clover->form.mixing),
           ARG_INT(even->sites));
    clover->version = clover->gauge->version;
}

static const Field *in_precision(Clover *clover, int kind, int bits) {
    update(clover);
    if (bits == 64)
        return &clover->wide[kind];
    Field *narrow = &clover->narrow[kind][bits / 32];
    uint64_t *version = &clover->narrow_versions[kind][bits / 32];
    if (!narrow->buffer)
        *narrow = field_in_precision(&clover->wide[kind], bits);
    if (*version != clover->version)
        field_copy(narrow, &clover->wide[kind]);
    *version = clover->version;
    return narrow;
}

const Field *clover_blocks(Clover *clover, int bits, Subset parity) {
    return in_precision(clover, (int)parity, bits);
}

const Field *clover_even_inverse(Clover *clover, int bits) {
    return in_precision(clover, INVERSE, bits);
}

EvenDeterminant clover_even_determinant(Clover *clover) {
    update(clover);
    double by_chirality[2][2];
    sums_global(&clover->log_determinant, 2, *by_chirality);
    return (EvenDeterminant){by_chirality[0][0] + by_chirality[1][0],
                             fmod(by_chirality[0][1] + by_chirality[1][1], 2) != 0};
}

static Range site_range(const Field *field) {
    return (Range){{field->sites, 1}, {GROUP, 1}};
}

// For an action that changes by factor tr(dT X), where X is part 0 of the blocks.
static void add_block_weights(const Clover *clover, Field *weights, double factor,
                              const Field *blocks) {
    const Kernel kernel = clover_kernel(clover, "dslash/clover_force.cl", "add_block_weights", 1,
                                        blocks->layout.columns / 2);
    LAUNCH(weights->domain->device, kernel, site_range(blocks), ARG_FIELD(weights),
           ARG_FIELD(blocks), ARG_DOUBLE(-clover->form.weight * factor), ARG_VALUE(clover->scalars),
           ARG_INT(blocks->subset), ARG_INT(blocks->sites));
}

static void add_linear_weights(const Clover *clover, Field *weights, double factor, const Field *y,
                               const Field *x) {
    const Kernel kernel = clover_kernel(clover, "dslash/clover_force.cl", "add_outer_weights",
                                        x->layout.columns * flavours_of(clover), 1);
    LAUNCH(weights->domain->device, kernel, site_range(x), ARG_FIELD(weights), ARG_FIELD(y),
           ARG_FIELD(x), ARG_DOUBLE(-clover->form.weight * factor), ARG_VALUE(clover->scalars),
           ARG_INT(x->subset), ARG_INT(x->sites));
}

static void add_exponential_weights(Clover *clover, Field *weights, double factor, const Field *y,
                                    const Field *x) {
    update(clover);
    const Field *exponent = &clover->exponent[x->subset];
    Field derivative = field_like(exponent);
    const Kernel kernel = clover_kernel(clover, "dslash/exponential_force.cl", "outer_derivative",
                                        x->layout.columns * flavours_of(clover), 1);
    LAUNCH(weights->domain->device, kernel, field_range(exponent), ARG_FIELD(&derivative),
           ARG_FIELD(exponent), ARG_FIELD(y), ARG_FIELD(x), ARG_VALUE(clover->scalars),
           ARG_INT(x->sites));
    add_block_weights(clover, weights, factor, &derivative);
    field_destroy(&derivative);
}

void clover_add_bilinear_weights(Clover *clover, Field *weights, double factor, const Spinor *y,
                                 const Spinor *x) {
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        if (clover->form.is_exponential)
            add_exponential_weights(clover, weights, factor, &y->parity[parity],
                                    &x->parity[parity]);
        else
            add_linear_weights(clover, weights, factor, &y->parity[parity], &x->parity[parity]);
    }
}

// d log |det A| = Re tr(dC A^-1), in which each flavour has the inverse's part 0.
void clover_add_determinant_weights(Clover *clover, Field *weights, double factor) {
    const Field *inverse = clover_even_inverse(clover, 64), *exponent = &clover->exponent[EVEN];
    Field derivative = {0};
    if (clover->form.is_exponential) {
        derivative = field_like(exponent);
        const Kernel kernel = clover_kernel(clover, "dslash/exponential_force.cl",
                                            "inverse_derivative", 1, inverse_parts(clover));
        LAUNCH(weights->domain->device, kernel, field_range(exponent), ARG_FIELD(&derivative),
               ARG_FIELD(exponent), ARG_FIELD(inverse), ARG_VALUE(clover->scalars),
               ARG_INT(inverse->sites));
    }
    add_block_weights(clover, weights, flavours_of(clover) * factor,
                      derivative.buffer ? &derivative : inverse);
    field_destroy(&derivative);
}
