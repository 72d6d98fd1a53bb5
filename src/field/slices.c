#include "field/slices.h"

#include <assert.h>
#include <zlib.h>

enum { CRC_TABLE_BYTES = 256 * sizeof(uint32_t) };

_Static_assert(sizeof *get_crc_table() == sizeof(uint32_t), "the kernel reads zlib's table");

static void export_slice(Buffer *out, Columns columns, int t) {
    const Field *even = columns.even;
    const Layout layout = even->layout;
    const Lattice *lattice = &even->domain->lattice;
    Buffer *table = buffer_acquire(even->domain->device, CRC_TABLE_BYTES);
    buffer_write(table, 0, CRC_TABLE_BYTES, get_crc_table());
    const Kernel kernel = {"field/slice.cl", "export_slice"};
    const Range range = {{lattice_slice_sites(lattice), 1}, {GROUP, 1}};
    LAUNCH(even->domain->device, kernel, range, ARG_BUFFER(out), ARG_FIELD(even),
           ARG_FIELD(columns.odd), ARG_BUFFER(table),
           ARG_INT(even->subset == ALL_SITES ? even->sites / 2 : 0),
           ARG_INT(layout.columns * layout.components), ARG_INT(columns.first * layout.components),
           ARG_INT(columns.count * layout.components), ARG_INT(lattice->local[0]),
           ARG_INT(lattice->local[1]), ARG_INT(lattice->local[2]), ARG_INT(t));
    buffer_release(table);
}

Slice columns_download(Columns columns, int t) {
    assert(columns.even->layout.bits == 64);
    Device *device = columns.even->domain->device;
    const size_t sites = (size_t)lattice_slice_sites(&columns.even->domain->lattice);
    const size_t numbers = sites * columns.count * columns.even->layout.components;
    const size_t bytes = numbers * sizeof(double complex) + sites * sizeof(uint32_t);
    Buffer *out = buffer_acquire(device, bytes);
    export_slice(out, columns, t);
    double complex *values = device_staging(device, bytes);
    buffer_read(out, 0, bytes, values);
    buffer_release(out);
    return (Slice){values, (const uint32_t *)(values + numbers)};
}
