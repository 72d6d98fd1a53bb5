// Fat and long links. kernels/links/fat.cl nests the staples, which takes a ninth of the products
// of a walk along each path. One direction is done at a time, to spare memory.
#include <math.h>

#include "field/sweep.h"
#include "links/fat_weights.h"
#include "links/stages.h"

enum { LEPAGE_PATH = 4, NAIK_PATH };

static double weight_of(const LinkStage *stage, int index) {
    if (index >= stage->paths.count)
        return 0;
    const PathSettings *path = &stage->paths.entries[index];
    return path->coefficient / pow(stage->weight, path->step_count - 1);
}

// The work on one direction.
typedef struct {
    Gauge *links;
    int mu;
    FatWeights weights;
} Direction;

static Direction direction_of(const LinkStage *stage, Gauge *links, int mu) {
    return (Direction){links,
                       mu,
                       {weight_of(stage, 0), weight_of(stage, 1), weight_of(stage, 2),
                        weight_of(stage, 3), weight_of(stage, LEPAGE_PATH)}};
}

// This exchanges the ghosts if they are stale.
#define ARG_WITH_GHOSTS(gauge) ARG_FIELD(&(gauge)->links), ARG_FIELD(&gauge_ghosts(gauge, 1)->links)

static Kernel kernel_of(const Direction *own, const char *name) {
    return gauge_kernel(own->links, gauge_ghosts(own->links, 1), "links/fat.cl", name);
}

static Sweep sweep_of(const Direction *own, int columns) {
    return (Sweep){own->links->domain, ALL_SITES, columns};
}

// The A and Q of a field Z.
typedef struct {
    Gauge *z, *a, *q;
} Nest;

static Nest nest_create(const Direction *own, Gauge *z) {
    const Nest nest = {z, gauge_create(z->domain, z->colours), gauge_create(z->domain, z->colours)};
    const Kernel inner = kernel_of(own, "inner_staples"), middle = kernel_of(own, "middle_staples");
    SWEEP(sweep_of(own, 3), inner, ARG_FIELD(&nest.a->links), ARG_WITH_GHOSTS(own->links),
          ARG_WITH_GHOSTS(z), ARG_VALUE(own->mu));
    SWEEP(sweep_of(own, 3), middle, ARG_FIELD(&nest.q->links), ARG_WITH_GHOSTS(own->links),
          ARG_FIELD(&z->links), ARG_WITH_GHOSTS(nest.a), ARG_VALUE(own->mu),
          ARG_VALUE(own->weights));
    return nest;
}

static void nest_destroy(const Nest *nest) {
    gauge_destroy(nest->a);
    gauge_destroy(nest->q);
}

// Adds F(Z) to a sum that may be NULL.
static void add_fat(Gauge **sum, const Direction *own, const Nest *nest) {
    Field *out = derivative_matrices(sum, own->links);
    const Kernel kernel = kernel_of(own, "outer_staples");
    SWEEP(sweep_of(own, 1), kernel, ARG_UPDATED(out), ARG_WITH_GHOSTS(own->links),
          ARG_FIELD(&nest->z->links), ARG_FIELD(&nest->a->links), ARG_WITH_GHOSTS(nest->q),
          ARG_VALUE(own->mu), ARG_VALUE(own->weights));
}

static MadeLinks forward(const LinkStage *stage, Gauge *in) {
    MadeLinks made = {0};
    for (int mu = 0; mu < 4; mu++) {
        const Direction own = direction_of(stage, in, mu);
        const Nest nest = nest_create(&own, in);
        add_fat(&made.links, &own, &nest);
        nest_destroy(&nest);
    }
    const PathSettings naik = PATH(weight_of(stage, NAIK_PATH), 1, 1, 1);
    if (naik.coefficient != 0)
        made.long_links = gauge_create_path_sum(in, (PathList){&naik, 1}, 3);
    return made;
}

// F is a symmetric map, so the derivative by the middle links of the staples is F(G).
static void add_fat_derivative(Gauge **sum, const Direction *own, Gauge *by_fat) {
    const Nest u = nest_create(own, own->links), g = nest_create(own, by_fat);
    add_fat(sum, own, &g);
    const Kernel kernel = kernel_of(own, "side_derivatives");
    SWEEP(sweep_of(own, 3), kernel, ARG_UPDATED(&(*sum)->links), ARG_WITH_GHOSTS(u.z),
          ARG_WITH_GHOSTS(u.a), ARG_WITH_GHOSTS(u.q), ARG_WITH_GHOSTS(g.z), ARG_WITH_GHOSTS(g.a),
          ARG_WITH_GHOSTS(g.q), ARG_VALUE(own->mu), ARG_VALUE(own->weights));
    nest_destroy(&u);
    nest_destroy(&g);
}

static void add_long_derivative(Gauge **sum, Gauge *in, Gauge *by_long, double weight) {
    Field *out = derivative_matrices(sum, in);
    const Reach reach = {2, .axes = 1};
    const GaugeGhosts *u = gauge_ghosts_within(in, reach), *g = gauge_ghosts_within(by_long, reach);
    const Kernel kernel = gauge_kernel(in, u, "links/fat.cl", "long_derivatives");
    SWEEP(sweep_over(out), kernel, ARG_UPDATED(out), ARG_FIELD(&in->links), ARG_FIELD(&u->links),
          ARG_FIELD(&by_long->links), ARG_FIELD(&g->links), ARG_VALUE(weight));
}

static void pull_back(const LinkStage *stage, Gauge *in, LinkDerivative *derivative) {
    Gauge *sum = derivative->base;
    derivative->base = NULL;
    derivative_matrices(&derivative->links, in);
    for (int mu = 0; mu < 4; mu++) {
        const Direction own = direction_of(stage, in, mu);
        add_fat_derivative(&sum, &own, derivative->links);
    }
    if (derivative->long_links)
        add_long_derivative(&sum, in, derivative->long_links, weight_of(stage, NAIK_PATH));
    derivative_destroy(derivative);
    derivative->links = sum;
}

const StageKind FAT_STAGE = {forward, pull_back, .leaves_group = true};
