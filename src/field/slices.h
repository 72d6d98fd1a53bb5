// Streaming a 64-bit field off the device or onto it, a time slice at a time. The device puts the
// sites in file order and checksums them, so that the host only has to write.
#pragma once

#include <complex.h>

#include "field/field.h"

// Some columns of a field on all sites. `even` and `odd` are one field if that spans both parities.
typedef struct {
    const Field *even, *odd;
    int first, count;
} Columns;

typedef struct {
    const double complex *values; // [site, x fastest][column][component]
    const uint32_t *crcs;         // the CRC-32 of each site's values as big-endian doubles
} Slice;

// Collective. The sites at the local time t, valid until the device's staging memory is next used.
Slice columns_download(Columns columns, int t);

// Collective. The reverse, for all columns and times of a field on both parities.
void field_upload_slices(Field *field, const double complex *host);
