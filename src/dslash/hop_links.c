#include "dslash/hop_links.h"

#include <sys/param.h>

#include "field/linear.h"
#include "field/sweep.h"

static void destroy_improved(HopLinks *links) {
    for (int i = 0; i < 12; i++)
        field_destroy(&links->improved[i / 4][i / 2 % 2][i % 2]);
}

void hop_links_destroy(HopLinks *links) {
    for (int i = 0; i < 12; i++)
        field_destroy(&links->kinds[i / 6][i / 2 % 3][i % 2].field);
    destroy_improved(links);
}

// For links that span so many steps. They are compressed if `out` is bounded.
static void arrange(Gauge *gauge, int steps, Field *out) {
    const GaugeGhosts *ghosts = gauge_ghosts(gauge, steps);
    Kernel kernel = gauge_kernel(gauge, ghosts, "dslash/arrange.cl", "arrange_links");
    kernel_define(&kernel, "STORED_BITS", out->layout.bounded ? out->layout.bits : 0);
    SWEEP(sweep_over(out), kernel, ARG_FIELD(out), ARG_FIELD(&gauge->links),
          ARG_FIELD(&ghosts->links), ARG_INT(out->subset), ARG_INT(steps), ARG_EDGES(gauge));
}

static void expand(const Gauge *gauge, Field *out, const Field *compressed) {
    const Kernel kernel = {
        "dslash/expand.cl", "expand_links",
        .defines = {{"BITS", compressed->layout.bits}, {"COLOURS", gauge->colours}}};
    LAUNCH(gauge->domain->device, kernel, field_range(out), ARG_FIELD(out), ARG_FIELD(compressed),
           ARG_INT(out->sites));
}

static Layout compressed_layout(const Gauge *gauge, int bits) {
    return (Layout){bits, 8, gauge->colours * LINK_ROWS(gauge->colours), .bounded = true};
}

Field hop_links_create(Gauge *gauge, int bits, Subset parity) {
    Field links = field_create(gauge->domain, parity, compressed_layout(gauge, bits));
    arrange(gauge, 1, &links);
    return links;
}

const Field *hop_links_get(HopLinks *links, int bits, Subset parity, bool expanded) {
    Gauge *gauge = links->gauge;
    Arranged *arranged = &links->kinds[expanded][bits / 32][parity];
    if (arranged->version == gauge->version)
        return &arranged->field;
    const Layout all_rows = {MAX(bits, 32), 8, gauge->colours * gauge->colours},
                 compressed = compressed_layout(gauge, bits);
    if (!arranged->field.buffer)
        arranged->field = field_create(gauge->domain, parity, expanded ? all_rows : compressed);
    if (expanded)
        expand(gauge, &arranged->field, hop_links_get(links, bits, parity, false));
    else
        arrange(gauge, 1, &arranged->field);
    arranged->version = gauge->version;
    return &arranged->field;
}

// Takes over `made`, which may be NULL.
static void keep_improved(HopLinks *links, Gauge *made, bool is_long) {
    for (Subset parity = EVEN; made && parity <= ODD; parity++) {
        Field *wide = &links->improved[64 / 32][parity][is_long];
        *wide = field_create(made->domain, parity, (Layout){64, 8, made->colours * made->colours});
        arrange(made, is_long ? 3 : 1, wide);
    }
    gauge_destroy(made);
}

const Field *hop_links_improved(HopLinks *links, const LinkPipeline *pipeline, int bits,
                                Subset parity) {
    if (links->improved_version != links->gauge->version ||
        !pipelines_are_equal(&links->pipeline, pipeline)) {
        destroy_improved(links);
        const MadeLinks made = pipeline_forward(pipeline, links->gauge);
        keep_improved(links, made.links, false);
        keep_improved(links, made.long_links, true);
        links->pipeline = *pipeline;
        links->improved_version = links->gauge->version;
    }
    Field *own = links->improved[bits / 32][parity], *wide = links->improved[64 / 32][parity];
    for (int is_long = 0; is_long < 2; is_long++) {
        if (own[is_long].buffer || !wide[is_long].buffer)
            continue;
        own[is_long] = field_in_precision(&wide[is_long], bits);
        field_copy(&own[is_long], &wide[is_long]);
    }
    return own;
}
