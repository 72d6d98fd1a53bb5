// A whole gauge file in the ranks' host memory, for commands that need no device.
#pragma once

#include "formats/gauge_file.h"

// It must not move once it is read.
typedef struct {
    GaugeHeader header;
    GaugeFindings findings;
    Lattice lattice;
    Links links; // without sites if it could not be read
} HostGauge;

// Collective. Reads and measures the links, without judging them. Fails with STATUS_FILE, or with
// STATUS_INPUT if the lattice cannot be divided among the ranks.
bool host_gauge_read(HostGauge *gauge, const Comm *comm, const char *path,
                     const GaugeOptions *options, Error *error);

// Follows host_gauge_read, even a failed one.
void host_gauge_destroy(HostGauge *gauge);
