// The states from which a run can go on. A saved configuration is one. A job that ends between two
// saves leaves the same content as checkpoint.<trajectory>.h5. All calls are collective.
#pragma once

#include "hmc/chain.h"
#include "hmc/directory.h"
#include "io/array.h"

// Whether a directory holds any. It need not exist.
bool checkpoints_exist(const Comm *comm, const char *directory);

// Checks that the newest readable one, else the history, has the physics of `settings`. Changes
// nothing.
bool checkpoints_match(const Comm *comm, const RunSettings *settings, Error *error);

// Gives a new chain the newest sound one, if there is any. Damaged ones are set aside with a
// notice. Fails if the physics has changed, or one is out of reach.
bool checkpoint_load(const RunDirectory *directory, Chain *chain, Log *log, Error *error);

// Saves the chain's state as a configuration, or else as a checkpoint. Then removes the checkpoints
// that two newer states have superseded.
bool checkpoint_save(const RunDirectory *directory, const Chain *chain, bool as_configuration,
                     const Provenance *provenance, Error *error);
