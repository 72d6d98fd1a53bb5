// Private to src/dslash: the links of one pipeline, as kernels/dslash/hop_links.cl has them. They
// follow the gauge field as that changes. Calls that give links are collective.
#pragma once

#include "dslash/dslash.h"

typedef struct {
    Field field;
    uint64_t version;
} Arranged;

// Whole fat and long links, for one Naik correction.
typedef struct Improved {
    double naik_epsilon;
    Field fields[3][2][2]; // [bits / 32][parity][is long]
    struct Improved *next;
} Improved;

struct HopLinks {
    Gauge *thin;
    LinkPipeline pipeline;
    uint64_t version;        // of the thin links that `smeared` or `improved` are made of
    Gauge *smeared;          // the pipeline's links, if those are in the gauge group
    Arranged kinds[2][3][2]; // the same, or the thin ones: [is expanded][bits / 32][parity]
    Improved *improved;      // else those that have been asked for
    double seconds;          // spent in the pipeline, both ways
    HopLinks *next;          // of the same Hopping
};

// Frees its fields, which are made again when they are next asked for.
void hop_links_release(HopLinks *links);

// The same for those improved links that have another Naik correction.
void hop_links_release_others(HopLinks *links, double naik_epsilon);

// These two are for links in the gauge group. The second is for spinors of this precision, on the
// sites of one parity.
Gauge *hop_links_gauge(HopLinks *links);
const Field *hop_links_get(HopLinks *links, int bits, Subset parity, bool expanded);

// For other links: the whole fat links, and after them the long ones, which may have no buffer.
const Field *hop_links_improved(HopLinks *links, double naik_epsilon, int bits, Subset parity);

// The plain links, compressed, as a field of the caller's that does not follow the links.
Field hop_links_create(Gauge *gauge, int bits, Subset parity);
