// Stout links (Morningstar and Peardon, hep-lat/0311018).
#include "field/sweep.h"
#include "links/stages.h"

static MadeLinks forward(const LinkStage *stage, Gauge *in) {
    Gauge *out = gauge_create(in->domain, in->colours);
    const GaugeGhosts *ghosts = gauge_ghosts(in, 1);
    const Kernel kernel = gauge_kernel(in, ghosts, "links/stout.cl", "stout_step");
    SWEEP(sweep_over(&out->links), kernel, ARG_FIELD(&out->links), ARG_FIELD(&in->links),
          ARG_FIELD(&ghosts->links), ARG_VALUE(stage->weight));
    return (MadeLinks){out};
}

static void pull_back(const LinkStage *stage, Gauge *in, LinkDerivative *derivative) {
    Field *force = derivative_force(derivative, in);
    Gauge *by_staples = gauge_create(in->domain, in->colours);
    const GaugeGhosts *ghosts = gauge_ghosts(in, 1);
    const Kernel local = gauge_kernel(in, ghosts, "links/stout.cl", "pull_back_exponential"),
                 spread = gauge_kernel(in, ghosts, "links/stout.cl", "pull_back_staples");
    SWEEP(sweep_over(force), local, ARG_UPDATED(force), ARG_FIELD(&by_staples->links),
          ARG_FIELD(&in->links), ARG_FIELD(&ghosts->links), ARG_VALUE(stage->weight));
    const GaugeGhosts *more = gauge_ghosts(by_staples, 1);
    SWEEP(sweep_over(force), spread, ARG_UPDATED(force), ARG_FIELD(&in->links),
          ARG_FIELD(&ghosts->links), ARG_FIELD(&by_staples->links), ARG_FIELD(&more->links));
    gauge_destroy(by_staples);
}

const StageKind STOUT_STAGE = {forward, pull_back};
