// A job's valence quarks beside the sea quarks of its configurations. Nothing here is collective.
#pragma once

#include "campaign/configurations.h"
#include "fermion/quark.h"

// For an input whose `quarks` is a word, which must be "sea". Puts the configurations' sea quarks
// in its place, with the keys of a table, and their boundary phases unless the input has its own.
// Fails with STATUS_INPUT.
bool sea_adopt(Input *input, const Key *quark_keys, const Configurations *found, Error *error);

// Gives notice if a valence quark, with these phases, is none of a configuration's sea quarks.
void sea_compare(const Configuration *item, const QuarkSettings *valence, const double boundary[4],
                 Log *log);

// Whether a quark with these phases is a sea quark of a configuration, also in its flavours and its
// regulator. True if the configuration does not state its sea.
bool sea_may_have(const Configuration *item, const QuarkSettings *quark, const double boundary[4]);
