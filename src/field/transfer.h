// Moving 64-bit fields between the device and host arrays in file order. None of it is collective.
//
// A host array is [local site, x fastest][column][component] and spans both parities; a field of
// one parity reads or fills only its own sites.
#pragma once

#include <complex.h>

#include "field/field.h"

void field_upload(Field *field, const double complex *host);
void field_download(const Field *field, double complex *host);

// Sets one number, given its global coordinates. Does nothing if the field lacks that site.
void field_set(Field *field, const int position[4], int column, int component,
               double complex value);
