#include "field/transfer.h"

#include <assert.h>
#include <sys/param.h>

enum { CHUNK_SITES = 1024 * TILE };

// Where a number lies in a buffer; the host's counterpart of first_word in access.cl.
static size_t position_in_buffer(Layout layout, int site, int column, int component) {
    assert(layout.bits == 64);
    const size_t tile_column = (size_t)(site / TILE) * (size_t)layout.columns + (size_t)column;
    return (tile_column * (size_t)layout.components + (size_t)component) * TILE + site % TILE;
}

typedef struct {
    const Field *field;
    bool to_device;
} Transfer;

static void reorder(Transfer transfer, int first_site, int sites, double complex *chunk,
                    double complex *host) {
    const Field *field = transfer.field;
    const Lattice *lattice = &field->domain->lattice;
    const size_t numbers = (size_t)field->layout.columns * (size_t)field->layout.components;
    for (int i = 0; i < sites; i++) {
        int x[4];
        lattice_coordinates(lattice, field->subset, first_site + i, x);
        double complex *next = host + (size_t)lattice_lexicographic(lattice, x) * numbers;
        double complex *tiled = chunk + position_in_buffer(field->layout, i, 0, 0);
        for (size_t k = 0; k < numbers; k++) {
            if (transfer.to_device)
                tiled[k * TILE] = next[k];
            else
                next[k] = tiled[k * TILE];
        }
    }
}

static void run(Transfer transfer, double complex *host) {
    const Field *field = transfer.field;
    for (int first = 0; first < field->sites; first += CHUNK_SITES) {
        const int sites = MIN(CHUNK_SITES, field->sites - first);
        const size_t offset = layout_bytes(field->layout, first);
        const size_t bytes = layout_bytes(field->layout, sites);
        double complex *chunk = device_staging(field->domain->device, bytes);
        if (!transfer.to_device)
            buffer_read(field->buffer, offset, bytes, chunk);
        reorder(transfer, first, sites, chunk, host);
        if (transfer.to_device)
            buffer_write(field->buffer, offset, bytes, chunk);
    }
}

void field_upload(Field *field, const double complex *host) {
    run((Transfer){field, true}, (double complex *)host);
}

void field_download(const Field *field, double complex *host) {
    run((Transfer){field, false}, host);
}

void field_set(Field *field, const int position[4], int column, int component,
               double complex value) {
    const Lattice *lattice = &field->domain->lattice;
    int x[4];
    for (int mu = 0; mu < 4; mu++) {
        x[mu] = position[mu] - lattice->origin[mu];
        if (x[mu] < 0 || x[mu] >= lattice->local[mu])
            return;
    }
    if (field->subset != ALL_SITES && field->subset != site_parity(x))
        return;
    const int site = lattice_index(lattice, field->subset, x);
    const size_t index = position_in_buffer(field->layout, site, column, component);
    buffer_write(field->buffer, index * sizeof value, sizeof value, &value);
}
