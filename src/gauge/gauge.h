// The gauge field. Everything here but creation and destruction is collective.
#pragma once

#include "field/halo.h"
#include "field/random.h"
#include "gauge/path.h"

// Ghost links to some depth, with corners, and the halo that describes them.
typedef struct {
    const Halo *halo;
    Field links;
    uint64_t version;
} GaugeGhosts;

typedef struct {
    Domain *domain;
    int colours;
    Edges edges;
    Field links;      // 64 bit, on all sites, a column for each direction
    uint64_t version; // rises with every change, so that derived data can tell when it is stale
    GaugeGhosts ghosts[MAX_PATH_STEPS][4]; // by their reach
} Gauge;

#define ARG_EDGES(gauge) ARG_VALUE((gauge)->edges)

// The links are undefined until they are set. All that sets them leaves the missing ones zero:
// those that would leave an open lattice, and those of the directions that a lattice lacks.
Gauge *gauge_create(Domain *domain, int colours);

// Collective.
Gauge *gauge_create_copy(const Gauge *gauge);

// Accepts NULL.
void gauge_destroy(Gauge *gauge);

// Must follow every direct write to `links`.
void gauge_changed(Gauge *gauge);

void gauge_set_unit(Gauge *gauge);
void gauge_set_random(Gauge *gauge, RandomStream stream);
void gauge_set_copy(Gauge *gauge, const Field *links);

// U = exp(step P) U
void gauge_drift(Gauge *gauge, const Field *momenta, double step);

// Removes the rounding that has led the links away from the group.
void gauge_project(Gauge *gauge);

// The largest of |U U^+ - 1| and |det U - 1|, or |U| for a missing link; infinite if an entry is
// not finite.
double gauge_distance_from_group(const Gauge *gauge);

// Up-to-date ghosts for paths that stay in a plane and reach `depth` sites out.
const GaugeGhosts *gauge_ghosts(Gauge *gauge, int depth);

// The same for any paths, whose depth must be within the local extents.
const GaugeGhosts *gauge_ghosts_within(Gauge *gauge, Reach reach);

// A field of algebra elements on the links, such as momenta or a force: the coefficients of the
// generators, two to a complex number.
Field algebra_field(const Gauge *gauge);

// Draws each of those coefficients from the standard normal distribution.
void algebra_gaussian(const Gauge *gauge, Field *field, RandomStream stream);

// A 64-bit kernel for this gauge group. `ghosts` is NULL if it reads no neighbours.
Kernel gauge_kernel(const Gauge *gauge, const GaugeGhosts *ghosts, const char *file,
                    const char *name);
