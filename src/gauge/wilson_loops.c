// kernels/gauge/wilson_loops.cl names the parts of a loop.
#include "gauge/wilson_loops.h"

#include "base/progress.h"
#include "field/linear.h"
#include "field/sums.h"

typedef struct {
    const Gauge *gauge;
    const Halo *halo;
    Field base, post;
} Frame;

static Kernel loop_kernel(const Frame *frame, const char *name) {
    return gauge_kernel(frame->gauge, &(GaugeGhosts){frame->halo}, "gauge/wilson_loops.cl", name);
}

static void widen(Frame *frame) {
    const Field *links = &frame->gauge->links;
    const bool is_first = !frame->base.buffer;
    const Field *old_post = is_first ? links : &frame->post;
    Field base = field_like(links), post = field_like(links);
    Field base_ghosts = is_first ? (Field){0} : halo_ghosts_of(frame->halo, &frame->base);
    Field post_ghosts = halo_ghosts_of(frame->halo, old_post);
    const Kernel kernel = loop_kernel(frame, "widen");
    LAUNCH(links->domain->device, kernel, summing_range(links->sites, 3), ARG_FIELD(&base),
           ARG_FIELD(&post), ARG_FIELD(links), ARG_FIELD(&frame->base), ARG_FIELD(&base_ghosts),
           ARG_FIELD(old_post), ARG_FIELD(&post_ghosts));
    field_swap(&frame->base, &base);
    field_swap(&frame->post, &post);
    field_destroy(&base);
    field_destroy(&post);
    field_destroy(&base_ghosts);
    field_destroy(&post_ghosts);
}

// Returns the mean of the loops that the higher arch makes, where they fit.
static double heighten(const Frame *frame, Field *arch, int height) {
    Domain *domain = arch->domain;
    Field higher = field_like(arch), ghosts = halo_ghosts_of(frame->halo, arch);
    Sums sums = sums_create(domain, arch->sites, 3);
    const Kernel kernel = loop_kernel(frame, "heighten");
    LAUNCH(domain->device, kernel, summing_range(arch->sites, 3), ARG_BUFFER(sums.partials),
           ARG_FIELD(&higher), ARG_FIELD(&frame->gauge->links), ARG_FIELD(&frame->base),
           ARG_FIELD(&frame->post), ARG_FIELD(arch), ARG_FIELD(&ghosts));
    double traces[3];
    sums_global(&sums, 1, traces);
    sums_destroy(&sums);
    field_swap(arch, &higher);
    field_destroy(&higher);
    field_destroy(&ghosts);
    const Lattice *lattice = &domain->lattice;
    const double share = lattice_loop_times(lattice, height, 1) / lattice->size[3];
    return (traces[0] + traces[1] + traces[2]) /
           ((lattice_dimensions(lattice) - 1) * frame->gauge->colours * share *
            (double)lattice->volume);
}

bool gauge_wilson_loops(const Gauge *gauge, int most_r, int most_t, double *loops, Error *error) {
    Frame frame = {gauge, halo_of(gauge->domain, (Stencil){1, .crossings = 1, ALL_SITES})};
    bool ok = true;
    for (int r = 0; r < most_r && (ok = pause_allows_more(gauge->domain->pause, error)); r++) {
        progress_heartbeat(device_log(gauge->domain->device), "Wilson loops, at r = %d of %d",
                           r + 1, most_r);
        widen(&frame);
        Field arch = field_like(&frame.base);
        field_copy(&arch, &frame.base);
        for (int t = 0; t < most_t; t++)
            *loops++ = heighten(&frame, &arch, t + 1);
        field_destroy(&arch);
    }
    field_destroy(&frame.base);
    field_destroy(&frame.post);
    return ok;
}
