// Linear algebra on fields, column by column. All of it is collective. The fields of one call are
// distinct and have the same sites, columns and components.
#pragma once

#include <complex.h>

#include "field/field.h"

// The same value for every column.
PerColumn all_columns(double value);

void field_zero(Field *y);

// y = x, in y's precision.
void field_copy(Field *y, const Field *x);

// y = a x + b y. Precisions may differ. Where b is 0, y need not be initialised.
void field_axpby(Field *y, PerColumn a, const Field *x, PerColumn b);

// y += a x
void field_axpy(Field *y, double a, const Field *x);

// y = a y
void field_scale(Field *y, double a);

// dots[column] = x^+ y, for fields of one precision.
void field_dot(const Field *x, const Field *y, double complex *dots);

// Re x^+ y, over all columns together.
double field_real_dot(const Field *x, const Field *y);

// |x|^2 of each column, and of all columns together.
PerColumn field_norm2(const Field *x);
double field_total_norm2(const Field *x);

// Adds |x|^2 of each global time slice to slices[t]. For a field of one parity.
void field_add_slice_norms(const Field *x, PerColumn *slices);
