// `lqcd invert`: propagators and correlators on each of a set of configurations.
#pragma once

#include "device/device.h"
#include "measure/settings.h"

typedef struct {
    const InvertSettings *settings;
    const Configurations *configurations; // invert_plan has accepted each of them
    const Input *input;
    const Provenance *provenance;
    Device *device;
    Log *log;
} InvertJob;

// Collective. A configuration that is damaged, or on which a solve fails, is logged and left out,
// and the job fails once the others are done. A result that cannot be written ends it at once.
bool invert_run(const InvertJob *job, Error *error);
