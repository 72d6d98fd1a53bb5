// Moving and clearing parts of 64-bit fields. Both calls are collective.
#pragma once

#include "field/field.h"

// Copies all columns of x to those of y from `first` on.
void field_place_columns(Field *y, int first, const Field *x);

// For a field of one parity. Keeps column c at the global time t only if kept[t] has bit c.
void field_keep_slices(Field *y, const uint32_t *kept);
