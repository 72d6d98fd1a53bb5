#include "multigrid/coarse.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "field/halo.h"

static const Halo *halo_for(Space space, Subset parity) {
    return halo_of(space.domain, (Stencil){.depth = 1, .crossings = 1, parity});
}

// A ghost has the complement of its slot.
static int neighbour_of(const Lattice *lattice, const Ghosts *ghosts, const int x[4], int dir) {
    int y[4] = {x[0], x[1], x[2], x[3]};
    if (dir < ON_SITE) {
        const int mu = dir / 2, step = dir % 2 ? -1 : 1, extent = lattice->local[mu];
        y[mu] = (x[mu] + step + extent) % extent;
        if (lattice->split[mu] && y[mu] != x[mu] + step)
            return ~ghosts_face_slot(lattice, ghosts, y, mu, step);
    }
    return lattice_lexicographic(lattice, y) / 2;
}

static Buffer *list_neighbours(Space space, Subset parity) {
    const Lattice *lattice = &space.domain->lattice;
    const Ghosts *ghosts = &halo_for(space, other_parity(parity))->ghosts;
    const int entries = STENCIL_POINTS * lattice_sites(lattice, parity);
    Buffer *buffer = buffer_acquire(space.domain->device, entries * sizeof(int));
    if (device_is_rehearsing(space.domain->device))
        return buffer;
    int *table = allocate((size_t)entries, sizeof *table), x[4];
    for (int i = 0; i < entries; i++) {
        lattice_coordinates(lattice, parity, i / STENCIL_POINTS, x);
        table[i] = neighbour_of(lattice, ghosts, x, i % STENCIL_POINTS);
    }
    buffer_write(buffer, 0, entries * sizeof *table, table);
    free(table);
    return buffer;
}

static bool is_interior(const Lattice *lattice, Subset parity, int site) {
    int x[4];
    lattice_coordinates(lattice, parity, site, x);
    for (int mu = 0; mu < 4; mu++)
        if (lattice->split[mu] && (x[mu] == 0 || x[mu] == lattice->local[mu] - 1))
            return false;
    return true;
}

// Of one parity.
static int interior_sites(const Lattice *lattice) {
    int volume = 1;
    for (int mu = 0; mu < 4; mu++)
        volume *= lattice->local[mu] - 2 * lattice->split[mu];
    return volume / 2;
}

static Buffer *list_interior_first(Space space, Subset parity) {
    const Lattice *lattice = &space.domain->lattice;
    const int sites = space_sites(space);
    int *table = allocate((size_t)sites, sizeof *table), next[] = {interior_sites(lattice), 0};
    for (int site = 0; site < sites; site++)
        table[next[is_interior(lattice, parity, site)]++] = site;
    Buffer *buffer = buffer_acquire(space.domain->device, sites * sizeof *table);
    buffer_write(buffer, 0, sites * sizeof *table, table);
    free(table);
    return buffer;
}

Coarse coarse_create(Space space) {
    Device *device = space.domain->device;
    const size_t bytes = HALF_COMPLEX_BYTES * space_block_entries(space) * space_sites(space);
    Coarse coarse = {space};
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        coarse.matrices[parity] = buffer_acquire(device, STENCIL_POINTS * bytes);
        coarse.inverses[parity] = buffer_acquire(device, bytes);
        coarse.neighbours[parity] = list_neighbours(space, parity);
        if (lattice_is_split(&space.domain->lattice))
            coarse.order[parity] = list_interior_first(space, parity);
    }
    return coarse;
}

void coarse_destroy(Coarse *coarse) {
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        buffer_release(coarse->matrices[parity]);
        buffer_release(coarse->inverses[parity]);
        buffer_release(coarse->neighbours[parity]);
        buffer_release(coarse->order[parity]);
    }
}

static Kernel stencil_kernel(Space space, const Field *like, const char *name, bool divides) {
    Kernel kernel = coarse_kernel(space, like->layout.columns, "multigrid/coarse.cl", name);
    kernel_define(&kernel, "DIVIDES", divides);
    return kernel;
}

// weights[0] X^-1 ((the matrices of some stencil points) in - source) + weights[1] first +
// weights[2] second
typedef struct {
    int dirs[2]; // the first, and the one after the last
    const Field *in, *source, *first, *second;
    bool divides; // else there is no X^-1
    float weights[4];
} Product;

// On a span of the sites in the level's order: its first, and the one after its last.
static void launch_product(const Coarse *coarse, Field *out, const Product *product,
                           const Field *ghosts, const int span[2]) {
    const Space space = coarse->space;
    const Subset here = out->subset;
    const Kernel kernel = stencil_kernel(space, out, "coarse_hop", product->divides);
    const int sites = span[1] - span[0];
    const Range range = {{SLICES * space.cells * sites, 1},
                         {SLICES * space.cells, 1},
                         1 - (double)sites / space_sites(space)};
    if (sites)
        LAUNCH(space.domain->device, kernel, range, ARG_FIELD(out), ARG_IF_ANY(product->in),
               ARG_IF_ANY(ghosts), ARG_BUFFER(coarse->matrices[here]),
               ARG_BUFFER(coarse->inverses[here]), ARG_BUFFER(coarse->neighbours[here]),
               ARG_BUFFER(coarse->order[here]), ARG_INT(span[0]), ARG_VALUE(product->dirs),
               ARG_IF_ANY(product->source), ARG_IF_ANY(product->first), ARG_IF_ANY(product->second),
               ARG_VALUE(product->weights));
}

// The interior runs while the ghosts travel.
static void apply_overlapped(const Coarse *coarse, Field *out, const Product *product) {
    const Space space = coarse->space;
    const Field *in = product->in;
    const Halo *halo = halo_for(space, in->subset);
    const Layout by_sites = {32, in->layout.columns * space.cells, space.components};
    Field ghosts = halo_field(halo, by_sites), packed = halo_field(halo, by_sites);
    const Kernel kernel = stencil_kernel(space, in, "pack_cells", true);
    const Range range = {{ghosts.sites * space.cells, in->layout.columns}, {GROUP, 1}};
    LAUNCH(space.domain->device, kernel, range, ARG_FIELD(&packed), ARG_FIELD(in),
           ARG_BUFFER(halo->sources), ARG_INT(ghosts.sites));
    device_fork(space.domain->device);
    const int interior = interior_sites(&space.domain->lattice);
    launch_product(coarse, out, product, NULL, (int[]){0, interior});
    if (product->dirs[1] == product->dirs[0] + 1)
        halo_swap_face(halo, &ghosts, &packed, product->dirs[0]);
    else
        halo_swap(halo, &ghosts, &packed);
    launch_product(coarse, out, product, &ghosts, (int[]){interior, space_sites(space)});
    field_destroy(&packed);
    field_destroy(&ghosts);
}

static void apply_product(const Coarse *coarse, Field *out, Product product) {
    const bool hops = product.in && product.dirs[0] != ON_SITE;
    if (hops && lattice_is_split(&coarse->space.domain->lattice))
        apply_overlapped(coarse, out, &product);
    else
        launch_product(coarse, out, &product, NULL, (int[]){0, space_sites(coarse->space)});
}

void coarse_multiply(const Coarse *coarse, Field *out, const Field *in) {
    apply_product(coarse, out, (Product){{ON_SITE, STENCIL_POINTS}, in, .weights = {1}});
}

void coarse_solve_sites(const Coarse *coarse, Field *out, const Field *source, const Field *in) {
    apply_product(
        coarse, out,
        (Product){{in ? 0 : ON_SITE, ON_SITE}, in, source, .divides = true, .weights = {-1}});
}

static void complete_even(const void *context, Field *even, const Field *odd) {
    coarse_solve_sites(context, even, NULL, odd);
}

// A product whose input is the even part that goes with its odd field `first`.
static void apply_through_even(const Coarse *coarse, Field *out, Product product) {
    Field even = field_on_other_parity(product.first);
    complete_even(coarse, &even, product.first);
    product.in = &even;
    product.divides = true;
    apply_product(coarse, out, product);
    field_destroy(&even);
}

static void apply_schur(const void *context, Field *out, const Field *in, Adjoint adjoint) {
    assert(adjoint == PLAIN);
    (void)adjoint;
    apply_through_even(context, out, (Product){{0, ON_SITE}, .first = in, .weights = {1, 1}});
}

// Its kernel takes only a smoother's step with a real factor.
static bool apply_schur_fused(const void *context, Field *out, const Field *in, Adjoint adjoint,
                              FusedReduction fused) {
    if (fused.kind != FUSED_RELAX || adjoint != PLAIN || fabsf(cimagf(fused.relaxation)) > 0)
        return false;
    const float omega = crealf(fused.relaxation);
    apply_through_even(context, out,
                       (Product){{0, ON_SITE},
                                 .first = in,
                                 .second = fused.other,
                                 .weights = {-omega, 1 - omega, omega}});
    return true;
}

static void apply(const void *context, Spinor *out, const Spinor *in) {
    for (Subset here = EVEN; here <= ODD; here++) {
        Field own = field_like(&in->parity[here]);
        coarse_multiply(context, &own, &in->parity[here]);
        apply_product(
            context, &out->parity[here],
            (Product){
                {0, ON_SITE}, &in->parity[other_parity(here)], .first = &own, .weights = {1, 1}});
        field_destroy(&own);
    }
}

static void apply_direction(const void *context, Field *out, const Field *in, int dir,
                            const Buffer *sites, int count) {
    (void)sites, (void)count;
    apply_product(context, out, (Product){{dir, dir + 1}, in, .weights = {1}});
}

LevelMatrix coarse_matrix(const Coarse *coarse) {
    return (LevelMatrix){
        .schur = {.context = coarse, .apply = apply_schur, .apply_fused = apply_schur_fused},
        .apply = apply,
        .apply_direction = apply_direction,
        .complete_even = complete_even};
}
