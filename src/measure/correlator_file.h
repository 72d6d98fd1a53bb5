// The layout of a file corr.<number>.h5, which docs/files.md describes.
#pragma once

#include "measure/correlators.h"

// Collective. Puts the finished correlators. Gives notice of times
// at which a quark's are unreliable.
void correlator_file_put(const Correlators *correlators, Writer *file, Log *log);

// A Measurement's `bytes`, for HadronSettings.
double correlator_file_bytes(const void *wanted, const Subject *subject);
