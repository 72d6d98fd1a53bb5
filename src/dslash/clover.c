#include "dslash/clover.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "field/sums.h"
#include "gauge/strength.h"

// The first two are C on each parity.
enum { INVERSE = 2, KINDS };

struct Clover {
    Gauge *gauge;
    double weight, twist;
    Field wide[KINDS], narrow[KINDS][2]; // in 64 bit, and in 16 and 32 once they are asked for
    uint64_t version, narrow_versions[KINDS][2];
    Sums log_determinant;
};

// Without a twist the inverse is Hermitian.
static int inverse_parts(const Clover *clover) {
    return clover->twist == 0 ? 1 : 2;
}

Clover *clover_create(Gauge *gauge, double weight, double twist) {
    Clover *clover = allocate(1, sizeof *clover);
    *clover = (Clover){gauge, weight, twist};
    Layout layout = {64, 2, 2 * gauge->colours * gauge->colours};
    clover->wide[EVEN] = field_create(gauge->domain, EVEN, layout);
    clover->wide[ODD] = field_create(gauge->domain, ODD, layout);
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
    sums_destroy(&clover->log_determinant);
    free(clover);
}

double clover_weight(const Clover *clover) {
    return clover->weight;
}

static Kernel clover_kernel(const Clover *clover, const char *file, const char *name, int columns) {
    Kernel kernel = gauge_kernel(clover->gauge, NULL, file, name);
    kernel_define(&kernel, "COLUMNS", columns);
    kernel_define(&kernel, "INVERSE_PARTS", inverse_parts(clover));
    return kernel;
}

static void update(Clover *clover) {
    Gauge *gauge = clover->gauge;
    if (clover->version == gauge->version)
        return;
    Device *device = gauge->domain->device;
    Field strength = plane_field(gauge);
    gauge_field_strength(gauge, &strength);
    const int sites = clover->wide[EVEN].sites;
    const Kernel build = clover_kernel(clover, "dslash/clover.cl", "clover_blocks", 1);
    for (Subset parity = EVEN; parity <= ODD; parity++)
        LAUNCH(device, build, field_range(&clover->wide[parity]), ARG_FIELD(&clover->wide[parity]),
               ARG_FIELD(&strength), ARG_VALUE(clover->weight), ARG_INT(parity), ARG_INT(sites));
    field_destroy(&strength);
    const Kernel invert = clover_kernel(clover, "dslash/clover.cl", "invert_blocks", 1);
    LAUNCH(device, invert, summing_range(sites, 2), ARG_BUFFER(clover->log_determinant.partials),
           ARG_FIELD(&clover->wide[INVERSE]), ARG_FIELD(&clover->wide[EVEN]),
           ARG_VALUE(clover->twist), ARG_INT(sites));
    clover->version = gauge->version;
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

void clover_add_bilinear_weights(Clover *clover, Field *weights, double factor, const Spinor *y,
                                 const Spinor *x) {
    const Kernel kernel = clover_kernel(clover, "dslash/clover_force.cl", "add_outer_weights",
                                        x->parity[EVEN].layout.columns);
    for (Subset parity = EVEN; parity <= ODD; parity++)
        LAUNCH(weights->domain->device, kernel, site_range(&x->parity[parity]), ARG_FIELD(weights),
               ARG_FIELD(&y->parity[parity]), ARG_FIELD(&x->parity[parity]),
               ARG_DOUBLE(-clover->weight * factor), ARG_INT(parity),
               ARG_INT(x->parity[parity].sites));
}

void clover_add_determinant_weights(Clover *clover, Field *weights, double factor) {
    const Field *inverse = clover_even_inverse(clover, 64);
    const Kernel kernel = clover_kernel(clover, "dslash/clover_force.cl", "add_inverse_weights", 1);
    LAUNCH(weights->domain->device, kernel, site_range(inverse), ARG_FIELD(weights),
           ARG_FIELD(inverse), ARG_DOUBLE(-clover->weight * factor), ARG_INT(inverse->sites));
}
