// The vectors of a level start as noise, from which the smoother removes what it can. Each adaptive
// pass then applies the cycle that they make to them, which is a step of inverse iteration.
#include <math.h>
#include <sys/param.h>

#include "field/columns.h"
#include "multigrid/dense.h"
#include "multigrid/level.h"

// Of the smoother, on noise and on vectors that are already smooth.
enum { FIRST_STEPS = 24, FOLLOWING_STEPS = 16 };

static int vector_count(const GridLevel *level) {
    return level->coarser->space.cells;
}

// On the odd sites. Coarse levels take it from the finest.
static Field create_noise(const GridLevel *level, RandomStream stream, int index) {
    const int width = level->plan->width;
    if (!level->finer) {
        Field noise = space_field(level->space, ODD, 32, width);
        field_gaussian(&noise, stream_for(stream, RANDOM_MULTIGRID, index), 1);
        return noise;
    }
    Field fine = create_noise(level->finer, stream, index + MAX_VECTORS);
    Spinor noise = space_spinor(level->space, width);
    transfer_restrict(&level->finer->transfer, &noise, &fine, UNSCALED);
    field_destroy(&fine);
    field_destroy(&noise.parity[EVEN]);
    return noise.parity[ODD];
}

static void fit_smoother(GridLevel *level, RandomStream stream) {
    Field noise = create_noise(level, stream, 0);
    level->smoother = smoother_fit(&level->matrix.schur, &noise, level->bits, level->finer);
    field_destroy(&noise);
}

void level_retune(GridLevel *level, RandomStream stream) {
    for (; level->coarser; level = level->coarser)
        fit_smoother(level, stream);
}

// The vectors from `first` on as the columns of one field, and back.
static Field create_batch(const GridLevel *level, int first) {
    Field batch = space_field(level->space, ODD, 32, level->plan->width);
    field_zero(&batch);
    for (int i = first; i < MIN(first + level->plan->width, vector_count(level)); i++)
        field_copy_column(&batch, i - first, &level->vectors[i], 0);
    return batch;
}

static void take_batch(GridLevel *level, int first, const Field *narrow) {
    Field batch = field_in_precision(narrow, 32);
    field_copy(&batch, narrow);
    for (int i = first; i < MIN(first + level->plan->width, vector_count(level)); i++)
        field_copy_column(&level->vectors[i], 0, &batch, i - first);
    field_destroy(&batch);
}

// Over the whole lattice. Without it, all would turn towards the few lowest modes.
static void orthonormalise(GridLevel *level) {
    Field rest = field_like(level->vectors);
    for (int i = 0; i < vector_count(level); i++) {
        Field *vector = &level->vectors[i];
        PerBasis weights = {0};
        PerColumn norm2;
        basis_overlaps(vector, level->vectors, i, &weights);
        basis_combine(&rest, (Combination){all_columns(-1), vector, level->vectors, i, &weights},
                      &norm2);
        field_axpby(vector, all_columns(-1 / sqrt(norm2.of[0])), &rest, all_columns(0));
    }
    field_destroy(&rest);
}

static void shift_coarser(GridLevel *level, MassShift shift) {
    GridLevel *coarser = level_solving(level->coarser);
    coarse_invert_sites(&coarser->coarse, shift.mass,
                        coarser->coarser ? shift.twist : shift.coarsest_twist);
    if (coarser->inverse)
        dense_invert(coarser->inverse, &coarser->coarse);
}

static void build_coarser(GridLevel *level, MassShift shift) {
    GridLevel *coarser = level->coarser;
    coarse_build(&coarser->coarse, &level->transfer, &level->matrix, level->plan->width);
    if (coarser->whole)
        agglomerate_matrices(&coarser->agglomerate, &coarser->whole->coarse, &coarser->coarse);
    shift_coarser(level, shift);
}

void level_shift(GridLevel *level, MassShift shift) {
    for (; level->coarser; level = level->coarser)
        shift_coarser(level, shift);
}

void level_rebuild(GridLevel *level, MassShift shift) {
    for (; level->coarser; level = level->coarser)
        build_coarser(level, shift);
}

// The next level is not ready again until it has adopted its own.
static void adopt_vectors(GridLevel *level, MassShift shift) {
    orthonormalise(level);
    for (int first = 0; first < vector_count(level); first += level->plan->width) {
        const Field odd = create_batch(level, first);
        Spinor whole = {{field_on_other_parity(&odd), odd}};
        level->matrix.complete_even(level->matrix.schur.context, &whole.parity[EVEN], &odd);
        transfer_set_vectors(&level->transfer, first, &whole);
        spinor_destroy(&whole);
    }
    transfer_orthonormalise(&level->transfer);
    build_coarser(level, shift);
    level->is_ready = true;
    level->coarser->is_ready = false;
}

// These two take over the batch. The first gives it the smoother's precision.
static Field narrowed(const GridLevel *level, Field batch) {
    Field narrow = field_in_precision(&batch, level->bits);
    field_copy(&narrow, &batch);
    field_destroy(&batch);
    return narrow;
}

static void take_smoothed(GridLevel *level, int first, Field batch, int steps) {
    Field x = narrowed(level, batch);
    smoother_filter(level->smoother, &level->matrix.schur, &x, steps);
    take_batch(level, first, &x);
    field_destroy(&x);
}

// The coarser vectors stay of use, since the prolongator changes smoothly with its own.
void level_follow(GridLevel *level, MassShift shift) {
    for (; level->coarser; level = level->coarser) {
        for (int first = 0; first < vector_count(level); first += level->plan->width)
            take_smoothed(level, first, create_batch(level, first), FOLLOWING_STEPS);
        adopt_vectors(level, shift);
    }
}

static void iterate_inversely(GridLevel *level) {
    const Preconditioner cycle = level_cycle(level);
    for (int first = 0; first < vector_count(level); first += level->plan->width) {
        Field batch = narrowed(level, create_batch(level, first)), image = field_like(&batch);
        cycle.apply(cycle.context, &image, &batch);
        if (level->finer) // whose cycle smooths too little
            smoother_filter(level->smoother, &level->matrix.schur, &image, FOLLOWING_STEPS);
        take_batch(level, first, &image);
        field_destroy(&image);
        field_destroy(&batch);
    }
}

bool level_improve(GridLevel *level, int passes, RandomStream stream, MassShift shift,
                   Error *error) {
    for (int pass = 0; pass < passes; pass++) {
        if (!pause_allows_more(level->space.domain->pause, error))
            return false;
        iterate_inversely(level);
        adopt_vectors(level, shift);
    }
    return !level->coarser->coarser || level_set_up(level->coarser, stream, shift, error);
}

bool level_set_up(GridLevel *level, RandomStream stream, MassShift shift, Error *error) {
    fit_smoother(level, stream);
    for (int first = 0; first < vector_count(level); first += level->plan->width)
        take_smoothed(level, first, create_noise(level, stream, first), FIRST_STEPS);
    adopt_vectors(level, shift);
    return level_improve(level, level->plan->passes, stream, shift, error);
}
