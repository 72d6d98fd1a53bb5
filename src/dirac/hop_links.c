#include "dirac/hop_links.h"

#include <sys/param.h>

#include "field/sweep.h"

void hop_links_destroy(HopLinks *links) {
    for (int i = 0; i < 12; i++)
        field_destroy(&links->kinds[i / 6][i / 2 % 3][i % 2].field);
}

static void compress(Gauge *gauge, Field *out) {
    const GaugeGhosts *ghosts = gauge_ghosts(gauge, 1);
    Kernel kernel = gauge_kernel(gauge, ghosts, "dirac/arrange.cl", "arrange_links");
    kernel_define(&kernel, "STORED_BITS", out->layout.bits);
    SWEEP(sweep_over(out), kernel, ARG_FIELD(out), ARG_FIELD(&gauge->links),
          ARG_FIELD(&ghosts->links), ARG_INT(out->subset));
}

static void expand(const Gauge *gauge, Field *out, const Field *compressed) {
    const Kernel kernel = {
        "dirac/expand.cl", "expand_links",
        .defines = {{"BITS", compressed->layout.bits}, {"COLOURS", gauge->colours}}};
    LAUNCH(gauge->domain->device, kernel, field_range(out), ARG_FIELD(out), ARG_FIELD(compressed),
           ARG_INT(out->sites));
}

static Layout compressed_layout(const Gauge *gauge, int bits) {
    return (Layout){bits, 8, gauge->colours * (gauge->colours - 1), .bounded = true};
}

Field hop_links_create(Gauge *gauge, int bits, Subset parity) {
    Field links = field_create(gauge->domain, parity, compressed_layout(gauge, bits));
    compress(gauge, &links);
    return links;
}

const Field *hop_links_get(HopLinks *links, int bits, Subset parity, bool expanded) {
    Gauge *gauge = links->gauge;
    Arranged *arranged = &links->kinds[expanded][bits / 32][parity];
    if (arranged->version == gauge->version)
        return &arranged->field;
    const Layout all_rows = {MAX(bits, 32), 8, gauge->colours * gauge->colours},
                 all_but_one = compressed_layout(gauge, bits);
    if (!arranged->field.buffer)
        arranged->field = field_create(gauge->domain, parity, expanded ? all_rows : all_but_one);
    if (expanded)
        expand(gauge, &arranged->field, hop_links_get(links, bits, parity, false));
    else
        compress(gauge, &arranged->field);
    arranged->version = gauge->version;
    return &arranged->field;
}
