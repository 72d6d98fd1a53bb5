#include "comm/grid.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum { SUGGESTIONS = 4 };

typedef struct {
    int shape[4];
    double surface; // ghost sites per owned site
} Candidate;

typedef struct {
    Candidate *items;
    int count;
} Candidates;

bool grid_exists(const int size[4], int ranks) {
    int64_t smallest_blocks = 1;
    for (int mu = 0; mu < 4; mu++)
        smallest_blocks *= (size[mu] + 1) / 2;
    return smallest_blocks % ranks == 0;
}

static void collect(Candidates *found, Division division, Candidate partial, int mu, int ranks) {
    const int *size = division.size;
    if (mu == 4) {
        if (ranks == 1) {
            found->items = reallocate(found->items, (size_t)found->count + 1, sizeof partial);
            found->items[found->count++] = partial;
        }
        return;
    }
    for (int n = 1; n <= ranks && n <= (size[mu] + 1) / 2; n++) {
        if (ranks % n ||
            (size[mu] > 1 && (size[mu] % (2 * n) || size[mu] / n < division.least_extent)))
            continue;
        Candidate next = partial;
        next.shape[mu] = n;
        next.surface += n > 1 ? 2.0 * n / size[mu] : 0;
        collect(found, division, next, mu + 1, ranks / n);
    }
}

// Least surface first. Ties go to the slower directions, whose faces are contiguous.
static int by_merit(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    if (a->surface < b->surface * (1 - 1e-12) || b->surface < a->surface * (1 - 1e-12))
        return a->surface < b->surface ? -1 : 1;
    for (int mu = 0; mu < 4; mu++)
        if (a->shape[mu] != b->shape[mu])
            return a->shape[mu] - b->shape[mu];
    return 0;
}

static Candidates find_shapes(Division division, int ranks) {
    Candidates found = {allocate(1, sizeof(Candidate)), 0};
    if (grid_exists(division.size, ranks))
        collect(&found, division, (Candidate){0}, 0, ranks);
    qsort(found.items, (size_t)found.count, sizeof *found.items, by_merit);
    return found;
}

static void print_shapes(FILE *stream, Candidates found, const int size[4]) {
    for (int i = 0; i < found.count && i < SUGGESTIONS; i++)
        fprintf(stream, "%s[%s]", i ? " or " : "",
                text_directions(found.items[i].shape, size, ", ").text);
}

// One rank always works.
static bool refuse(Division division, int ranks, bool shape_was_given, Error *error) {
    int workable = ranks;
    Candidates found = find_shapes(division, workable);
    while (found.count == 0 && workable > 1) {
        free(found.items);
        found = find_shapes(division, --workable);
    }
    const int *size = division.size;
    TextBuilder builder;
    text_begin(&builder);
    if (division.least_extent > 2)
        fprintf(builder.stream, " of at least %d, which the paths span", division.least_extent);
    fprintf(builder.stream, "; on %d ranks, use the grid ", workable);
    print_shapes(builder.stream, found, size);
    char *advice = text_end(&builder);
    error_set(error, STATUS_INPUT, "%s %s into %d parts with even extents%s",
              shape_was_given ? "this grid does not divide" : "no grid divides",
              text_directions(size, size, "x").text, ranks, advice);
    free(advice);
    free(found.items);
    return false;
}

bool grid_plan(Grid *grid, Division division, const int wanted[4], int ranks, int rank,
               Error *error) {
    for (int mu = 0; mu < 4; mu++)
        if (division.size[mu] > 1 && division.size[mu] < division.least_extent)
            return FAIL(error, STATUS_INPUT,
                        "the paths of the action or of a measurement span %d sites, but the extent "
                        "in %c is only %d",
                        division.least_extent, "xyzt"[mu], division.size[mu]);
    Candidates found = find_shapes(division, ranks);
    int chosen = 0;
    while (wanted[0] && chosen < found.count &&
           memcmp(found.items[chosen].shape, wanted, sizeof grid->shape) != 0)
        chosen++;
    const bool ok = chosen < found.count;
    for (int mu = 0; ok && mu < 4; mu++) {
        grid->shape[mu] = found.items[chosen].shape[mu];
        grid->position[mu] = rank % grid->shape[mu];
        rank /= grid->shape[mu];
    }
    free(found.items);
    return ok || refuse(division, ranks, wanted[0], error);
}

int grid_neighbour(const Grid *grid, const int offset[4]) {
    int rank = 0;
    for (int mu = 3; mu >= 0; mu--) {
        const int n = grid->shape[mu];
        rank = rank * n + (grid->position[mu] + offset[mu] + n) % n;
    }
    return rank;
}
