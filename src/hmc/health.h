// How a run is doing, from its directory alone. It is safe while a job runs there.
#pragma once

#include "base/report.h"
#include "comm/comm.h"

// Collective. Changes nothing. Fails with STATUS_FILE, before it reports anything.
bool health_report(const Comm *comm, const char *directory, Report *report, Error *error);
