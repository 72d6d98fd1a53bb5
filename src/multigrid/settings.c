#include "multigrid/settings.h"

#include <sys/param.h>

#include "base/text.h"

enum {
    MAX_BLOCK = 16,
    USUAL_VECTORS = 24,
    LARGE_COARSE_BLOCK = 32, // from so many sites on, more vectors pay
    FEWEST_VECTORS = 8,
    FINE_ROWS = 6,       // of a site of the quark field, in one chirality
    LEAST_REDUCTION = 3, // of the unknowns, by a step that the program chooses
    // A further level has been seen to pay from so many coarse sites, in blocks of so many.
    SITES_FOR_ANOTHER_LEVEL = 512,
    BLOCK_FOR_ANOTHER_LEVEL = 8,
};

const Key MULTIGRID_KEYS[] = {
    {KEY(MultigridSettings, levels, KEY_INT), .min = 2, .max = 1 + MAX_COARSE_LEVELS,
     .optional = true, .help = "with the lattice itself; chosen if absent, as are the next two"},
    {KEY(MultigridSettings, blocks, KEY_INT),
     KEY_LIST(MultigridSettings, block_count, MAX_COARSE_LEVELS), .length = 4, .min = 1,
     .max = MAX_BLOCK, .optional = true, .help = "their extents, for each coarse level"},
    {KEY(MultigridSettings, vectors, KEY_INT),
     KEY_LIST(MultigridSettings, vector_count, MAX_COARSE_LEVELS), .min = 2, .max = MAX_VECTORS,
     .optional = true, .help = "an even number for each coarse level"},
    {KEY(MultigridSettings, smoothing, KEY_INT), .min = 1, .max = 100, .fallback = "8",
     .help = "steps of the smoother in a cycle"},
    {KEY(MultigridSettings, passes, KEY_INT), .max = 100, .fallback = "5",
     .help = "adaptive passes in the setup"},
    {KEY(MultigridSettings, coarse_tolerance, KEY_REAL), .min = 1e-4, .max = 0.9,
     .fallback = "0.15", .help = "the relative residual of coarse solves"},
    {KEY(MultigridSettings, twist_factor, KEY_REAL), .min = 1, .max = 1e3, .optional = true,
     .help = "multiplies the twisted mass on the coarsest level; chosen if absent"},
    {KEY(MultigridSettings, threshold, KEY_REAL), .max = 1e6, .optional = true,
     .help =
         "in hmc, the CG iterations for each digit above which it takes over; chosen if absent"},
    {0},
};

Lattice coarse_lattice(const Lattice *fine, const int block[4]) {
    Lattice coarse = *fine;
    for (int mu = 0; mu < 4; mu++) {
        coarse.size[mu] /= block[mu];
        coarse.local[mu] /= block[mu];
        coarse.origin[mu] /= block[mu];
        coarse.local_volume /= block[mu];
        coarse.volume /= block[mu];
    }
    return coarse;
}

// Coarse local extents must be even too.
static bool divides(int block, int extent) {
    return extent % (2 * block) == 0;
}

static int best_block(int step, int extent) {
    static const int PREFERRED[MAX_COARSE_LEVELS][8] = {
        {4, 3, 5, 6, 2, 7, 1}, {2, 3, 1}, {2, 3, 1}};
    const int *block = PREFERRED[step];
    while (!divides(*block, extent))
        block++;
    return *block;
}

static bool plan_blocks(int block[4], const MultigridSettings *settings, int step,
                        const Lattice *lattice, Error *error) {
    for (int mu = 0; mu < 4; mu++) {
        const int extent = lattice->local[mu];
        block[mu] =
            step < settings->block_count ? settings->blocks[step][mu] : best_block(step, extent);
        if (!divides(block[mu], extent))
            return FAIL(
                error, STATUS_INPUT,
                "on level %d, a rank's %d sites in %c do not make an even number of blocks of %d",
                step + 1, extent, "xyzt"[mu], block[mu]);
    }
    return step || !lattice->is_open || block[3] > 1 ||
           FAIL(error, STATUS_INPUT,
                "on an open lattice the first blocks need at least 2 sites in t, since no quarks "
                "live on the boundaries");
}

// A fine site has so many rows in each chirality.
static bool plan_step(Coarsening *coarsening, const MultigridSettings *settings, int step,
                      const Lattice *lattice, int rows, Error *error) {
    const int *block = coarsening->block, *local = lattice->local;
    if (!plan_blocks(coarsening->block, settings, step, lattice, error))
        return false;
    const int room = rows * block_volume(block);
    const bool is_given = step < settings->vector_count;
    const int wanted =
        step && block_volume(block) >= LARGE_COARSE_BLOCK ? MAX_VECTORS : USUAL_VECTORS;
    coarsening->vectors =
        is_given ? settings->vectors[step] : MIN(wanted, room / LEAST_REDUCTION / 2 * 2);
    if (is_given && (coarsening->vectors % 2 || 2 * coarsening->vectors > room))
        return FAIL(error, STATUS_INPUT, "on level %d, the vectors must be an even number up to %d",
                    step + 1, MIN(MAX_VECTORS, room / 4 * 2));
    return is_given || coarsening->vectors >= (step ? rows / 2 + 1 : FEWEST_VECTORS) ||
           FAIL(error, STATUS_INPUT,
                "level %d cannot be blocked: a rank's %dx%dx%dx%d sites make an even number of "
                "blocks in each direction only with %dx%dx%dx%d, which is too small",
                step + 1, local[0], local[1], local[2], local[3], block[0], block[1], block[2],
                block[3]);
}

// Adds the steps that the input asks for, and then those that pay.
static bool plan_steps(MultigridPlan *plan, const MultigridSettings *settings, int needed,
                       Lattice lattice, Error *error) {
    for (int step = 0; step < MAX_COARSE_LEVELS; plan->coarse_levels = ++step) {
        Coarsening *next = &plan->steps[step];
        const bool is_needed = step < needed;
        if (!is_needed && (settings->levels || lattice.volume < SITES_FOR_ANOTHER_LEVEL))
            break;
        if (!plan_step(next, settings, step, &lattice, step ? next[-1].vectors : FINE_ROWS, error))
            return !is_needed;
        if (!is_needed && block_volume(next->block) < BLOCK_FOR_ANOTHER_LEVEL)
            break;
        lattice = coarse_lattice(&lattice, next->block);
    }
    return true;
}

bool multigrid_plan(MultigridPlan *plan, const MultigridSettings *settings, const Lattice *lattice,
                    Error *error) {
    *plan = (MultigridPlan){.smoothing = settings->smoothing,
                            settings->passes,
                            settings->coarse_tolerance,
                            settings->twist_factor,
                            .width = 12};
    if (lattice_dimensions(lattice) < 4)
        return FAIL(error, STATUS_INPUT, "the multigrid needs four dimensions");
    const int listed = MAX(settings->block_count, settings->vector_count);
    if (settings->levels && listed >= settings->levels)
        return FAIL(error, STATUS_INPUT, "%s of blocks and vectors",
                    settings->levels == 2 ? "two levels have only one entry"
                                          : "three levels have only two entries");
    return plan_steps(plan, settings, MAX(1, MAX(listed, settings->levels - 1)), *lattice, error);
}

bool multigrid_check(const MultigridSettings *settings, bool is_needed, const Lattice *lattice,
                     const Input *input, Error *error) {
    const bool is_shaped = settings->levels || settings->block_count || settings->vector_count;
    MultigridPlan plan;
    Error cause;
    return !(is_needed || is_shaped) || multigrid_plan(&plan, settings, lattice, &cause) ||
           REFUSE(input, is_shaped ? "multigrid" : "solver.method", error, "%s%s", cause.text,
                  is_shaped ? "" : "; use another process grid, or \"auto\"");
}

bool multigrid_plan_shrink(MultigridPlan *plan, const MultigridSettings *settings) {
    if (settings->vector_count || plan->steps[0].vectors < 2 * FEWEST_VECTORS)
        return false;
    for (int step = 0; step < plan->coarse_levels; step++)
        plan->steps[step].vectors = MAX(2, plan->steps[step].vectors - FEWEST_VECTORS);
    return true;
}

char *multigrid_plan_text(const MultigridPlan *plan) {
    TextBuilder text;
    text_begin(&text);
    for (int step = 0; step < plan->coarse_levels; step++) {
        const int *block = plan->steps[step].block;
        fprintf(text.stream, "%s%dx%dx%dx%d blocks of %d vectors", step ? ", then " : "", block[0],
                block[1], block[2], block[3], plan->steps[step].vectors);
    }
    return text_end(&text);
}
