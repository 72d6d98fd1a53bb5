// Private to src/dirac: the links as kernels/dirac/hop_links.cl has them. They follow the gauge
// field as that changes.
#pragma once

#include "gauge/gauge.h"

typedef struct {
    Field field;
    uint64_t version;
} Arranged;

// Zeroed but for the gauge field, it is ready for use.
typedef struct {
    Gauge *gauge;
    Arranged kinds[2][3][2]; // [is expanded][bits / 32][parity]
} HopLinks;

void hop_links_destroy(HopLinks *links);

// Collective. For spinors of this precision, on the sites of one parity.
const Field *hop_links_get(HopLinks *links, int bits, Subset parity, bool expanded);

// Collective. The same, compressed, as a field of the caller's that does not follow the links.
Field hop_links_create(Gauge *gauge, int bits, Subset parity);
