// A whole gauge file in the ranks' host memory, for commands that need no device.
#pragma once

#include "formats/gauge_file.h"

typedef struct {
    const char *path;
    GaugeHeader header;
    GaugeFindings findings;
    Links links;
} HostGauge;

// Collective over the ranks of the links, which include the root.
typedef bool HostWork(HostGauge *gauge, void *context, Error *error);

// Collective. Reads and measures the links, without judging them, and hands them to `work`. They
// are spread over as many of the ranks as can divide the lattice.
bool host_gauge_visit(const Comm *comm, const char *path, const GaugeOptions *options,
                      HostWork *work, void *context, Error *error);
