// The states from which a run can go on. A saved configuration is one. A job that ends between two
// saves leaves the same content as checkpoint.<trajectory>.h5. All calls are collective.
#pragma once

#include "formats/gauge_file.h"
#include "run/chain.h"
#include "run/directory.h"

typedef struct {
    int64_t trajectory;
    bool is_configuration;
} State;

typedef struct {
    State *items; // the newest first; the caller frees them, also after a failure
    int count;
} States;

// Those in a directory, which need not exist.
bool checkpoints_list(const Comm *comm, const char *directory, States *states, Error *error);

// Not collective. The newest of their trajectories, or 0.
bool checkpoints_find_newest(const char *directory, int64_t *trajectory, Error *error);

// Not collective. The caller frees it.
char *checkpoint_path(const char *directory, State state);

// Not collective. Checks that a file of a run has the physics of `settings`. Fails with
// STATUS_INPUT for other physics or a later format, and else with STATUS_FILE.
bool checkpoint_check_physics(const char *path, const RunSettings *settings, Error *error);

// That check, and then the header, with its lineage.
bool checkpoint_inspect(const Comm *comm, const RunSettings *settings, State state,
                        GaugeHeader *header, Error *error);

// Restores a tuner, if there is one, from a state that has passed inspection. Fails as
// tuner_restore.
bool checkpoint_load_tuning(const Comm *comm, const RunSettings *settings, State state,
                            Tuner *tuner, Error *error);

// After that, gives a new chain the rest of the state, if all of it is sound.
bool checkpoint_load(Chain *chain, State state, const GaugeHeader *header, Log *log, Error *error);

// Checks just as much without a device, and with little memory.
bool checkpoint_verify(const Comm *comm, const RunSettings *settings, State state, Error *error);

// Saves the chain's state as a configuration, or else as a checkpoint. Then removes the checkpoints
// that two newer states have superseded.
bool checkpoint_save(RunDirectory *directory, const Chain *chain, bool as_configuration,
                     const Provenance *provenance, Error *error);
