#include "dslash/hop_links.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/memory.h"
#include "field/linear.h"
#include "field/sweep.h"

static void destroy_fields(Improved *improved) {
    for (int i = 0; i < 12; i++)
        field_destroy(&improved->fields[i / 4][i / 2 % 2][i % 2]);
}

void hop_links_release_others(HopLinks *links, double naik_epsilon) {
    for (Improved **place = &links->improved; *place;) {
        Improved *own = *place;
        if (own->naik_epsilon == naik_epsilon) {
            place = &own->next;
            continue;
        }
        *place = own->next;
        destroy_fields(own);
        free(own);
    }
}

void hop_links_release(HopLinks *links) {
    for (int i = 0; i < 12; i++) {
        Arranged *arranged = &links->kinds[i / 6][i / 2 % 3][i % 2];
        field_destroy(&arranged->field);
        *arranged = (Arranged){0};
    }
    hop_links_release_others(links, NAN);
    gauge_destroy(links->smeared);
    links->smeared = NULL;
    links->version = 0;
}

// The time, once the device is idle.
static double idle_time(const HopLinks *links) {
    device_finish(links->thin->domain->device);
    return clock_seconds();
}

Gauge *hop_links_gauge(HopLinks *links) {
    if (!links->pipeline.count)
        return links->thin;
    if (links->version != links->thin->version) {
        const double started = idle_time(links);
        gauge_destroy(links->smeared);
        links->smeared = pipeline_forward(&links->pipeline, links->thin).links;
        links->version = links->thin->version;
        links->seconds += idle_time(links) - started;
    }
    return links->smeared;
}

void hop_links_pull_back(HopLinks *links, LinkDerivative *derivative) {
    const double started = idle_time(links);
    pipeline_pull_back(&links->pipeline, links->thin, derivative);
    links->seconds += idle_time(links) - started;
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
    const Gauge *gauge = links->thin;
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
        arrange(hop_links_gauge(links), 1, &arranged->field);
    arranged->version = gauge->version;
    return &arranged->field;
}

static void keep_whole(Improved *improved, Gauge *made, bool is_long) {
    for (Subset parity = EVEN; made && parity <= ODD; parity++) {
        Field *wide = &improved->fields[64 / 32][parity][is_long];
        *wide = field_create(made->domain, parity, (Layout){64, 8, made->colours * made->colours});
        arrange(made, is_long ? 3 : 1, wide);
    }
}

// Keeps links + factor more.
static void keep_sum(Improved *improved, const Gauge *links, double factor, const Gauge *more,
                     bool is_long) {
    Gauge *sum = gauge_create_copy(links);
    field_axpy(&sum->links, factor, &more->links);
    keep_whole(improved, sum, is_long);
    gauge_destroy(sum);
}

// The correction multiplies the Naik term, L + W / 8, by 1 + epsilon.
static void keep_improved(Improved *improved, const MadeLinks *made) {
    const double epsilon = improved->naik_epsilon;
    if (epsilon == 0) {
        keep_whole(improved, made->links, false);
        keep_whole(improved, made->long_links, true);
    } else {
        keep_sum(improved, made->links, epsilon / 8, made->base, false);
        keep_sum(improved, made->long_links, epsilon, made->long_links, true);
    }
}

static void update_improved(HopLinks *links) {
    const double started = idle_time(links);
    for (Improved *own = links->improved; own; own = own->next)
        destroy_fields(own);
    MadeLinks made = pipeline_forward(&links->pipeline, links->thin);
    for (Improved *own = links->improved; own; own = own->next)
        keep_improved(own, &made);
    made_links_destroy(&made);
    links->version = links->thin->version;
    links->seconds += idle_time(links) - started;
}

static Improved *find_improved(HopLinks *links, double naik_epsilon) {
    for (Improved *own = links->improved; own; own = own->next)
        if (own->naik_epsilon == naik_epsilon)
            return own;
    Improved *own = allocate(1, sizeof *own);
    *own = (Improved){naik_epsilon, .next = links->improved};
    links->version = 0;
    return links->improved = own;
}

const Field *hop_links_improved(HopLinks *links, double naik_epsilon, int bits, Subset parity) {
    Improved *improved = find_improved(links, naik_epsilon);
    if (links->version != links->thin->version)
        update_improved(links);
    Field *own = improved->fields[bits / 32][parity], *wide = improved->fields[64 / 32][parity];
    for (int is_long = 0; is_long < 2; is_long++) {
        if (own[is_long].buffer || !wide[is_long].buffer)
            continue;
        own[is_long] = field_in_precision(&wide[is_long], bits);
        field_copy(&own[is_long], &wide[is_long]);
    }
    return own;
}
