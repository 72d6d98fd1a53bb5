// The layout of a file corr.<number>.h5, which docs/files.md describes.
#pragma once

#include "gauge/action.h"
#include "measure/correlators.h"

// Collective. Puts the finished correlators, with the loops of their links. Gives notice of times
// at which a quark's are unreliable.
void correlator_file_put(const Correlators *correlators, Loops loops, Writer *file, Log *log);

// Collective. A quark's couplings and phases, as attributes of a group, and a group /quarks/<name>
// for each of some. `boundary` has the phases of quarks without their own.
void quark_put(const QuarkSettings *quark, const double boundary[4], const char *owner,
               Writer *file);
void quarks_put(const QuarkSettings *quarks, int count, const double boundary[4], Writer *file);

// Roughly, the file's bytes.
double correlator_file_bytes(const HadronSettings *settings, int times, int colours);
