// Complex numbers on lattice sites, in device memory. kernels/common/access.cl has the layout.
#pragma once

#include "common/storage.h"
#include "field/domain.h"

typedef struct {
    int bits;       // 64, 32 or 16
    int columns;    // right-hand sides, or the directions of a link field
    int components; // complex numbers in each site and column
    bool bounded;   // all numbers are between -1 and 1, which saves room below 64 bit
} Layout;

typedef struct {
    Domain *domain;
    Subset subset;
    Layout layout;
    int sites;
    Buffer *buffer;
    int fifth; // the extent of a fifth dimension, whose sites count among `sites`; else 0
} Field;

// Fields come from the device's pool with undefined content, and are cheap to make as work space.
Field field_create(Domain *domain, Subset subset, Layout layout);
Field field_with_sites(Domain *domain, Subset subset, Layout layout,
                       int sites); // not the lattice's
Field field_like(const Field *model);
Field field_in_precision(const Field *model, int bits);
Field field_on_other_parity(const Field *model);

// A field of one column in five dimensions, on which linear algebra and solvers work as on any
// other. Its sites fill whole tiles, and those that the lattice lacks must be kept at zero.
Field field_with_fifth(const Field *model, int extent);

// The same memory, with a column for each place in the fifth dimension. Any other field stays as it
// is. Before a kernel writes to it, the second clears the sites that it would leave undefined.
Field field_unfolded(const Field *field);
Field field_unfolded_output(Field *field);

// Accepts a zeroed Field.
void field_destroy(Field *field);

static inline void field_swap(Field *a, Field *b) {
    const Field first = *a;
    *a = *b;
    *b = first;
}

// Bytes that `sites` sites take, in whole tiles.
size_t layout_bytes(Layout layout, int sites);

// A kernel of a file that includes kernels/field/site.cl, compiled for this layout.
Kernel layout_kernel(Layout layout, const char *file, const char *name);

// One work-item for each site and column.
Range field_range(const Field *field);

// The second is for a field that is both read and written, which a profile counts twice.
#define ARG_FIELD(field) ARG_BUFFER((field)->buffer)
#define ARG_UPDATED(field) ((Argument){.buffer = (field)->buffer, .is_updated = true})
#define ARG_IF_ANY(field) ARG_BUFFER((field) ? (field)->buffer : NULL)
