// One SU(3) link on the host.
#pragma once

#include <complex.h>

enum { LINK_COLOURS = 3 };

typedef struct {
    double complex at[LINK_COLOURS][LINK_COLOURS]; // [row][column]
} Link;

Link link_product(const Link *a, const Link *b);
double complex link_trace(const Link *u);

// Re tr(a b^+)
double link_overlap(const Link *a, const Link *b);

// Sets the last row to the conjugate cross product of the first two.
void link_complete(Link *u);

// The larger of |U U^+ - 1| and |det U - 1|; infinite if an entry is not finite.
double link_distance_from_group(const Link *u);

// By Gram-Schmidt on the rows, as the device does it.
void link_project(Link *u);
