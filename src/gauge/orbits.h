// From a list of paths to the table of their images that kernels/gauge/path_sum.cl walks.
#pragma once

#include "gauge/path_list.h"

// The caller frees `paths`.
typedef struct {
    WeightedPath *paths; // [direction][count]
    int directions, count;
    Reach reach;
} PathTable;

// Every loop of a site once, as a single direction.
PathTable orbits_of_loops(PathList closed);

// For each direction, what is left of each loop without one of its links. Such a staple runs from
// the start of that link to its end.
PathTable orbits_of_staples(PathList closed);

// For each of 3 or 4 `axes`, the images of those paths that end so many sites along it.
PathTable orbits_of_links(PathList open, int axes, int distance);
