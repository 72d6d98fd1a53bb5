// The geometry of one path of links. Nothing here needs a device.
#pragma once

#include "gauge/path_table.h"

// From steps as users write them: 1 to 4 for x to t, and negative for backwards.
Path path_from_steps(const int *steps, int count);

int path_length(Path path);

// From its end back to its start.
Path path_reversed(Path path);

// A closed path, begun one step later.
Path path_rotated(Path path);

// Moves x along the first step.
static inline void path_advance(int x[4], Path path) {
    x[path_direction(path)] += path_sign(path);
}

// From its start to its end.
void path_displacement(Path path, int displacement[4]);

// How far some paths extend along an axis, and along how many axes.
typedef struct {
    int depth, axes;
} Reach;

// Widens `reach` to cover a path.
void path_widen_reach(Path path, Reach *reach);

enum { MAX_IMAGES = 384 };

// The distinct images of a path under the rotations and reflections of the first 3 or 4 `axes`, in
// rising order. Returns their number. Those of a closed path differ by more than where they begin
// and which way they run. Those of an open one, which must end on an axis, all end along +x, and
// include those of its reverse.
int path_images(Path path, int axes, Path images[MAX_IMAGES]);

// With the axis x and the axis mu exchanged.
Path path_turned_to(Path path, int mu);
