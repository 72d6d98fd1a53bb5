// The step between HISQ's two levels of smearing.
#include "field/sweep.h"
#include "links/stages.h"

static MadeLinks forward(const LinkStage *stage, Gauge *in) {
    (void)stage;
    Gauge *out = gauge_create(in->domain, in->colours);
    const Kernel kernel = gauge_kernel(in, NULL, "links/projection.cl", "project_to_unitary");
    SWEEP(sweep_over(&out->links), kernel, ARG_FIELD(&out->links), ARG_FIELD(&in->links),
          ARG_INT(in->links.sites));
    return (MadeLinks){out};
}

static void pull_back(const LinkStage *stage, Gauge *in, LinkDerivative *derivative) {
    (void)stage;
    Field *matrices = derivative_matrices(&derivative->links, in);
    const Kernel kernel = gauge_kernel(in, NULL, "links/projection.cl", "pull_back_projection");
    SWEEP(sweep_over(matrices), kernel, ARG_UPDATED(matrices), ARG_FIELD(&in->links),
          ARG_INT(in->links.sites));
}

const StageKind UNITARY_STAGE = {forward, pull_back, .leaves_group = true};
