#include "multigrid/coarse.h"

#include <stdlib.h>

#include "base/memory.h"
#include "field/halo.h"

static const Halo *halo_for(Space space, Subset parity) {
    return halo_of(space.domain, (Stencil){.depth = 1, .crossings = 1, parity});
}

// A ghost has the complement of its slot.
static int neighbour_of(const Lattice *lattice, const Ghosts *ghosts, const int x[4], int way) {
    int y[4] = {x[0], x[1], x[2], x[3]};
    if (way < OWN_WAY) {
        const int mu = way / 2, step = way % 2 ? -1 : 1, extent = lattice->local[mu];
        y[mu] = (x[mu] + step + extent) % extent;
        if (lattice->split[mu] && y[mu] != x[mu] + step)
            return ~ghosts_face_slot(lattice, ghosts, y, mu, step);
    }
    return lattice_lexicographic(lattice, y) / 2;
}

static Buffer *list_neighbours(Space space, Subset parity) {
    const Lattice *lattice = &space.domain->lattice;
    const Ghosts *ghosts = &halo_for(space, other_parity(parity))->ghosts;
    const int entries = WAYS * lattice_sites(lattice, parity);
    Buffer *buffer = buffer_acquire(space.domain->device, entries * sizeof(int));
    if (device_is_rehearsing(space.domain->device))
        return buffer;
    int *table = allocate((size_t)entries, sizeof *table), x[4];
    for (int i = 0; i < entries; i++) {
        lattice_coordinates(lattice, parity, i / WAYS, x);
        table[i] = neighbour_of(lattice, ghosts, x, i % WAYS);
    }
    buffer_write(buffer, 0, entries * sizeof *table, table);
    free(table);
    return buffer;
}

Coarse coarse_create(Space space) {
    Coarse coarse = {space};
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        coarse.matrices[parity] =
            buffer_acquire(space.domain->device, 2 * sizeof(uint16_t) * coarse_entries(space));
        coarse.neighbours[parity] = list_neighbours(space, parity);
    }
    return coarse;
}

void coarse_destroy(Coarse *coarse) {
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        buffer_release(coarse->matrices[parity]);
        buffer_release(coarse->neighbours[parity]);
    }
}

static Field exchange(Space space, const Field *in) {
    const Halo *halo = halo_for(space, in->subset);
    const Layout by_sites = {32, in->layout.columns * space.cells, space.components};
    Field ghosts = halo_field(halo, by_sites), packed = halo_field(halo, by_sites);
    if (ghosts.sites) {
        const Kernel kernel = coarse_kernel(space, in, "multigrid/coarse.cl", "pack_cells");
        const Range range = {{ghosts.sites * space.cells, in->layout.columns}, {GROUP, 1}};
        LAUNCH(space.domain->device, kernel, range, ARG_FIELD(&packed), ARG_FIELD(in),
               ARG_BUFFER(halo->sources), ARG_INT(ghosts.sites));
        device_fork(space.domain->device);
        halo_swap(halo, &ghosts, &packed);
    }
    field_destroy(&packed);
    return ghosts;
}

// weights[0] (the matrices of some ways) in + weights[1] first + weights[2] second
typedef struct {
    int ways[2]; // the first, and the one after the last
    const Field *in, *first, *second;
    float weights[4];
} Product;

static void apply_product(const Coarse *coarse, Field *out, Product product) {
    const Space space = coarse->space;
    Field ghosts = product.ways[0] == OWN_WAY ? (Field){0} : exchange(space, product.in);
    const Kernel kernel = coarse_kernel(space, out, "multigrid/coarse.cl", "coarse_hop");
    const Range range = {{SLICES * out->sites, 1}, {SLICES * space.cells, 1}};
    LAUNCH(space.domain->device, kernel, range, ARG_FIELD(out), ARG_FIELD(product.in),
           ARG_FIELD(&ghosts), ARG_BUFFER(coarse->matrices[out->subset]),
           ARG_BUFFER(coarse->neighbours[out->subset]), ARG_VALUE(product.ways),
           ARG_BUFFER(product.first ? product.first->buffer : NULL),
           ARG_BUFFER(product.second ? product.second->buffer : NULL), ARG_VALUE(product.weights));
    field_destroy(&ghosts);
}

void coarse_divide(const Coarse *coarse, Field *out, const Field *in) {
    apply_product(coarse, out, (Product){{OWN_WAY, WAYS}, in, .weights = {1}});
}

void coarse_subtract_hop(const Coarse *coarse, Field *out, const Field *source, const Field *in) {
    apply_product(coarse, out, (Product){{0, OWN_WAY}, in, source, .weights = {-1, 1}});
}

static void complete_even(const void *context, Field *even, const Field *odd) {
    coarse_subtract_hop(context, even, NULL, odd);
}

static void apply_schur(const void *context, Field *out, const Field *in, Adjoint adjoint,
                        Finish finish) {
    (void)adjoint;
    Field even = field_on_other_parity(in);
    complete_even(context, &even, in);
    const float omega = crealf(finish.relaxation);
    const Product plain = {{0, OWN_WAY}, &even, in, .weights = {1, 1}};
    const Product relaxed = {{0, OWN_WAY}, &even, in, finish.other, {-omega, 1 - omega, omega}};
    apply_product(context, out, finish.kind == FINISH_RELAX ? relaxed : plain);
    field_destroy(&even);
}

static void apply(const void *context, Spinor *out, const Spinor *in) {
    for (Subset here = EVEN; here <= ODD; here++)
        apply_product(context, &out->parity[here],
                      (Product){{0, OWN_WAY},
                                &in->parity[other_parity(here)],
                                &in->parity[here],
                                .weights = {1, 1}});
}

static void apply_way(const void *context, Field *out, const Field *in, int way,
                      const Buffer *sites, int count) {
    (void)sites, (void)count;
    apply_product(context, out, (Product){{way, way + 1}, in, .weights = {1}});
}

LevelMatrix coarse_matrix(const Coarse *coarse) {
    return (LevelMatrix){{coarse, apply_schur}, apply, apply_way, complete_even};
}
