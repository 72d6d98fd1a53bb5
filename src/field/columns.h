// Moving and clearing parts of fields in 64 or 32 bit. All calls are collective.
#pragma once

#include "field/field.h"

// Copies all columns of x to those of y from `first` on.
void field_place_columns(Field *y, int first, const Field *x);

void field_copy_column(Field *y, int to, const Field *x, int from);

// For a field of one parity. Keeps column c at the global time t only if kept[t] has bit c.
void field_keep_slices(Field *y, const uint32_t *kept);

// Clears each column c unless `kept` has bit c.
void field_keep_columns(Field *y, uint32_t kept);

// For a field on the links, in 64 bit. Multiplies those that start at the global time t.
void field_scale_links(Field *y, int t, double spatial, double temporal);

// For a field of one parity. On an open lattice, clears the two slices on which no quarks live.
void field_clear_boundaries(Field *y);
