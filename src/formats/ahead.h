// Reading a gauge file in the background, while the device works on another. Threads may call
// neither MPI nor HDF5, so this is only for links that are a plain run of bytes. It reports no
// failures: the file is then read in the usual way, which does.
#pragma once

#include "formats/gauge_file.h"

typedef struct ReadAhead ReadAhead;

// Not collective. The arguments must outlive it. NULL for a file or process grid that does not
// suit.
ReadAhead *read_ahead_start(const Comm *comm, const Lattice *lattice, const char *path,
                            const GaugeHeader *header);

// Collective. As gauge_file_read. It takes over `ahead`, which may be NULL, or else must be of the
// same file and lattice.
bool read_ahead_finish(ReadAhead *ahead, Links *links, const char *path, const GaugeHeader *header,
                       GaugeFindings *findings, Error *error);

// Not collective. Accepts NULL.
void read_ahead_cancel(ReadAhead *ahead);
