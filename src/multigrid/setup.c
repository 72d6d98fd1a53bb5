// The vectors of a level start as noise, from which the smoother removes what it can. Each adaptive
// pass then applies the cycle that they make to them, which is a step of inverse iteration.
#include <math.h>
#include <sys/param.h>

#include "field/columns.h"
#include "multigrid/level.h"

enum { POWER_STEPS = 8 };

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
    transfer_restrict(&level->finer->transfer, &noise, &fine, false);
    field_destroy(&fine);
    field_destroy(&noise.parity[EVEN]);
    return noise.parity[ODD];
}

// The smoother's step follows from the largest eigenvalues of M.
static void find_relaxation(GridLevel *level, RandomStream stream) {
    Field x = create_noise(level, stream, 0), image = field_like(&x);
    for (int i = 0; i < POWER_STEPS; i++) {
        field_swap(&x, i ? &image : &x);
        operator_apply(&level->matrix.schur, &image, &x, PLAIN);
    }
    level->relaxation = sqrt(field_total_norm2(&x) / field_total_norm2(&image));
    field_destroy(&image);
    field_destroy(&x);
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
    for (int i = 0; i < vector_count(level); i++) {
        Field *vector = &level->vectors[i];
        double norm2 = field_total_norm2(vector);
        if (i > 0 && knob("global", 1)) {
            PerBasis weights = {0};
            basis_overlaps(vector, level->vectors, i, &weights);
            norm2 = basis_combine(vector, all_columns(-1), level->vectors, i, &weights).of[0];
        }
        field_scale(vector, 1 / sqrt(norm2));
    }
}

static void build_coarser(GridLevel *level, double twist) {
    GridLevel *coarser = level->coarser;
    coarse_build(&coarser->coarse, &level->transfer, &level->matrix, coarser->coarser ? 0 : twist,
                 level->plan->width);
    level->flips = false;
}

void level_rebuild(GridLevel *level, double twist) {
    for (; level->coarser; level = level->coarser)
        build_coarser(level, twist);
}

// The next level's own vectors no longer mean anything after this.
static void adopt_vectors(GridLevel *level, double twist) {
    orthonormalise(level);
    for (int first = 0; first < vector_count(level); first += level->plan->width) {
        const Field odd = create_batch(level, first);
        Spinor whole = {{field_on_other_parity(&odd), odd}};
        level->matrix.complete_even(level->matrix.schur.context, &whole.parity[EVEN], &odd);
        transfer_set_vectors(&level->transfer, first, &whole);
        spinor_destroy(&whole);
    }
    transfer_orthonormalise(&level->transfer);
    build_coarser(level, twist);
    level->is_ready = true;
    level->coarser->is_ready = false;
}

static void iterate_inversely(GridLevel *level) {
    const Preconditioner cycle = level_cycle(level);
    for (int first = 0; first < vector_count(level); first += level->plan->width) {
        Field batch = create_batch(level, first), image = field_in_precision(&batch, level->bits);
        for (int i = (int)knob("cycles", 1); i > 0; i--) {
            cycle.apply(cycle.context, &image, &batch);
            if (i > 1)
                field_copy(&batch, &image);
        }
        take_batch(level, first, &image);
        field_destroy(&image);
        field_destroy(&batch);
    }
}

bool level_improve(GridLevel *level, int passes, RandomStream stream, double twist, Error *error) {
    for (int pass = 0; pass < passes; pass++) {
        if (!pause_allows_more(level->space.domain->pause, error))
            return false;
        iterate_inversely(level);
        adopt_vectors(level, twist);
    }
    return !level->coarser->coarser || level_set_up(level->coarser, stream, twist, error);
}

bool level_set_up(GridLevel *level, RandomStream stream, double twist, Error *error) {
    find_relaxation(level, stream);
    for (int first = 0; first < vector_count(level); first += level->plan->width) {
        Field noise = create_noise(level, stream, first),
              x = field_in_precision(&noise, level->bits);
        field_copy(&x, &noise);
        level_relax(level, &x, NULL, (int)knob("first", 24));
        take_batch(level, first, &x);
        field_destroy(&x);
        field_destroy(&noise);
    }
    adopt_vectors(level, twist);
    return level_improve(
        level, (int)(level->finer ? knob("passes1", 3) : knob("passes", level->plan->passes)),
        stream, twist, error);
}
