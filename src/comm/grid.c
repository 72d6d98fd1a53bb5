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
    return (int64_t)size[0] * size[1] * size[2] * size[3] / 16 % ranks == 0;
}

static void collect(Candidates *found, const int size[4], Candidate partial, int mu, int ranks) {
    if (mu == 4) {
        if (ranks == 1) {
            found->items = reallocate(found->items, (size_t)found->count + 1, sizeof partial);
            found->items[found->count++] = partial;
        }
        return;
    }
    for (int n = 1; n <= ranks && 2 * n <= size[mu]; n++) {
        if (ranks % n || size[mu] % (2 * n))
            continue;
        Candidate next = partial;
        next.shape[mu] = n;
        next.surface += n > 1 ? 2.0 * n / size[mu] : 0;
        collect(found, size, next, mu + 1, ranks / n);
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

static Candidates find_shapes(const int size[4], int ranks) {
    Candidates found = {allocate(1, sizeof(Candidate)), 0};
    collect(&found, size, (Candidate){0}, 0, ranks);
    qsort(found.items, (size_t)found.count, sizeof *found.items, by_merit);
    return found;
}

static void print_shapes(FILE *stream, Candidates found) {
    for (int i = 0; i < found.count && i < SUGGESTIONS; i++) {
        const int *shape = found.items[i].shape;
        fprintf(stream, "%s[%d, %d, %d, %d]", i ? " or " : "", shape[0], shape[1], shape[2],
                shape[3]);
    }
}

static bool refuse(const int size[4], int ranks, bool shape_was_given, Error *error) {
    int workable = ranks;
    while (!grid_exists(size, workable))
        workable--;
    const Candidates found = find_shapes(size, workable);
    TextBuilder builder;
    text_begin(&builder);
    print_shapes(builder.stream, found);
    char *shapes = text_end(&builder);
    error_set(error, STATUS_INPUT,
              "%s %dx%dx%dx%d into %d parts with even extents; on %d ranks, use the grid %s",
              shape_was_given ? "this grid does not divide" : "no grid divides", size[0], size[1],
              size[2], size[3], ranks, workable, shapes);
    free(shapes);
    free(found.items);
    return false;
}

bool grid_plan(Grid *grid, const int size[4], const int wanted[4], int ranks, int rank,
               Error *error) {
    Candidates found = find_shapes(size, ranks);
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
    return ok || refuse(size, ranks, wanted[0], error);
}

int grid_neighbour(const Grid *grid, const int offset[4]) {
    int rank = 0;
    for (int mu = 3; mu >= 0; mu--) {
        const int n = grid->shape[mu];
        rank = rank * n + (grid->position[mu] + offset[mu] + n) % n;
    }
    return rank;
}
