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

// With room for the checksums.
static size_t slice_bytes(const Lattice *lattice, int words) {
    return lattice_slice_sites(lattice) * (words * sizeof(double complex) + sizeof(uint32_t));
}

Slice columns_download(Columns columns, int t) {
    assert(columns.even->layout.bits == 64);
    Device *device = columns.even->domain->device;
    const Lattice *lattice = &columns.even->domain->lattice;
    const int words = columns.count * columns.even->layout.components;
    const size_t numbers = (size_t)lattice_slice_sites(lattice) * words;
    const size_t bytes = slice_bytes(lattice, words);
    Buffer *out = buffer_acquire(device, bytes);
    export_slice(out, columns, t);
    double complex *values = device_staging(device, bytes);
    buffer_read(out, 0, bytes, values);
    buffer_release(out);
    return (Slice){values, (const uint32_t *)(values + numbers)};
}

void field_upload_slices(Field *field, const double complex *host) {
    assert(field->layout.bits == 64 && field->subset == ALL_SITES);
    Device *device = field->domain->device;
    const Lattice *lattice = &field->domain->lattice;
    const int words = field->layout.columns * field->layout.components;
    const size_t numbers = (size_t)lattice_slice_sites(lattice) * words;
    Buffer *slice = buffer_acquire(device, slice_bytes(lattice, words));
    const Kernel kernel = {"field/slice.cl", "import_slice"};
    const Range range = {
        {lattice_slice_sites(lattice), 1}, {GROUP, 1}, 1 - 1.0 / lattice->local[3]};
    for (int t = 0; t < lattice->local[3]; t++) {
        buffer_write(slice, 0, numbers * sizeof *host, host + t * numbers);
        LAUNCH(device, kernel, range, ARG_FIELD(field), ARG_BUFFER(slice),
               ARG_INT(field->sites / 2), ARG_INT(words), ARG_INT(lattice->local[0]),
               ARG_INT(lattice->local[1]), ARG_INT(lattice->local[2]), ARG_INT(t));
    }
    buffer_release(slice);
}
