// Gauge files of any known format, recognised by content. Failures have STATUS_FILE and name the
// file. In memory, links are [local site, x fastest][direction][row][column].
#pragma once

#include <complex.h>

#include "io/array.h"
#include "io/sites.h"

// The `format` attribute of this program's own gauge files.
#define GAUGE_FORMAT "lqcd configuration"

// What a file says about itself. It holds no pointers, so it can be broadcast.
typedef struct {
    int format; // private to src/io
    int size[4];
    int colours, bits;
    int64_t trajectory; // -1 if the file has none
    bool has_checksum;
    Checksum checksum;
    uint64_t offset; // of the links, where they are one run of bytes
} GaugeHeader;

// Reads the header alone. Not collective.
bool gauge_file_inspect(const char *path, GaugeHeader *header, Error *error);

// Collective. Reads this rank's links, and verifies the checksum if there is one.
// The lattice must have the header's extents.
bool gauge_file_read(const Comm *comm, const Lattice *lattice, const char *path,
                     const GaugeHeader *header, double complex *links, Error *error);

// A further root attribute.
typedef struct {
    char name[64];
    double values[2];
} GaugeNote;

typedef struct {
    int64_t trajectory;
    const Provenance *provenance;
    const GaugeNote *notes;
    int note_count, colours;
    double plaquette, rectangle;
} GaugeRecord;

// Collective. Writes this program's own format.
bool gauge_file_write(const Comm *comm, const Lattice *lattice, const char *path,
                      const GaugeRecord *record, const double complex *links, Error *error);
