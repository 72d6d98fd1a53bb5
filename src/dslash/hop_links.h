// Private to src/dslash: the links as kernels/dslash/hop_links.cl has them. They follow the gauge
// field as that changes.
#pragma once

#include "links/pipeline.h"

typedef struct {
    Field field;
    uint64_t version;
} Arranged;

// Zeroed but for the gauge field, it is ready for use.
typedef struct {
    Gauge *gauge;
    Arranged kinds[2][3][2]; // [is expanded][bits / 32][parity]
    LinkPipeline pipeline;   // of the improved links that were last asked for
    uint64_t improved_version;
    Field improved[3][2][2]; // [bits / 32][parity][is long]
} HopLinks;

void hop_links_destroy(HopLinks *links);

// Collective. For spinors of this precision, on the sites of one parity.
const Field *hop_links_get(HopLinks *links, int bits, Subset parity, bool expanded);

// Collective. The whole fat links, and after them the long ones, which may have no buffer. They are
// valid until those of another pipeline are asked for.
const Field *hop_links_improved(HopLinks *links, const LinkPipeline *pipeline, int bits,
                                Subset parity);

// Collective. The plain links, compressed, as a field of the caller's that does not follow the
// links.
Field hop_links_create(Gauge *gauge, int bits, Subset parity);
