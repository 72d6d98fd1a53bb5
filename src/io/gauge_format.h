// Private to src/io: what it takes to read one gauge format. Failures give the cause without the
// path.
#pragma once

#include "io/gauge_file.h"

typedef struct {
    const char *magic; // the bytes that its files begin with
    bool (*inspect)(const char *path, GaugeHeader *header, Error *error);
    // Collective. Also computes the checksum that the header's is compared with.
    bool (*read)(const Comm *comm, const Lattice *lattice, const char *path,
                 const GaugeHeader *header, double complex *links, Checksum *checksum,
                 Error *error);
} GaugeFormat;

extern const GaugeFormat HDF5_GAUGE, ILDG_GAUGE;

// The real numbers in the links of one site.
static inline int reals_per_site(int colours) {
    return 4 * 2 * colours * colours;
}
