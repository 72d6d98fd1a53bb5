// The columns of a coarse operator are its images of the unit vectors. A hop between two blocks is
// the fine hop in that direction, on the sites of one face.
#include "multigrid/coarse.h"

#define FILE_NAME "multigrid/galerkin.cl"

typedef struct {
    const Transfer *transfer;
    const LevelMatrix *fine;
    Buffer *const *matrices;
    Spinor coarse, basis, image; // the last two are fine
} Builder;

static void prolong_units(Builder *builder, int first) {
    const Space space = builder->transfer->coarse;
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        Field *units = &builder->coarse.parity[parity];
        const Kernel kernel =
            coarse_kernel(space, units->layout.columns, FILE_NAME, "unit_columns");
        LAUNCH(space.domain->device, kernel, field_range(units), ARG_FIELD(units), ARG_INT(first),
               ARG_INT(units->sites / space.cells));
    }
    for (Subset parity = EVEN; parity <= ODD; parity++)
        transfer_prolong(builder->transfer, &builder->basis.parity[parity], &builder->coarse,
                         UNSCALED);
}

static void find_image(Builder *builder, int dir) {
    const LevelMatrix *fine = builder->fine;
    const Blocks *blocks = &builder->transfer->blocks;
    if (dir == ON_SITE)
        fine->apply(fine->schur.context, &builder->image, &builder->basis);
    for (Subset here = EVEN; dir < ON_SITE && here <= ODD; here++) {
        const Members *face = &blocks->members[here][dir];
        fine->apply_direction(fine->schur.context, &builder->image.parity[here],
                              &builder->basis.parity[other_parity(here)], dir, face->sites,
                              blocks->count * face->count);
    }
    transfer_restrict_face(builder->transfer, &builder->coarse, &builder->image, dir);
}

static void store_image(const Builder *builder, int dir, int first) {
    const Space space = builder->transfer->coarse;
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        const Field *image = &builder->coarse.parity[parity];
        const Kernel kernel =
            coarse_kernel(space, image->layout.columns, FILE_NAME, "store_columns");
        LAUNCH(space.domain->device, kernel, field_range(image),
               ARG_BUFFER(builder->matrices[parity]), ARG_FIELD(image), ARG_INT(dir),
               ARG_INT(first), ARG_INT(image->sites / space.cells));
    }
}

void coarse_build(Coarse *coarse, const Transfer *transfer, const LevelMatrix *fine, int width) {
    Builder builder = {transfer,
                       fine,
                       coarse->matrices,
                       space_spinor(coarse->space, width),
                       space_spinor(transfer->fine, width),
                       space_spinor(transfer->fine, width)};
    for (int first = 0; first < 2 * coarse->space.cells; first += width) {
        prolong_units(&builder, first);
        for (int dir = 0; dir < STENCIL_POINTS; dir++) {
            find_image(&builder, dir);
            store_image(&builder, dir, first);
        }
    }
    spinor_destroy(&builder.coarse);
    spinor_destroy(&builder.basis);
    spinor_destroy(&builder.image);
}

void coarse_invert_sites(Coarse *coarse, double mass, double twist) {
    const Space space = coarse->space;
    const Kernel kernel = coarse_kernel(space, 1, FILE_NAME, "invert_sites");
    const Range range = {{DENSE_ITEMS * space_sites(space), 1}, {DENSE_ITEMS, 1}};
    const float shift[] = {(float)mass, (float)twist};
    for (Subset parity = EVEN; parity <= ODD; parity++)
        LAUNCH(space.domain->device, kernel, range, ARG_BUFFER(coarse->inverses[parity]),
               ARG_BUFFER(coarse->matrices[parity]), ARG_VALUE(shift));
}
