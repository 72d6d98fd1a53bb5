// Private to src/links: the stages of a quark's links that have a chain rule.
#pragma once

#include "links/pipeline.h"

// Stout smearing in all four directions, with rho as its weight.
extern const StageKind STOUT_STAGE;

// Fat links, of unitary ones. Its paths are, in this order, the link, the staples of three, five
// and seven links, and perhaps Lepage's and Naik's. Its weight is the tadpole factor.
extern const StageKind FAT_STAGE;

// The projection to U(N).
extern const StageKind UNITARY_STAGE;
