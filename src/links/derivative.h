// The derivative of an action by a quark's links, on its way back to the thin links. All calls are
// collective.
#pragma once

#include "gauge/gauge.h"

// It starts zeroed, and a part without a buffer counts as zero.
typedef struct {
    Field force; // on links in the gauge group, as an algebra field
    // On other links V, the matrices G of dS = Re tr(G^+ dV), for each member of MadeLinks.
    Gauge *links, *long_links, *base;
} LinkDerivative;

// These give a part to add to, and make it if need be.
Field *derivative_force(LinkDerivative *derivative, const Gauge *model);
Field *derivative_matrices(Gauge **part, const Gauge *model);

// Turns the matrices `links`, if there are any, into the force on these links.
void derivative_to_force(LinkDerivative *derivative, const Gauge *links);

// Leaves it zeroed.
void derivative_destroy(LinkDerivative *derivative);
