#include "gauge/orbits.h"

#include <stdlib.h>

#include "base/memory.h"

static void make_room(PathTable *table, int more) {
    table->paths = reallocate(table->paths, (size_t)table->count + more + 1, sizeof *table->paths);
}

static PathTable images_of(PathList list, int axes, int distance) {
    PathTable table = {.directions = 1, .reach = paths_reach(list)};
    for (int i = 0; i < list.count; i++) {
        Path images[MAX_IMAGES];
        const Path path = path_at(list, i);
        const int count = path_distance(path) == distance ? path_images(path, axes, images) : 0;
        make_room(&table, count);
        for (int k = 0; k < count; k++)
            table.paths[table.count++] = (WeightedPath){images[k], list.entries[i].coefficient};
    }
    return table;
}

static PathTable in_all_directions(PathTable along_x, int directions) {
    PathTable table = along_x;
    table.directions = directions;
    make_room(&table, (directions - 1) * table.count);
    for (int i = table.count; i < directions * table.count; i++) {
        table.paths[i] = table.paths[i % table.count];
        table.paths[i].path = path_turned_to(table.paths[i].path, i / table.count);
    }
    return table;
}

PathTable orbits_of_loops(PathList closed) {
    return images_of(closed, 4, 0);
}

// One for each time that the loop passes along x, either way.
static void add_staples(PathTable *table, WeightedPath loop) {
    const int length = path_length(loop.path);
    make_room(table, length);
    for (int i = 0; i < length; i++, loop.path = path_rotated(loop.path)) {
        const Path rest = loop.path >> STEP_BITS;
        if (path_direction(loop.path) == 0)
            table->paths[table->count++] =
                (WeightedPath){path_sign(loop.path) < 0 ? rest : path_reversed(rest), loop.weight};
    }
}

PathTable orbits_of_staples(PathList closed) {
    const PathTable loops = orbits_of_loops(closed);
    PathTable staples = {.reach = loops.reach};
    for (int i = 0; i < loops.count; i++)
        add_staples(&staples, loops.paths[i]);
    free(loops.paths);
    return in_all_directions(staples, 4);
}

PathTable orbits_of_links(PathList open, int axes, int distance) {
    return in_all_directions(images_of(open, axes, distance), axes);
}
