// What a file is, and whether it is sound: a gauge file of any format, or any file of this program.
#pragma once

#include "base/report.h"
#include "formats/gauge_file.h"

// Collective. Reads the whole file, and reports what could be learnt even if it fails.
bool describe_file(const Comm *comm, const char *path, const GaugeOptions *options, Report *report,
                   Log *log, Error *error);
